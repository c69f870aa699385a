"""The vessel graph: grow the trees, then let flow set their calibres, fork angles and windings."""

from collections.abc import Mapping

import numpy as np

from ..kernels.numerics import UM_PER_MM
from ..kernels.streams import Stream
from ..scene.eye import Disc
from ..scene.graph import VesselGraph
from .branches import grow_branches
from .calibres import bead_veins, set_radii, taper_tips
from .courses import balance_forks, wind
from .forest import empty_forest
from .trunks import lay_trunks


def draw_vessels(drawn: Mapping[str, float], disc: Disc, stream: Stream) -> VesselGraph:
    forest = empty_forest()
    lay_trunks(forest, disc, stream.branch("trunks"))
    grow_branches(forest, disc.x, drawn["vessel_density"], stream.branch("branches"))
    count = forest.used[0]
    graph = VesselGraph(
        xy=np.column_stack((forest.x[:count], forest.y[:count])),
        parent=forest.parent[:count].copy(),
        radius=np.empty(count),
        kind=forest.kind[:count].copy(),
    )
    artery_radius, vein_radius = (
        drawn[f"{kind}_diameter_um"] / (2 * UM_PER_MM) for kind in ("artery", "vein")
    )
    set_radii(graph, forest.flow[:count], artery_radius, vein_radius)
    taper_tips(graph, np.zeros(count))
    balance_forks(graph, disc.x)
    wind(graph, drawn["tortuosity"], stream.key())
    bead_veins(graph, drawn["beading"], stream.key())
    return graph.frozen()
