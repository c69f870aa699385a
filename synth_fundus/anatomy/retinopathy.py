"""Diabetic retinopathy: what leaks from the vessels, what starves, what grows anew, and the laser's scars.

Each sign has a stream of its own, and severity sets only how many of its spots there are.
"""

import numpy as np

from ..kernels.numerics import norms, units
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, spots
from ..scene.tissue import Disc
from .scatter import along_fibres, cloud, mostly_small, on_vessels

MILD, MODERATE, SEVERE, PROLIFERATIVE = 1, 2, 3, 4
# The severity at which each grade of the international scale begins, and at which the last one ends.
GRADE_ONSETS = {MILD: 0.0, MODERATE: 0.2, SEVERE: 0.6, PROLIFERATIVE: 0.8, PROLIFERATIVE + 1: 1.0}
CAPILLARY_RADII_MM, LARGE_RADII_MM = (0.0, 0.014), (0.025, 1.0)
# A grade's first signs are plain, and lie between fovea and disc, so that every central field shows them.
COMMON_GROUND_X_MM, COMMON_GROUND_Y_MM = (1.4, 3.3), 2.0
SEVERE_HAEMORRHAGES = (26, 44)  # in each quadrant; the scale asks for more than 20
QUADRANTS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


def severity_of_grade(grade: int, share: float) -> float:
    """`share` of the way through the grade."""
    return GRADE_ONSETS[grade] + share * (GRADE_ONSETS[grade + 1] - GRADE_ONSETS[grade])


def retinopathy(severity: float, course: VesselGraph, disc: Disc, stream: Stream) -> list[Spots]:
    """Microaneurysms come first; each further sign needs more severity, and varies between eyes."""

    def sign(name: str, most: int, onset: float) -> tuple[int, Stream]:
        own = stream.branch(name)
        return int(most * max(0.0, severity - onset) / (1 - onset) * own.uniform(0.1, 1)), own

    moderate = GRADE_ONSETS[MODERATE]
    signs = [
        _first_signs("microaneurysm", 4, (0.038, 0.055), stream.branch("first microaneurysms")),
        _in_capillaries("microaneurysm", (0.014, 0.045), course, *sign("microaneurysms", 80, 0)),
    ]
    if severity >= moderate:
        signs += [
            _first_signs("blot_haemorrhage", 2, (0.11, 0.2), stream.branch("first blots")),
            _in_capillaries("dot_haemorrhage", (0.035, 0.085), course, *sign("dots", 60, moderate)),
            _blots(*sign("blots", 40, moderate)),
            _among_fibres(
                "flame_haemorrhage", (0.06, 0.19), (2.0, 3.6), course, disc, *sign("flames", 12, 0.3)
            ),
            _among_fibres("cotton_wool_spot", (0.12, 0.3), (0.8, 1.6), course, disc, *sign("wool", 7, 0.3)),
            *_exudates(*sign("exudates", 8, moderate)),
        ]
    if severity >= GRADE_ONSETS[SEVERE]:
        signs.append(_in_every_quadrant(disc, stream.branch("quadrants")))
    if severity >= GRADE_ONSETS[PROLIFERATIVE]:
        signs += [
            _new_vessels(course, disc, *sign("new vessels", 5, GRADE_ONSETS[PROLIFERATIVE])),
            _preretinal_haemorrhage(stream.branch("preretinal")),
            _laser_scars(disc, stream.branch("laser")),
        ]
    return signs


def _common_ground(count: int, stream: Stream) -> np.ndarray:
    y = stream.uniforms(count, -COMMON_GROUND_Y_MM, COMMON_GROUND_Y_MM)
    return np.column_stack([stream.uniforms(count, *COMMON_GROUND_X_MM), y])


def _first_signs(kind: str, count: int, radii: tuple[float, float], stream: Stream) -> Spots:
    radius, strength = stream.uniforms(count, *radii), stream.uniforms(count, 0.9, 1.2)
    return spots(kind, _common_ground(count, stream), stream.keys(count), radius=radius, strength=strength)


def _in_capillaries(
    kind: str, radii: tuple[float, float], course: VesselGraph, count: int, stream: Stream
) -> Spots:
    """Beside the finest vessels."""
    nodes = on_vessels(stream, course, count, CAPILLARY_RADII_MM, 7.5)
    count = len(nodes)
    xy = course.xy[nodes] + cloud(stream, count, 0.15)
    radius, strength = mostly_small(stream, count, *radii), stream.uniforms(count, 0.5, 1.1)
    return spots(kind, xy, stream.keys(count), radius=radius, strength=strength)[norms(xy) > 0.25]


def _blots(count: int, stream: Stream) -> Spots:
    """Deep in the retina, most of them temporal to the macula."""
    radius = mostly_small(stream, count, 0.07, stream.uniform(0.2, 0.55))
    xy, strength = cloud(stream, count, 3.3) - (0.8, 0), stream.uniforms(count, 0.45, 1.3)
    return spots("blot_haemorrhage", xy, stream.keys(count), radius=radius, strength=strength)


def _in_every_quadrant(disc: Disc, stream: Stream) -> Spots:
    """The many haemorrhages of severe disease. They reach farther on the temporal side."""
    count = len(QUADRANTS) * int(stream.uniform(*SEVERE_HAEMORRHAGES))
    signs = np.resize(QUADRANTS, (count, 2))
    outward = units(np.abs(cloud(stream, count)) + 0.1) * signs
    reach = 1.4 + stream.uniforms(count) * (5.5 - 2.5 * outward[:, 0])
    xy = np.array([disc.x, 0]) + outward * reach[:, None]
    radius, strength = mostly_small(stream, count, 0.05, 0.14), stream.uniforms(count, 0.55, 1.2)
    return spots("dot_haemorrhage", xy, stream.keys(count), radius=radius, strength=strength)[
        norms(xy) > 0.25
    ]


def _among_fibres(
    kind: str,
    radii: tuple[float, float],
    stretches: tuple[float, float],
    course: VesselGraph,
    disc: Disc,
    count: int,
    stream: Stream,
) -> Spots:
    """Beside the larger vessels, where the nerve-fibre layer is thick, and drawn out along it."""
    nodes = on_vessels(stream, course, count, LARGE_RADII_MM, 5.5)
    count = len(nodes)
    xy = course.xy[nodes] + cloud(stream, count, 0.35)
    return spots(
        kind,
        xy,
        stream.keys(count),
        along=along_fibres(disc.x, xy),
        radius=stream.uniforms(count, *radii),
        stretch=stream.uniforms(count, *stretches),
        strength=stream.uniforms(count, 0.5, 1.05),
    )[(norms(xy) > 1.2) & (norms(xy - (disc.x, 0)) > disc.half_height)]


def _exudates(leaks: int, stream: Stream) -> list[Spots]:
    """Lipid settles in clumps of specks on a ring round each leak; near the fovea they point at it."""
    largest, brightness = stream.uniform(0.04, 0.14), stream.uniform(0.6, 1.2)
    rings = []
    for leak in cloud(stream, leaks, 2.0):
        clumps = 2 + stream.below(12)
        ring = units(cloud(stream, clumps) + cloud(stream, 1)) * stream.uniform(0.15, 1.1)
        sizes = 1 + mostly_small(stream, clumps, 1, 22).astype(int)
        count = int(sizes.sum())
        xy = np.repeat(leak + ring, sizes, axis=0) + cloud(stream, count, stream.uniform(0.06, 0.16))
        radius = mostly_small(stream, count, 0.013, largest)
        stretch = 1 + stream.uniforms(count) * 1.6 / (1 + 0.4 * norms(xy))
        strength = brightness * (stream.uniforms(count, 0.2, 0.8) + 4 * radius)
        keys = stream.keys(count)
        rings.append(
            spots(
                "hard_exudate", xy, keys, radius=radius, along=units(xy), stretch=stretch, strength=strength
            )
        )
    return rings


def _new_vessels(course: VesselGraph, disc: Disc, further: int, stream: Stream) -> Spots:
    """Fronds that sprout from the disc or from large vessels. The first is near the disc."""
    on_disc = np.array([[disc.x, 0]]) + cloud(stream, 1, 0.3) - (0.4, 0)
    beside_disc = course.xy[on_vessels(stream, course, 1, (0.02, 1.0), 3.0)]
    first = on_disc if stream.chance(0.45) or not len(beside_disc) else beside_disc
    xy = np.concatenate([first, course.xy[on_vessels(stream, course, further, LARGE_RADII_MM, 6.0)]])
    radius, strength = stream.uniforms(len(xy), 0.45, 0.9), stream.uniforms(len(xy), 0.8, 1.2)
    return spots("new_vessels", xy, stream.keys(len(xy)), radius=radius, strength=strength)


def _preretinal_haemorrhage(stream: Stream) -> Spots:
    """Blood that pools in front of the retina, most often below the macula."""
    count = int(stream.chance(0.5))
    return spots(
        "preretinal_haemorrhage",
        cloud(stream, count, 1.3) + np.array([1.5, 1.5]),
        stream.keys(count),
        radius=stream.uniforms(count, 0.35, 0.9),
        stretch=stream.uniforms(count, 1.2, 1.9),
        strength=stream.uniforms(count, 0.8, 1.2),
    )


def _laser_scars(disc: Disc, stream: Stream) -> Spots:
    """In a treated eye, burns in loose rows over the periphery, which spare macula and disc."""
    if not stream.chance(0.35):
        return Spots()
    radius = stream.uniform(0.13, 0.24)
    pitch = 3.8 * radius
    reach, nasal_reach = int(10 / pitch), int(15 / pitch)
    rows, columns = np.mgrid[-reach:reach, -reach:nasal_reach].reshape(2, -1)
    xy = np.column_stack([columns + 0.5 * (rows % 2), rows]) * pitch + cloud(stream, len(rows), 0.2 * pitch)
    spared = (norms((xy - (0.5, 0)) * (0.9, 1)) < stream.uniform(3.8, 5)) | (norms(xy - (disc.x, 0)) < 1.8)
    xy = xy[~spared & (stream.uniforms(len(xy)) < 0.8)]
    radii, strength = radius * stream.uniforms(len(xy), 0.7, 1.25), stream.uniforms(len(xy), 0.4, 1.1)
    return spots("laser_scar", xy, stream.keys(len(xy)), radius=radii, strength=strength)
