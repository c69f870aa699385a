"""Diabetic retinopathy: what leaks from the vessels, what starves, and the laser's treatment of it."""

import numpy as np

from ..kernels.streams import Stream
from ..scene.eye import Disc
from ..scene.graph import VesselGraph
from ..scene.marks import Layer, Style, layer
from .scatter import along_fibres, clear_of_fovea, cloud, mostly_small, norms, on_vessels, units

BLOOD = (-0.2, -0.42, -0.26)
SPOT = Style(BLOOD, softness=0.9, raggedness=0.15)
BLOT = Style(BLOOD, softness=1.1, raggedness=0.25, texture=0.35, texture_mm=0.08)
FLAME = Style(BLOOD, softness=0.8, raggedness=0.15, streaks=0.6, spares_disc=False)
EXUDATE = Style((0.3, 0.7, 0.2), softness=0.8, raggedness=0.4, texture=0.2, texture_mm=0.04)
COTTON_WOOL = Style((0.16, 0.42, 0.55), softness=1.3, raggedness=0.25, streaks=0.25, texture=0.15)
SCAR = Style((0.17, 0.34, 0.36), softness=0.7, raggedness=0.12, texture=0.3, texture_mm=0.09)
SCAR_PIGMENT = Style((-0.7, -0.6, -0.4), softness=0.8, raggedness=0.5, texture=0.5)
CAPILLARY_RADII_MM = (0.0, 0.014)
LASER_SEVERITY = 0.5  # from here on, some eyes have been treated


def retinopathy(severity: float, graph: VesselGraph, disc: Disc, stream: Stream) -> list[Layer]:
    """Microaneurysms come first; each further sign needs more severity, and varies between eyes."""

    def amount(most: int, onset: float) -> int:
        return int(most * max(0.0, severity - onset) / (1 - onset) * stream.uniform(0.1, 1))

    return [
        *_laser_scars(disc, stream, severity > LASER_SEVERITY and stream.chance(0.25)),
        _cotton_wool(amount(7, 0.3), graph, disc, stream),
        _exudates(amount(7, 0.1), stream),
        _flames(amount(12, 0.3), graph, disc, stream),
        _blots(amount(40, 0.2), stream),
        _spots("dot_haemorrhage", amount(60, 0.05), (0.035, 0.085), graph, stream),
        _spots("microaneurysm", 3 + amount(80, 0), (0.014, 0.045), graph, stream),
    ]


def _spots(lesion: str, count: int, radii: tuple[float, float], graph: VesselGraph, stream: Stream) -> Layer:
    """In the capillary bed, beside the finest vessels."""
    nodes = on_vessels(stream, graph, count, CAPILLARY_RADII_MM, 7.5)
    xy = clear_of_fovea(graph.xy[nodes] + cloud(stream, len(nodes), 0.15), 0.25)
    width, strength = (mostly_small(stream, len(xy), *radii), stream.uniforms(len(xy), 0.5, 1.1))
    return layer(lesion, SPOT, stream.key(), xy, half_width=width, strength=strength)


def _blots(count: int, stream: Stream) -> Layer:
    """Deep in the retina, most of them temporal to the macula; each of three lobes."""
    radius = np.repeat(mostly_small(stream, count, 0.07, stream.uniform(0.2, 0.55)), 3)
    centres = np.repeat(cloud(stream, count, 3.3) - (0.8, 0), 3, axis=0)
    return layer(
        "blot_haemorrhage",
        BLOT,
        stream.key(),
        centres + cloud(stream, 3 * count, 0.45 * radius),
        half_width=radius * stream.uniforms(3 * count, 0.5, 1),
        along=units(cloud(stream, 3 * count)),
        stretch=stream.uniforms(3 * count, 1, 1.6),
        strength=np.repeat(stream.uniforms(count, 0.45, 1.3), 3),
    )


def _among_fibres(
    lesion: str,
    style: Style,
    count: int,
    shape: dict[str, tuple[float, float]],
    graph: VesselGraph,
    disc: Disc,
    stream: Stream,
) -> Layer:
    """Beside the larger vessels, where the nerve-fibre layer is thick, and drawn out along it."""
    nodes = on_vessels(stream, graph, count, (0.025, 1.0), 5.5)
    xy = clear_of_fovea(graph.xy[nodes] + cloud(stream, len(nodes), 0.35), 1.2)
    xy = xy[norms(xy - (disc.x, 0)) > disc.half_height]
    columns = {name: stream.uniforms(len(xy), *ends) for name, ends in shape.items()}
    return layer(lesion, style, stream.key(), xy, along=along_fibres(disc.x, xy), **columns)


def _flames(count: int, graph: VesselGraph, disc: Disc, stream: Stream) -> Layer:
    shape = {"half_width": (0.06, 0.19), "stretch": (2.0, 3.6), "strength": (0.5, 1.0)}
    return _among_fibres("flame_haemorrhage", FLAME, count, shape, graph, disc, stream)


def _cotton_wool(count: int, graph: VesselGraph, disc: Disc, stream: Stream) -> Layer:
    shape = {"half_width": (0.12, 0.3), "stretch": (0.8, 1.6), "strength": (0.5, 1.1)}
    return _among_fibres("cotton_wool_spot", COTTON_WOOL, count, shape, graph, disc, stream)


def _exudates(leaks: int, stream: Stream) -> Layer:
    """Lipid settles in clumps of specks on a ring round each leak; near the fovea they point at it."""
    specks = [np.empty((0, 2))]
    for leak in cloud(stream, leaks, 2.0):
        clumps = 2 + stream.below(12)
        ring = units(cloud(stream, clumps) + cloud(stream, 1)) * stream.uniform(0.15, 1.1)
        sizes = 1 + mostly_small(stream, clumps, 1, 22).astype(int)
        specks.append(
            np.repeat(leak + ring, sizes, axis=0)
            + cloud(stream, int(sizes.sum()), stream.uniform(0.06, 0.16))
        )
    xy = np.concatenate(specks)
    width = mostly_small(stream, len(xy), 0.013, stream.uniform(0.04, 0.14))
    return layer(
        "hard_exudate",
        EXUDATE,
        stream.key(),
        xy,
        half_width=width,
        along=units(xy),
        stretch=1 + stream.uniforms(len(xy)) * 1.6 / (1 + 0.4 * norms(xy)),
        strength=stream.uniform(0.6, 1.2) * (stream.uniforms(len(xy), 0.2, 0.8) + 4 * width),
    )


def _laser_scars(disc: Disc, stream: Stream, treated: bool) -> list[Layer]:
    """Burns in loose rows over the periphery, sparing macula and disc; pigment gathers in many."""
    if not treated:
        return []
    radius = stream.uniform(0.13, 0.24)
    pitch = 3.8 * radius
    rows, columns = np.mgrid[-int(10 / pitch) : int(10 / pitch), -int(10 / pitch) : int(15 / pitch)].reshape(
        2, -1
    )
    xy = np.column_stack([columns + 0.5 * (rows % 2), rows]) * pitch + cloud(stream, len(rows), 0.2 * pitch)
    spared = (norms((xy - (0.5, 0)) * (0.9, 1)) < stream.uniform(3.8, 5)) | (norms(xy - (disc.x, 0)) < 1.8)
    xy = xy[~spared & (stream.uniforms(len(xy)) < 0.8)]
    width = radius * stream.uniforms(len(xy), 0.7, 1.25)
    dark = stream.uniforms(len(xy)) < stream.uniform(0.1, 0.8)
    count = int(dark.sum())
    pigment = xy[dark] + cloud(stream, count, 0.25 * radius)
    return [
        layer(
            "laser_scar",
            SCAR,
            stream.key(),
            xy,
            half_width=width,
            strength=stream.uniforms(len(xy), 0.4, 1.1),
        ),
        layer(
            "laser_scar",
            SCAR_PIGMENT,
            stream.key(),
            pigment,
            half_width=0.55 * width[dark],
            strength=stream.uniforms(count, 0.4, 1.1),
        ),
    ]
