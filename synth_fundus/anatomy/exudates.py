"""Hard exudates: lipid settles in clumps of specks on a ring round each leak, and at worst in plaques.

The numbers are fitted to IDRiD's tuning images.
"""

import numpy as np

from ..kernels.numerics import norms, units
from ..kernels.streams import Stream
from ..scene.spots import Spots, spots
from .scatter import Course, Population, any_ways, cloud, mostly_small, often_small

MOST_LEAKS, LEAST_LEAK_SHARE = 13, 0.15
LEAK_SCATTER_MM = 2.3  # from the fovea, as a deviation
RING_RADIUS_MM, RING_WIDTH = (0.25, 2.0), 0.25  # the width is a deviation, against the radius
CLUMPS_OF_RING, CLUMPS_PER_MM = (1, 4), (3, 16)  # the second are added for each millimetre of its radius
SPECKS_OF_CLUMP = (1, 16)
CLUMP_SCATTER_MM = (0.06, 0.2)
SMALLEST_SPECK_MM, LARGEST_SPECK_MM = 0.013, (0.03, 0.13)  # the second is that of a ring
# A speck is the brighter the thicker it is.
SPECK_STRENGTH, STRENGTH_PER_MM, EYE_BRIGHTNESS = (0.25, 0.9), 5, (0.6, 1.2)
# Near the fovea, specks are drawn out along Henle's fibres, which point at it.
SPECK_STRETCH, STAR_STRETCH, STAR_RADIUS_MM = (1, 1.7), 2.0, 1.2
STRAY_SPECKS = Population("hard_exudate", (0.015, 0.05), (0.3, 0.9), (1, 1.6))
MOST_STRAYS, STRAY_SCATTER_MM = 40, 3.0
# In heavy clumps the specks have run together.
PLAQUE = Population("hard_exudate", (0.1, 0.55), (0.8, 2.1), (1, 1.8))
PLAQUE_CHANCE = (-0.025, 0.025)  # for each clump; none in the eyes that draw less than 0
MACULAR_PLAQUE = Population("hard_exudate", (0.3, 1.4), (1.3, 2.2), (1, 1.5))
MACULAR_PLAQUE_CHANCE, MACULAR_PLAQUE_SCATTER_MM = 0.06, 0.6


def exudates(severity: float, onset: float, stream: Stream) -> list[Spots]:
    leaks = Course(onset, MOST_LEAKS, LEAST_LEAK_SHARE).count_at(severity, stream)
    if not leaks:
        return []
    brightness, plaque_chance = stream.uniform(*EYE_BRIGHTNESS), stream.often_zero(*PLAQUE_CHANCE)
    clumps, leak = _clumps(leaks, stream)
    largest = often_small(stream, leaks, *LARGEST_SPECK_MM)[leak]
    strays = cloud(stream, Course(onset, MOST_STRAYS).count_at(severity, stream), STRAY_SCATTER_MM)
    macular = cloud(stream, int(stream.chance(MACULAR_PLAQUE_CHANCE)), MACULAR_PLAQUE_SCATTER_MM)
    return [
        MACULAR_PLAQUE.at(macular, stream),
        _specks(clumps, largest, brightness, stream),
        PLAQUE.at(clumps[stream.uniforms(len(clumps)) < plaque_chance], stream),
        STRAY_SPECKS.at(strays, stream),
    ]


def _clumps(leaks: int, stream: Stream) -> tuple[np.ndarray, np.ndarray]:
    """Their places, and the leak of each. A ring is heaviest on one side."""
    centre, heavy_side = cloud(stream, leaks, LEAK_SCATTER_MM), cloud(stream, leaks)
    radius = often_small(stream, leaks, *RING_RADIUS_MM)
    counts = stream.uniforms(leaks, *CLUMPS_OF_RING) + radius * stream.uniforms(leaks, *CLUMPS_PER_MM)
    leak = np.repeat(np.arange(leaks), counts.astype(int))
    outward = units(cloud(stream, len(leak)) + heavy_side[leak]) + cloud(stream, len(leak), RING_WIDTH)
    return centre[leak] + outward * radius[leak, None], leak


def _specks(clumps: np.ndarray, largest_mm: np.ndarray, brightness: float, stream: Stream) -> Spots:
    counts = often_small(stream, len(clumps), *SPECKS_OF_CLUMP).astype(int)
    clump = np.repeat(np.arange(len(clumps)), counts)
    count = len(clump)
    xy = clumps[clump] + cloud(stream, count, stream.uniforms(len(clumps), *CLUMP_SCATTER_MM)[clump])
    radius = SMALLEST_SPECK_MM + (largest_mm[clump] - SMALLEST_SPECK_MM) * mostly_small(stream, count, 0, 1)
    from_fovea = norms(xy) / STAR_RADIUS_MM
    starred = STAR_STRETCH * stream.uniforms(count) / (1 + from_fovea * from_fovea)
    stretch = stream.uniforms(count, *SPECK_STRETCH) + starred
    return spots(
        "hard_exudate",
        xy,
        stream.keys(count),
        radius=radius / np.sqrt(stretch),
        along=units(any_ways(stream, count) + STAR_STRETCH * starred[:, None] * units(xy)),
        stretch=stretch,
        strength=brightness * (stream.uniforms(count, *SPECK_STRENGTH) + STRENGTH_PER_MM * radius),
    )
