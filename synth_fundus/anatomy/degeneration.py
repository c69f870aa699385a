"""What lies under the retina: drusen, and atrophy at the macula and round the disc."""

import numpy as np

from ..kernels.numerics import units
from ..kernels.streams import Stream
from ..scene.spots import Spots, spots
from ..scene.tissue import Disc
from .scatter import cloud, mostly_small

ATROPHY_SEVERITY = 0.6  # from here on, macular degeneration may have reached atrophy


def macular_degeneration(severity: float, stream: Stream) -> list[Spots]:
    return [
        _drusen(severity, stream.branch("drusen")),
        _fine_drusen(severity, stream.branch("fine drusen")),
        _macular_atrophy(severity, stream.branch("atrophy")),
    ]


def _drusen(severity: float, stream: Stream) -> Spots:
    """Those that come later may be larger."""
    most = 260 * stream.uniform(0.3, 1)
    count = 8 + int(most * severity)
    xy = cloud(stream, count, stream.uniform(0.9, 2.2))
    largest = 0.06 + 0.16 * np.minimum(np.arange(count) / most, 1)
    radius = 0.025 + (largest - 0.025) * mostly_small(stream, count, 0, 1)
    return spots("druse", xy, stream.keys(count), radius=radius, strength=stream.uniforms(count, 0.45, 1.2))


def _fine_drusen(severity: float, stream: Stream) -> Spots:
    """A crowded patch of them, away from the macula. The gaps between them look like fine vessels."""
    count = int(700 * severity) * stream.chance(0.5)
    xy = cloud(stream, 1, 2.8) + cloud(stream, count, stream.uniform(0.6, 1.3))
    radius, strength = mostly_small(stream, count, 0.025, 0.07), stream.uniforms(count, 0.2, 0.8)
    return spots("druse", xy, stream.keys(count), radius=radius, strength=strength)


def _macular_atrophy(severity: float, stream: Stream) -> Spots:
    """Patches start on a ring round the fovea and run together."""
    progress = (severity - ATROPHY_SEVERITY) / (1 - ATROPHY_SEVERITY)
    count = (2 + int((1 + stream.below(8)) * progress)) * (stream.chance(0.7) and progress >= 0)
    outward = units(cloud(stream, count))
    return spots(
        "macular_atrophy",
        outward * stream.uniforms(count, 0.3, 1.2)[:, None],
        stream.keys(count),
        radius=stream.uniforms(count, 0.25, 0.75),
        along=outward,
        strength=stream.uniform(0.6, 1.3),
    )


def peripapillary_atrophy(severity: float, disc: Disc, stream: Stream) -> Spots:
    """A pale crescent or halo, widest on the temporal side."""
    towards = units(cloud(stream, 1, 0.4) - (1, -0.2))
    reach = disc.half_width * (0.15 + 0.65 * severity)
    aside = stream.uniform(0.15, 0.7)  # the less, the more it is a halo
    return spots(
        "peripapillary_atrophy",
        np.array([disc.x, 0]) + aside * reach * towards,
        stream.keys(1),
        radius=disc.half_width + (1 - aside) * reach,
        along=towards,
        strength=stream.uniform(0.3, 1.1),
    )
