"""The vessels beyond any central field, which only a shot that looks aside shows.

They fan out evenly to the edge of the retina, with twigs to either side. Constants are estimates.
"""

import math

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import direction, length, lerp, unit, units
from ..kernels.streams import jitter, subkey
from ..scene.eye import AVERAGE_RADIUS_MM
from ..scene.graph import VesselGraph
from ..scene.sphere import curvature_of, stretch
from .branches import REGION_X_MM

CURVATURE = curvature_of(AVERAGE_RADIUS_MM)
EDGE_MM = 30.0  # on the map: 21.5 mm along the retina from the fovea
GOAL_MM = 34.0
STEP_MM, MAX_STEPS = 0.42, 32
STEERING, WANDERING = 0.35, 0.25  # against the heading, in a step
THINNING_PER_STEP, THINNEST_MM = 0.97, 0.006
TWIG_CHANCE, TWIG_STEPS, TWIG_RADIUS, TWIG_SLANT = 0.22, 3, 0.5, 2.2  # the slant is against the heading
MOST_NODES_OF_OUTLET = MAX_STEPS * (1 + TWIG_STEPS)
DRAWS_PER_STEP = 3 + TWIG_STEPS


def with_periphery(graph: VesselGraph, outlets: np.ndarray, key: int) -> VesselGraph:
    count, children = len(graph.parent), np.bincount(graph.parent + 1, minlength=len(graph.parent) + 1)[1:]
    starts = np.flatnonzero(outlets & (children < 2))
    across, down = units(graph.xy[starts] - (REGION_X_MM, 0)).T
    starts = starts[np.argsort(np.where(down >= 0, 1 - across, 3 + across), kind="stable")]  # by bearing
    room = len(starts) * MOST_NODES_OF_OUTLET
    whole = VesselGraph(
        *(np.concatenate([array, np.empty((room, *array.shape[1:]), array.dtype)]) for array in graph)
    )
    used = _run_on(whole, count, starts, key)
    return VesselGraph(*(array[:used] for array in whole))


@inline
def _add(
    graph: VesselGraph, node: int, parent: int, heading_x: float, heading_y: float, radius: float
) -> None:
    x, y = graph.xy[parent, 0], graph.xy[parent, 1]
    step = STEP_MM * stretch(CURVATURE, x, y)
    graph.xy[node, 0], graph.xy[node, 1] = x + step * heading_x, y + step * heading_y
    graph.parent[node], graph.kind[node], graph.radius[node] = parent, graph.kind[parent], radius


@kernel
def _run_on(graph: VesselGraph, used: int, starts: np.ndarray, key: int) -> int:
    """Returns the number of nodes."""
    xy = graph.xy
    for number in range(len(starts)):
        tip, own = starts[number], subkey(key, number)
        heading_x, heading_y = unit(
            xy[tip, 0] - xy[graph.parent[tip], 0], xy[tip, 1] - xy[graph.parent[tip], 1]
        )
        goal_x, goal_y = direction(2 * math.pi * (number + 0.5) / len(starts))
        for step in range(MAX_STEPS):
            if length(xy[tip, 0], xy[tip, 1]) > EDGE_MM:
                break
            draw = DRAWS_PER_STEP * step
            out_x, out_y = unit(GOAL_MM * goal_x - xy[tip, 0], GOAL_MM * goal_y - xy[tip, 1])
            turn = WANDERING * jitter(own, draw)
            heading_x, heading_y = unit(
                heading_x + STEERING * out_x - turn * heading_y,
                heading_y + STEERING * out_y + turn * heading_x,
            )
            radius = lerp(min(THINNEST_MM, graph.radius[tip]), graph.radius[tip], THINNING_PER_STEP)
            _add(graph, used, tip, heading_x, heading_y, radius)
            tip = twig = used
            used += 1
            if abs(jitter(own, draw + 1)) < TWIG_CHANCE:
                side = TWIG_SLANT if jitter(own, draw + 2) > 0 else -TWIG_SLANT
                for twig_step in range(TWIG_STEPS):
                    slant = (
                        side
                        * (1 + WANDERING * jitter(own, draw + 3 + twig_step))
                        / (1 + twig_step / TWIG_STEPS)
                    )
                    along_x, along_y = unit(heading_x - slant * heading_y, heading_y + slant * heading_x)
                    _add(
                        graph,
                        used,
                        twig,
                        along_x,
                        along_y,
                        TWIG_RADIUS * radius * (1 - twig_step / (TWIG_STEPS + 1)),
                    )
                    twig = used
                    used += 1
    return used
