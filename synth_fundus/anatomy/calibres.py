"""How wide the vessels are. Constants without a source are fitted to the tuning images."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import gather, indices_from, scatter
from ..kernels.lanes import LANES, as_f32, as_f64, where
from ..kernels.numerics import Real, bump, exp, length, lerp, log, smoothstep
from ..kernels.streams import noise
from ..scene.graph import ARTERY, STEP_MM, VEIN, VesselGraph, places
from ..scene.keys import BeadingNoise

# Flow goes as the calibre to this power at forks of the larger vessels; PMC6024667.
ARTERY_EXPONENT, VEIN_EXPONENT = 2.6, 2.0
# The calibres that the trees taper to. The vein's is larger, as its lower exponent thins it sooner.
ARTERY_TIP_RADIUS_MM, VEIN_TIP_RADIUS_MM = 0.004, 0.0088
MACULAR_DEMAND, MACULAR_DEMAND_MM = 2.2, 3.2  # the macula takes this much more blood, within this radius
TAPER_MM, TAPERED_SHARE = 0.6, 0.7  # over this last stretch, a vessel thins to this share of its calibre
UNEVEN_SHARE, UNEVEN_PER_MM = 0.09, 1.4  # too gentle to pass for beading

BEADED_RADIUS_MM = 0.04  # thinner veins bead less
BEADS_PER_MM, BEADED_STRETCHES_PER_MM = 5.5, 0.5
# How beaded an average place is, from 0 to 1, and how sharply that varies between stretches.
BEADED_LEVEL, BEADED_CONTRAST = 0.6, 2.0


@inline
def _radius(flow_share: Real, root: Real, tip: Real, exponent: Real) -> Real:
    """Murray's law with a measured exponent, above the least calibre of a tip."""
    return lerp(tip, root, exp(log(flow_share) / exponent))


@kernel
def set_radii(graph: VesselGraph, flow: np.ndarray, artery_radius: float, vein_radius: float) -> None:
    """`flow` comes as what each node supplies, and is left as all that passes through it."""
    artery_flow = vein_flow = 1.0
    for node in range(len(flow)):
        from_fovea = length(graph.xy[node, 0], graph.xy[node, 1])
        flow[node] *= 1 + MACULAR_DEMAND * bump(from_fovea / MACULAR_DEMAND_MM)
    for node in range(len(flow) - 1, -1, -1):
        if graph.parent[node] >= 0:
            flow[graph.parent[node]] += flow[node]
        elif graph.kind[node] == ARTERY:
            artery_flow = flow[node]
        else:
            vein_flow = flow[node]
    for first in range(0, len(flow), LANES):
        nodes = indices_from(first, len(flow))
        is_artery = gather(graph.kind, nodes) == ARTERY
        radius = _radius(
            as_f32(gather(flow, nodes)) / where(is_artery, artery_flow, vein_flow),
            where(is_artery, artery_radius, vein_radius),
            where(is_artery, ARTERY_TIP_RADIUS_MM, VEIN_TIP_RADIUS_MM),
            where(is_artery, ARTERY_EXPONENT, VEIN_EXPONENT),
        )
        scatter(graph.radius, nodes, radius)


@kernel
def taper_tips(graph: VesselGraph, to_tip: np.ndarray) -> None:
    """A vessel does not stop: it dwindles into the capillaries. `to_tip` starts as the run beyond it."""
    for node in range(len(to_tip) - 1, -1, -1):
        graph.radius[node] *= lerp(TAPERED_SHARE, 1.0, smoothstep(to_tip[node] / TAPER_MM))
        parent = graph.parent[node]
        if parent >= 0:
            to_tip[parent] = max(to_tip[parent], to_tip[node] + STEP_MM)


@inline
def _bead(key: int, radius: Real, x: Real, y: Real) -> Real:
    """From -1 to 1: the larger veins swell and pinch, in stretches."""
    stretch = noise(key + BeadingNoise.STRETCHES, BEADED_STRETCHES_PER_MM * x, BEADED_STRETCHES_PER_MM * y)
    affected = smoothstep(BEADED_LEVEL + BEADED_CONTRAST * stretch) * smoothstep(radius / BEADED_RADIUS_MM)
    return affected * noise(key + BeadingNoise.BEADS, BEADS_PER_MM * x, BEADS_PER_MM * y)


@kernel
def vary_calibres(graph: VesselGraph, beading: float, key: int) -> None:
    """Every vessel is a little uneven, and veins may be beaded."""
    for first in range(0, len(graph.radius), LANES):
        nodes = indices_from(first, len(graph.radius))
        (x, y), kind, radius = places(graph, nodes), gather(graph.kind, nodes), gather(graph.radius, nodes)
        own_key = key + BeadingNoise.ARTERY_CALIBRE + kind - ARTERY
        uneven = UNEVEN_SHARE * noise(own_key, UNEVEN_PER_MM * x, UNEVEN_PER_MM * y)
        radius *= 1 + as_f64(where(gather(graph.parent, nodes) >= 0, uneven, 0))
        if beading:
            radius *= 1 + beading * as_f64(where(kind == VEIN, _bead(key, as_f32(radius), x, y), 0))
        scatter(graph.radius, nodes, radius)
