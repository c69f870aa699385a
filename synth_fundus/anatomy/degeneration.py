"""What lies under the retina: drusen, and atrophy at the macula and round the disc.

The numbers are estimates, not measurements.
"""

import numpy as np

from ..kernels.numerics import units
from ..kernels.streams import Stream
from ..scene.spots import Spots, spots
from ..scene.tissue import Disc
from .scatter import Population, any_ways, cloud, mostly_small

# Drusen round the fovea. Those that come later may be larger.
FIRST_DRUSEN, FURTHER_DRUSEN, DRUSEN_SCATTER_MM = 8, (80, 260), (0.9, 2.2)
SMALLEST_DRUSE_MM, LARGEST_DRUSE_MM, DRUSE_STRENGTH = 0.025, (0.06, 0.22), (0.45, 1.2)
# A crowded patch of fine ones, away from the macula. The gaps between them look like fine vessels.
FINE_DRUSEN = Population("druse", (0.025, 0.07), (0.2, 0.9))
PATCH_CHANCE, MOST_FINE_DRUSEN, PATCH_SCATTER_MM, PATCH_SIZE_MM = 0.5, 700, 2.8, (0.6, 1.3)

# Patches of atrophy start on a ring round the fovea and run together.
ATROPHY_SEVERITY, ATROPHY_CHANCE = 0.6, 0.7  # from that severity on
FIRST_PATCHES, MOST_FURTHER_PATCHES = 2, 8
FROM_FOVEA_MM, ATROPHY_RADIUS_MM, ATROPHY_STRENGTH = (0.3, 1.2), (0.25, 0.8), (0.6, 1.3)

# A crescent points to the temporal side, and a little downwards. Its width is in the disc's half-widths.
CRESCENT_BEARING, CRESCENT_SCATTER = (-1, 0.2), 0.4
NARROWEST_CRESCENT, CRESCENT_GROWTH, CRESCENT_STRENGTH = 0.15, 0.65, (0.3, 1.1)
ONE_SIDEDNESS = (0.15, 0.7)  # the less, the more it is a halo


def macular_degeneration(severity: float, stream: Stream) -> list[Spots]:
    return [
        _drusen(severity, stream.branch("drusen")),
        _fine_drusen(severity, stream.branch("fine drusen")),
        _macular_atrophy(severity, stream.branch("atrophy")),
    ]


def _drusen(severity: float, stream: Stream) -> Spots:
    most = stream.uniform(*FURTHER_DRUSEN)
    count = FIRST_DRUSEN + int(most * severity)
    xy = cloud(stream, count, stream.uniform(*DRUSEN_SCATTER_MM))
    first, last = LARGEST_DRUSE_MM
    largest = first + (last - first) * np.minimum(np.arange(count) / most, 1)
    radius = SMALLEST_DRUSE_MM + (largest - SMALLEST_DRUSE_MM) * mostly_small(stream, count, 0, 1)
    strength = stream.uniforms(count, *DRUSE_STRENGTH)
    return spots("druse", xy, stream.keys(count), radius=radius, strength=strength)


def _fine_drusen(severity: float, stream: Stream) -> Spots:
    count = int(MOST_FINE_DRUSEN * severity) * stream.chance(PATCH_CHANCE)
    xy = cloud(stream, 1, PATCH_SCATTER_MM) + cloud(stream, count, stream.uniform(*PATCH_SIZE_MM))
    return FINE_DRUSEN.at(xy, stream)


def _macular_atrophy(severity: float, stream: Stream) -> Spots:
    progress = (severity - ATROPHY_SEVERITY) / (1 - ATROPHY_SEVERITY)
    count = FIRST_PATCHES + int((1 + stream.below(MOST_FURTHER_PATCHES)) * progress)
    if progress < 0 or not stream.chance(ATROPHY_CHANCE):
        return Spots()
    outward = any_ways(stream, count)
    return spots(
        "macular_atrophy",
        outward * stream.uniforms(count, *FROM_FOVEA_MM)[:, None],
        stream.keys(count),
        radius=stream.uniforms(count, *ATROPHY_RADIUS_MM),
        along=outward,
        strength=stream.uniform(*ATROPHY_STRENGTH),
    )


def peripapillary_atrophy(severity: float, disc: Disc, stream: Stream) -> Spots:
    """A pale crescent or halo."""
    towards = units(cloud(stream, 1, CRESCENT_SCATTER) + CRESCENT_BEARING)
    reach = disc.half_width * (NARROWEST_CRESCENT + CRESCENT_GROWTH * severity)
    aside = stream.uniform(*ONE_SIDEDNESS)
    return spots(
        "peripapillary_atrophy",
        np.array([disc.x, 0]) + aside * reach * towards,
        stream.keys(1),
        radius=disc.half_width + (1 - aside) * reach,
        along=towards,
        strength=stream.uniform(*CRESCENT_STRENGTH),
    )
