"""The vessel graph: grow the trees, then let flow set their calibres, fork angles and windings."""

from collections.abc import Mapping

import numpy as np

from ...kernels.compiled import kernel
from ...kernels.numerics import bump, exp, length, log, smoothstep, unit
from ...kernels.streams import Stream, jitter, noise
from ...scene import ARTERY, VEIN, Disc, VesselGraph
from .branches import grow_branches
from .forest import STEP_MM, empty_forest
from .trunks import lay_trunks

# Flow goes as the calibre to this power at forks of the larger vessels; PMC6024667.
ARTERY_EXPONENT, VEIN_EXPONENT = 2.6, 2.0
# The calibres that the trees taper to. The vein's is larger, as its lower exponent thins it sooner.
ARTERY_TIP_RADIUS_MM, VEIN_TIP_RADIUS_MM = 0.004, 0.0088
MACULAR_DEMAND, MACULAR_DEMAND_MM = 2.2, 3.2  # the macula takes this much more blood, within this radius
AVASCULAR_RADIUS_MM = 0.25
TAPER_MM = 0.6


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
    _set_radii(
        graph, forest.flow[:count], drawn["artery_diameter_um"] / 2000, drawn["vein_diameter_um"] / 2000
    )
    _taper_tips(graph, np.zeros(count))
    _balance_forks(graph, disc.x, np.zeros((count, 4)))
    _wind(graph, drawn["tortuosity"], stream.key(), np.zeros((count, 8)))
    _bead(graph, drawn["beading"], stream.key())
    for array in graph:
        array.flags.writeable = False
    return graph


@kernel
def _set_radii(graph: VesselGraph, flow: np.ndarray, artery_radius: float, vein_radius: float) -> None:
    artery_flow = vein_flow = 1.0
    for node in range(len(flow)):
        flow[node] *= 1 + MACULAR_DEMAND * bump(
            length(graph.xy[node, 0], graph.xy[node, 1]) / MACULAR_DEMAND_MM
        )
    for node in range(len(flow) - 1, -1, -1):
        if graph.parent[node] >= 0:
            flow[graph.parent[node]] += flow[node]
        elif graph.kind[node] == ARTERY:
            artery_flow = flow[node]
        else:
            vein_flow = flow[node]
    for node in range(len(flow)):
        artery = graph.kind[node] == ARTERY
        share = flow[node] / (artery_flow if artery else vein_flow)
        root = artery_radius if artery else vein_radius
        tip = ARTERY_TIP_RADIUS_MM if artery else VEIN_TIP_RADIUS_MM
        graph.radius[node] = tip + (root - tip) * exp(
            log(share) / (ARTERY_EXPONENT if artery else VEIN_EXPONENT)
        )


@kernel
def _taper_tips(graph: VesselGraph, to_tip: np.ndarray) -> None:
    """A vessel does not stop: it dwindles into the capillaries."""
    for node in range(len(to_tip) - 1, -1, -1):
        graph.radius[node] *= 0.45 + 0.55 * smoothstep(to_tip[node] / TAPER_MM)
        parent = graph.parent[node]
        if parent >= 0:
            to_tip[parent] = max(to_tip[parent], to_tip[node] + STEP_MM)


@kernel
def _balance_forks(graph: VesselGraph, disc_x: float, work: np.ndarray) -> None:
    """Pull every segment taut with a force that goes as its cross-section.

    That is the condition for least blood volume: equal branches part in a Y, and a twig leaves a
    trunk that runs straight on. A spring ties each node to where it grew. Being a tree, the system
    is solved exactly by one sweep towards the roots and one back.
    """
    pull_x, pull_y, stiffness, tension = work[:, 0], work[:, 1], work[:, 2], work[:, 3]
    xy = graph.xy
    for node in range(len(xy) - 1, -1, -1):
        radius, parent = graph.radius[node], graph.parent[node]
        tension[node] = radius * radius
        # The nodes over which a pull is felt; fewer on the disc, where the cup holds the stems to its wall.
        span = 0.6 + 65 * radius * (1 - 0.75 * bump(length(xy[node, 0] - disc_x, xy[node, 1])))
        spring = tension[node] / (span * span) * (1.0 if stiffness[node] else 100.0)  # tips stay put
        stiffness[node] += spring
        pull_x[node] += spring * xy[node, 0]
        pull_y[node] += spring * xy[node, 1]
        if parent >= 0:
            passed_on = tension[node] / (tension[node] + stiffness[node])
            stiffness[parent] += passed_on * stiffness[node]
            pull_x[parent] += passed_on * pull_x[node]
            pull_y[parent] += passed_on * pull_y[node]
    for node in range(len(xy)):
        parent = graph.parent[node]
        if parent >= 0:
            total = tension[node] + stiffness[node]
            xy[node, 0] = (pull_x[node] + tension[node] * xy[parent, 0]) / total
            xy[node, 1] = (pull_y[node] + tension[node] * xy[parent, 1]) / total


@kernel
def _wind(graph: VesselGraph, tortuosity: float, key: int, work: np.ndarray) -> None:
    """Swing each vessel from side to side, in bends whose length follows its calibre."""
    shift_x, shift_y, carried_x, carried_y = (work[:, 0], work[:, 1], work[:, 2], work[:, 3])
    phase, vessel, across_x, across_y = work[:, 4], work[:, 5], work[:, 6], work[:, 7]
    xy = graph.xy
    for node in range(len(xy)):
        parent = graph.parent[node]
        if parent < 0:
            continue
        bend = (0.16 + 9 * graph.radius[node]) * exp(0.4 * jitter(key + 3, int(vessel[parent])))
        along_x, along_y = unit(xy[node, 0] - xy[parent, 0], xy[node, 1] - xy[parent, 1])
        if parent == node - 1:
            phase[node], vessel[node] = phase[parent] + STEP_MM / bend, vessel[parent]
            carried_x[node], carried_y[node] = (0.9 * carried_x[parent], 0.9 * carried_y[parent])
            across_x[node], across_y[node] = unit(across_x[parent] - along_y, across_y[parent] + along_x)
        else:  # a new branch starts from where its parent has swung to
            phase[node], vessel[node] = STEP_MM / bend, node
            carried_x[node], carried_y[node] = shift_x[parent], shift_y[parent]
            across_x[node], across_y[node] = -along_y, along_x
        turn = phase[node]
        swing = noise(key, turn, vessel[node]) + 0.3 * noise(key + 1, 2.1 * turn, vessel[node])
        temper = exp(0.5 * jitter(key, int(vessel[node])) + 0.4 * noise(key + 2, 0.2 * turn, vessel[node]))
        swing *= (0.03 + 0.115 * bend) * tortuosity * temper * smoothstep(0.7 * turn)
        shift_x[node] = carried_x[node] + swing * across_x[node]
        shift_y[node] = carried_y[node] + swing * across_y[node]
    for node in range(len(xy)):
        x, y = xy[node, 0] + shift_x[node], xy[node, 1] + shift_y[node]
        clear_of_fovea = max(1.0, (AVASCULAR_RADIUS_MM + 0.03) / (length(x, y) + 1e-9))
        xy[node, 0], xy[node, 1] = x * clear_of_fovea, y * clear_of_fovea


@kernel
def _bead(graph: VesselGraph, beading: float, key: int) -> None:
    """Swell and pinch the larger veins, in stretches."""
    for node in range(len(graph.radius) if beading else 0):
        if graph.kind[node] == VEIN:
            x, y = graph.xy[node, 0], graph.xy[node, 1]
            affected = smoothstep(0.6 + 2 * noise(key, 0.5 * x, 0.5 * y)) * smoothstep(
                graph.radius[node] / 0.04
            )
            graph.radius[node] *= 1 + beading * affected * noise(key + 1, 5.5 * x, 5.5 * y)
