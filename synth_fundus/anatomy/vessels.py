"""The vessel graph: grow the trees, then let flow set their calibres, fork angles and windings."""

from collections.abc import Mapping

import numpy as np

from ..kernels.numerics import UM_PER_MM
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.tissue import Disc
from .branches import grow_branches
from .calibres import TAPER_MM, set_radii, taper_tips, vary_calibres
from .courses import balance_forks, wind
from .cup import climb_from_cup
from .forest import empty_forest
from .periphery import with_periphery
from .trunks import lay_trunks

LEAST_OUTLET_FLOW = 20.0  # in nodes' worth: a vessel that supplies so much runs on into the periphery
BEND_LENGTHS = (0.9, 1.6)  # of an eye, against the usual; fitted to the tuning images


def draw_vessels(drawn: Mapping[str, float], disc: Disc, stream: Stream) -> tuple[VesselGraph, VesselGraph]:
    """The graph, and its course before it winds or beads. Lesions follow that, so they stay as it worsens."""
    forest = empty_forest()
    lay_trunks(forest, disc, stream.branch("trunks"))
    grow_branches(forest, disc.x, drawn["vessel_density"], stream.branch("branches"))
    count = forest.used[0]
    graph = VesselGraph(
        xy=np.stack((forest.x[:count], forest.y[:count]), 1, dtype=float),
        parent=forest.parent[:count].copy(),
        radius=np.empty(count),
        kind=forest.kind[:count].copy(),
    )
    artery_radius, vein_radius = (
        drawn[f"{kind}_diameter_um"] / (2 * UM_PER_MM) for kind in ("artery", "vein")
    )
    outlets = forest.flow[:count] >= LEAST_OUTLET_FLOW
    set_radii(graph, forest.flow[:count], artery_radius, vein_radius)
    taper_tips(graph, outlets * TAPER_MM)
    balance_forks(graph, disc.x)
    course = graph._replace(xy=graph.xy.copy(), radius=graph.radius.copy())
    wind(graph, drawn["tortuosity"], stream.uniform(*BEND_LENGTHS), stream.key())
    climb_from_cup(graph, disc, stream.branch("cup"))
    vary_calibres(graph, drawn["beading"], stream.key())
    return with_periphery(graph, outlets, stream.branch("periphery").key()), course
