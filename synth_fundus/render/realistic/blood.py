"""The light that vessels absorb and reflect, in log intensity."""

import numpy as np

from ...kernels.compiled import kernel
from ...kernels.numerics import bump, length, lerp, smoothstep
from ...kernels.streams import noise
from ...scene import ARTERY, Disc, Tissue, VesselGraph
from ..strokes import FIRST_INK, SECOND_INK, STREAK

# Absorbance in green rises with calibre, then saturates: light scattered back from the blood takes over.
# Set so that centreline contrast by calibre lies between DRIVE's and HRF's.
SATURATED_ABSORBANCE = 1.55
HALF_SATURATION_RADIUS_MM = 0.16
ARTERY_RED = 0.66  # oxygenated blood absorbs less red
DISTINCT_RADIUS_MM = 0.055
REFLEX_RADIUS_MM = (0.015, 0.045)  # the reflex appears over this range of calibres
ARTERY_REFLEX, VEIN_REFLEX = 0.5, 0.33  # share of the absorbance that it takes back


@kernel
def ink_blood(graph: VesselGraph, tissue: Tissue, disc: Disc, nodes: np.ndarray) -> None:
    """The inks are absorbance in red and in green; the streak is the central reflex."""
    for node in range(len(nodes)):
        x, y, radius, kind = (graph.xy[node, 0], graph.xy[node, 1], graph.radius[node], graph.kind[node])
        absorbance = SATURATED_ABSORBANCE * radius / (radius + HALF_SATURATION_RADIUS_MM)
        # Arteries and veins look alike until they are wide.
        arterial = (kind == ARTERY) * (0.15 + 0.85 * smoothstep(radius / DISTINCT_RADIUS_MM))
        absorbance *= tissue.vessel_contrast * lerp(1.0, tissue.artery_contrast, arterial)
        red = lerp(1.0, ARTERY_RED, arterial) * (1 + 0.3 * noise(tissue.key + 4 + kind, 0.6 * x, 0.6 * y))
        # Vessels dip in and out of the nerve-fibre layer, the small ones most.
        absorbance *= 1 + (0.12 + 0.3 * bump(radius / 0.025)) * noise(tissue.key + kind, 2.2 * x, 2.2 * y)
        absorbance *= 1 + 0.16 * noise(tissue.key + 6 + kind, 0.45 * x, 0.45 * y)
        # The pigment behind them, which both kinds share, changes how they look from place to place.
        red *= 1 + 0.5 * noise(tissue.key + 9, 0.25 * x, 0.25 * y)
        # On the disc, more of the light has passed through them twice.
        on_disc = bump(length(x - disc.x, y) / disc.half_width)
        absorbance *= 1 + 0.7 * on_disc
        red *= 1 - 0.35 * on_disc
        root = graph.xy[kind - 1]  # the stems rise from the depth of the cup
        absorbance *= 1 - 0.6 * bump(length(x - root[0], y - root[1]) / 0.14)
        reflex = tissue.central_reflex * (ARTERY_REFLEX if kind == ARTERY else VEIN_REFLEX)
        reflex *= smoothstep((radius - REFLEX_RADIUS_MM[0]) / (REFLEX_RADIUS_MM[1] - REFLEX_RADIUS_MM[0]))
        reflex *= 1 + 0.7 * noise(tissue.key + 2 + kind, 4 * x, 4 * y)
        nodes[node, FIRST_INK] = absorbance * tissue.vessel_red * red
        nodes[node, SECOND_INK], nodes[node, STREAK] = absorbance, absorbance * reflex
