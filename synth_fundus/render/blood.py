"""The light that vessels absorb and reflect, in log intensity. Constants are fitted to the tuning images."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import bump, length, lerp, smoothstep
from ..kernels.streams import noise
from ..scene.graph import ARTERY, VesselGraph
from ..scene.keys import TissueNoise
from ..scene.tissue import Disc, Tissue
from .strokes import GREEN_ABSORBANCE, RED_ABSORBANCE, REFLEX

# Absorbance in green rises with calibre, then saturates: light scattered back from the blood takes over.
# Set so that centreline contrast by calibre lies between DRIVE's and HRF's.
SATURATED_ABSORBANCE = 1.55
HALF_SATURATION_RADIUS_MM = 0.16
ARTERY_RED = 0.66  # oxygenated blood absorbs less red
# Arteries and veins look alike until they are this wide: the finest show only a share of the difference.
DISTINCT_RADIUS_MM, FINEST_DISTINCTION = 0.055, 0.15
# On the disc, more of the light has passed through a vessel twice. As shares of its absorbance and its red.
DISC_DARKENING, DISC_REDDENING = 0.7, 0.35
STEM_FADING, STEM_MM = 0.6, 0.14  # the stems rise from the depth of the cup, over this distance
REFLEX_RADIUS_MM = (0.015, 0.045)  # the reflex appears over this range of calibres
ARTERY_REFLEX, VEIN_REFLEX = 0.5, 0.33  # share of the absorbance that it takes back


class Variation(NamedTuple):
    """A smooth change from place to place."""

    share: float  # of the value, at most
    features_per_mm: float


DARKNESS_VARIATION = Variation(0.16, 0.45)
HUE_VARIATION = Variation(0.3, 0.6)
PIGMENT_VARIATION = Variation(0.5, 0.25)  # of hue too, by the pigment behind, which both kinds share
REFLEX_VARIATION = Variation(0.7, 4.0)
# Vessels dip in and out of the nerve-fibre layer, and those below a radius by a further share.
DIPS, FINE_VESSEL_DIPS, FINE_RADIUS_MM = Variation(0.12, 2.2), 0.3, 0.025


@inline
def _factor(variation: Variation, key: int, x: float, y: float) -> float:
    return 1 + variation.share * noise(key, variation.features_per_mm * x, variation.features_per_mm * y)


@inline
def _green_absorbance(radius: float) -> float:
    return SATURATED_ABSORBANCE * radius / (radius + HALF_SATURATION_RADIUS_MM)


@inline
def _reflex_share(radius: float, artery: bool, strength: float) -> float:
    least, full = REFLEX_RADIUS_MM
    return (
        strength * (ARTERY_REFLEX if artery else VEIN_REFLEX) * smoothstep((radius - least) / (full - least))
    )


@kernel
def fill_with_blood(
    graph: VesselGraph, tissue: Tissue, disc: Disc, nodes: np.ndarray, roots: np.ndarray
) -> None:
    """Fill in each node's absorbances and its central reflex. `roots` is scratch space."""
    for node in range(len(nodes)):
        x, y, radius = graph.xy[node, 0], graph.xy[node, 1], graph.radius[node]
        artery, tree = graph.kind[node] == ARTERY, graph.kind[node] - ARTERY
        key = tissue.key + tree  # a vein's noise follows the artery's
        arterial = artery * lerp(FINEST_DISTINCTION, 1.0, smoothstep(radius / DISTINCT_RADIUS_MM))
        on_disc = bump(length(x - disc.x, y) / disc.half_width)
        roots[node] = root = roots[graph.parent[node]] if graph.parent[node] >= 0 else node
        in_cup = bump(length(x - graph.xy[root, 0], y - graph.xy[root, 1]) / STEM_MM) * (on_disc > 0)
        dips = Variation(DIPS.share + FINE_VESSEL_DIPS * bump(radius / FINE_RADIUS_MM), DIPS.features_per_mm)

        absorbance = _green_absorbance(radius)
        absorbance *= tissue.vessel_contrast * lerp(1.0, tissue.artery_contrast, arterial)
        absorbance *= _factor(dips, key + TissueNoise.ARTERY_DIPS, x, y)
        absorbance *= _factor(DARKNESS_VARIATION, key + TissueNoise.ARTERY_DARKNESS, x, y)
        absorbance *= 1 + DISC_DARKENING * on_disc
        absorbance *= 1 - STEM_FADING * in_cup

        red_share = lerp(1.0, ARTERY_RED, arterial)
        red_share *= _factor(HUE_VARIATION, key + TissueNoise.ARTERY_HUE, x, y)
        red_share *= _factor(PIGMENT_VARIATION, tissue.key + TissueNoise.HUE_BEHIND_VESSELS, x, y)
        red_share *= 1 - DISC_REDDENING * on_disc

        reflex_share = _reflex_share(radius, artery, tissue.central_reflex)
        reflex_share *= _factor(REFLEX_VARIATION, key + TissueNoise.ARTERY_REFLEX, x, y)

        nodes[node, GREEN_ABSORBANCE] = absorbance
        nodes[node, RED_ABSORBANCE] = absorbance * tissue.vessel_red * red_share
        nodes[node, REFLEX] = absorbance * reflex_share
