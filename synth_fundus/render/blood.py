"""The light that vessels absorb and reflect, in log intensity. Constants are fitted to the tuning images."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import gather, indices_from, scatter
from ..kernels.lanes import LANES, any_lane, as_f32, where
from ..kernels.numerics import Real, bump, f32, length, lerp, smoothstep, soft_edge
from ..kernels.streams import noise
from ..scene.disc_shape import cup_distance, in_disc_radii
from ..scene.graph import ARTERY, VesselGraph, places
from ..scene.keys import TissueNoise
from ..scene.tissue import Disc, Tissue
from .strokes import GREEN_ABSORBANCE, ON_TOP, RED_ABSORBANCE, REFLEX, VEILING
from .vessels import ProjectedVessels
from .view import View

# Absorbance in green rises with calibre, then saturates: light scattered back from the blood takes over.
# Set so that centreline contrast by calibre lies between DRIVE's and HRF's.
SATURATED_ABSORBANCE = 1.55
HALF_SATURATION_RADIUS_MM = 0.16
# Arteries and veins look alike until they are this wide: the finest show only a share of the difference.
DISTINCT_RADIUS_MM, FINEST_DISTINCTION = 0.055, 0.15
DISC_REDDENING = (
    0.3  # the share of its red absorbance that a vessel loses, since the disc lights it from below
)
# In the cup, tissue veils the vessels, most of all where the stems rise from the lamina.
CUP_VEILING_MM, CUP_WALL = 0.018, 0.25  # the wall in cup radii
STEM_FADING, STEM_VEILING_MM, STEM_MM = 0.75, 0.05, 0.16
CLIMB_DARKENING = 0.3  # a vessel that climbs the cup's wall is seen along its length
# A fine vessel does not stop: over its last stretch it sinks into the retina.
SINKING_MM, SUNK_SHARE, SINKING_RADIUS_MM = 0.55, 0.4, 0.014
# Arteries from this calibre up hide the veins that they pass over, which is at about two crossings in three.
COVERING_RADIUS_MM, ON_TOP_BIAS, ON_TOP_STEEPNESS, CROSSINGS_PER_MM = 0.02, 0.2, 6.0, 0.8
REFLEX_RADIUS_MM = (0.01, 0.036)  # the reflex appears over this range of calibres
ARTERY_REFLEX, VEIN_REFLEX = 0.52, 0.34  # share of the absorbance that it takes back


class Variation(NamedTuple):
    """A smooth change from place to place."""

    share: Real  # of the value, at most
    features_per_mm: float


DARKNESS_VARIATION = Variation(0.16, 0.45)
HUE_VARIATION = Variation(0.3, 0.6)
PIGMENT_VARIATION = Variation(0.5, 0.25)  # of hue too, by the pigment behind, which both kinds share
REFLEX_VARIATION = Variation(0.7, 4.0)
# Vessels dip in and out of the nerve-fibre layer, and those below a radius by a further share.
DIPS, FINE_VESSEL_DIPS, FINE_RADIUS_MM = Variation(0.12, 2.2), 0.3, 0.025


@inline
def _factor(variation: Variation, key: Real, x: Real, y: Real) -> Real:
    return 1 + variation.share * noise(key, variation.features_per_mm * x, variation.features_per_mm * y)


@inline
def _green_absorbance(radius: Real) -> Real:
    return SATURATED_ABSORBANCE * radius / (radius + HALF_SATURATION_RADIUS_MM)


@inline
def _reflex_share(radius: Real, artery: Real, strength: float) -> Real:
    least, full = REFLEX_RADIUS_MM
    return (
        strength * where(artery, ARTERY_REFLEX, VEIN_REFLEX) * smoothstep((radius - least) / (full - least))
    )


@inline
def _in_disc(disc: Disc, cup_fading: float, x: Real, y: Real, from_root: Real) -> tuple[Real, Real, Real]:
    """How much a place is on the disc, a factor on a vessel's absorbance there, and its veiling in mm."""
    u, v = in_disc_radii(disc, x, y)
    on_disc = bump(length(u, v))
    if not any_lane(on_disc > 0):
        return on_disc, on_disc + f32(1), on_disc
    inside = (1 - cup_distance(disc, u, v)) / CUP_WALL
    in_cup, in_stem = soft_edge(inside), bump(from_root / STEM_MM)
    darkness = (1 - cup_fading * in_cup) * (1 - STEM_FADING * in_stem) * (1 + CLIMB_DARKENING * bump(inside))
    return on_disc, darkness, CUP_VEILING_MM * in_cup + STEM_VEILING_MM * in_stem


@inline
def _unsunk(radius: Real, to_tip: Real) -> Real:
    return 1 - (1 - SUNK_SHARE) * (1 - smoothstep(to_tip / SINKING_MM)) * bump(radius / SINKING_RADIUS_MM)


@inline
def _on_top(key: int, radius: Real, x: Real, y: Real) -> Real:
    above = noise(key + TissueNoise.CROSSINGS, CROSSINGS_PER_MM * x, CROSSINGS_PER_MM * y) + ON_TOP_BIAS
    return where(radius < COVERING_RADIUS_MM, 0, soft_edge(ON_TOP_STEEPNESS * above))


def fill_with_blood(
    graph: VesselGraph, tissue: Tissue, disc: Disc, view: View, vessels: ProjectedVessels
) -> None:
    """For each node in the frame, fill in its absorbances, its central reflex, and how deep it lies."""
    roots, to_tip = np.empty_like(graph.parent), np.zeros(len(graph.parent))
    _trace_ends(graph, roots, to_tip)
    _fill(
        graph,
        tissue,
        disc,
        view.mm_per_px,
        roots,
        to_tip,
        np.flatnonzero(vessels.in_frame).astype(np.int32),
        vessels.nodes,
    )


@kernel
def _trace_ends(graph: VesselGraph, roots: np.ndarray, to_tip: np.ndarray) -> None:
    xy = graph.xy
    for node in range(len(roots)):
        roots[node] = roots[graph.parent[node]] if graph.parent[node] >= 0 else node
    for node in range(len(roots) - 1, -1, -1):
        parent = graph.parent[node]
        if parent >= 0:
            step = length(xy[node, 0] - xy[parent, 0], xy[node, 1] - xy[parent, 1])
            to_tip[parent] = max(to_tip[parent], to_tip[node] + step)


@kernel
def _fill(
    graph: VesselGraph,
    tissue: Tissue,
    disc: Disc,
    mm_per_px: float,
    roots: np.ndarray,
    to_tip: np.ndarray,
    in_frame: np.ndarray,
    nodes: np.ndarray,
) -> None:
    for first in range(0, len(in_frame), LANES):
        node = gather(in_frame, indices_from(first, len(in_frame)))
        (x, y), (root_x, root_y) = places(graph, node), places(graph, gather(roots, node))
        radius, kind = as_f32(gather(graph.radius, node)), gather(graph.kind, node)
        artery, key = kind == ARTERY, tissue.key + kind - ARTERY  # a vein's noise follows the artery's
        arterial = where(artery, lerp(FINEST_DISTINCTION, 1.0, smoothstep(radius / DISTINCT_RADIUS_MM)), 0)
        on_disc, darkness, veiling = _in_disc(
            disc, tissue.disc.cup_fading, x, y, length(x - root_x, y - root_y)
        )
        dips = Variation(DIPS.share + FINE_VESSEL_DIPS * bump(radius / FINE_RADIUS_MM), DIPS.features_per_mm)

        absorbance = _green_absorbance(radius) * darkness * _unsunk(radius, as_f32(gather(to_tip, node)))
        absorbance *= tissue.vessel_contrast * lerp(1.0, tissue.artery_contrast, arterial)
        absorbance *= _factor(dips, key + TissueNoise.ARTERY_DIPS, x, y)
        absorbance *= _factor(DARKNESS_VARIATION, key + TissueNoise.ARTERY_DARKNESS, x, y)

        red_share = lerp(1.0, tissue.artery_red, arterial)
        red_share *= _factor(HUE_VARIATION, key + TissueNoise.ARTERY_HUE, x, y)
        red_share *= _factor(PIGMENT_VARIATION, tissue.key + TissueNoise.HUE_BEHIND_VESSELS, x, y)
        red_share *= 1 - DISC_REDDENING * on_disc

        reflex_share = _reflex_share(radius, artery, tissue.central_reflex) / (1 + veiling / CUP_VEILING_MM)
        reflex_share *= _factor(REFLEX_VARIATION, key + TissueNoise.ARTERY_REFLEX, x, y)

        scatter(nodes, (node, GREEN_ABSORBANCE), absorbance)
        scatter(nodes, (node, RED_ABSORBANCE), absorbance * tissue.vessel_red * red_share)
        scatter(nodes, (node, REFLEX), absorbance * reflex_share)
        scatter(nodes, (node, VEILING), veiling / mm_per_px)
        scatter(nodes, (node, ON_TOP), where(artery, _on_top(tissue.key, radius, x, y), 0))
