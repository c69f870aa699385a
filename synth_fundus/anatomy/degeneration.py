"""What lies under the retina: drusen, and atrophy at the macula and round the disc."""

import numpy as np

from ..kernels.streams import Stream
from ..scene.eye import Disc
from ..scene.marks import Layer, Style, layer
from .scatter import cloud, mostly_small, units

DRUSEN = Style((0.12, 0.26, 0.14), softness=1.2, raggedness=0.15)
ATROPHY = Style((0.24, 0.42, 0.42), softness=0.2, raggedness=0.2, texture=0.35, texture_mm=0.13)
PIGMENT = Style((-0.5, -0.4, -0.25), softness=0.9, raggedness=0.5, texture=0.5)
ATROPHY_SEVERITY = 0.6  # from here on, macular degeneration may have reached atrophy


def macular_degeneration(severity: float, stream: Stream) -> list[Layer]:
    count = 8 + int(260 * severity * stream.uniform(0.3, 1))
    xy = cloud(stream, count, stream.uniform(0.9, 2.2))
    width = mostly_small(stream, count, 0.025, 0.06 + 0.13 * severity)
    drusen = layer(
        "druse", DRUSEN, stream.key(), xy, half_width=width, strength=stream.uniforms(count, 0.45, 1.2)
    )
    specks = _fine_drusen(int(700 * severity) * stream.chance(0.5), stream)
    if severity < ATROPHY_SEVERITY or stream.chance(0.3):
        return [specks, drusen]
    # Patches start on a ring round the fovea and run together.
    patches = 3 + stream.below(8)
    xy = units(cloud(stream, patches)) * stream.uniforms(patches, 0.3, 1.3 * severity)[:, None]
    radius = stream.uniforms(patches, 0.25, 0.85 * severity)
    atrophy = layer(
        "macular_atrophy", ATROPHY, stream.key(), xy, half_width=radius, strength=stream.uniform(0.6, 1.3)
    )
    edge = xy + units(xy + cloud(stream, patches, 0.4)) * radius[:, None]
    return [specks, drusen, atrophy, _pigment("macular_atrophy", edge, units(edge - xy), stream)]


def _fine_drusen(count: int, stream: Stream) -> Layer:
    """A crowded patch of them, away from the macula. The gaps between them look like fine vessels."""
    xy = cloud(stream, 1, 2.8) + cloud(stream, count, stream.uniform(0.6, 1.3))
    width, strength = mostly_small(stream, count, 0.025, 0.07), stream.uniforms(count, 0.2, 0.8)
    return layer("druse", DRUSEN, stream.key(), xy, half_width=width, strength=strength)


def peripapillary_atrophy(severity: float, disc: Disc, stream: Stream) -> list[Layer]:
    """A pale crescent or halo, widest on the temporal side, with pigment along its outer edge."""
    towards = units(cloud(stream, 1, 0.4) - (1, -0.2))
    reach = disc.half_width * (0.15 + 0.65 * severity)
    aside = stream.uniform(0.15, 0.7)  # the less, the more it is a halo
    centre, radius = np.array([disc.x, 0]) + aside * reach * towards, disc.half_width + (1 - aside) * reach
    crescent = layer(
        "peripapillary_atrophy",
        ATROPHY,
        stream.key(),
        centre,
        half_width=radius,
        strength=stream.uniform(0.3, 1.1),
    )
    outward = units(towards + cloud(stream, stream.below(14), 0.7))
    return [crescent, _pigment("peripapillary_atrophy", centre + radius * outward, outward, stream)]


def _pigment(lesion: str, xy: np.ndarray, outward: np.ndarray, stream: Stream) -> Layer:
    """Clumps that lie along an edge."""
    return layer(
        lesion,
        PIGMENT,
        stream.key(),
        xy,
        half_width=stream.uniforms(len(xy), 0.03, 0.08),
        along=outward[:, ::-1] * (1, -1),
        stretch=stream.uniforms(len(xy), 1.2, 3.5),
        strength=stream.uniforms(len(xy), 0.3, 1.1),
    )
