"""How the grown vessels settle: their forks find their angles, and they wind.

Constants are fitted to the tuning images.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import gather, indices_from, lane_array, load, store
from ..kernels.lanes import LANES, as_f32, as_i32, where
from ..kernels.numerics import Real, bump, exp, length, smoothstep, unit
from ..kernels.streams import jitter, noise
from ..scene.graph import STEP_MM, VEIN, VesselGraph
from ..scene.keys import WindingNoise

# A pull is felt over a number of nodes that grows with the vessel's radius.
LEAST_SPAN, SPAN_PER_MM = 0.6, 65.0
CUP_HOLD = 0.9  # the share of that growth that is lost on the disc, where the cup holds the stems
TIP_STIFFNESS = 100.0  # against that of other nodes, so that tips stay put

# The length of a bend grows with the vessel's radius, and its swing with that length.
SHORTEST_BEND_MM, BEND_PER_RADIUS = 0.16, 9.0
LEAST_SWING_MM, SWING_PER_BEND = 0.03, 0.115
KINK_SWING, KINKS_PER_BEND = 0.3, 2.1  # shorter waves on the bends
# Spreads, as natural logarithms: of the bends' length and swing between vessels, and of swing along one.
VESSEL_BEND_SPREAD, VESSEL_SWING_SPREAD, STRETCH_SWING_SPREAD = 0.4, 0.5, 0.4
STRETCHES_PER_BEND = 0.2
VEIN_SWING = 1.15  # against that of an artery
ONSET_PER_BEND = 0.7  # a branch starts straight, and gains this share of its swing with each bend
DIRECTION_KEPT = np.float32(0.5)  # of a swing's direction, from node to node
CARRIED_PER_STEP = 0.9  # what it keeps, from node to node, of its parent's swing at the fork

AVASCULAR_RADIUS_MM = 0.25  # the usual size of the vessel-free zone at the fovea
NEAREST_TO_FOVEA_MM = AVASCULAR_RADIUS_MM + 0.03  # for a vessel's centreline


class _Springs(NamedTuple):
    """Of each node, with all that lies downstream of it."""

    pull_x: np.ndarray
    pull_y: np.ndarray
    stiffness: np.ndarray
    tension: np.ndarray  # towards its parent


class _Swings(NamedTuple):
    vessel: np.ndarray  # its first node
    phase: np.ndarray  # bends since the vessel's start
    bend: np.ndarray
    across_x: np.ndarray  # the direction of the swing, and later the swing itself
    across_y: np.ndarray
    carried_x: np.ndarray  # the shift that comes from the parent vessel
    carried_y: np.ndarray


def balance_forks(graph: VesselGraph, disc_x: float) -> None:
    """Pull every segment taut with a force that goes as its cross-section.

    That is the condition for least blood volume: equal branches part in a Y, and a twig leaves a
    trunk that runs straight on. A spring ties each node to where it grew. Being a tree, the system
    is solved exactly by one sweep towards the roots and one back.
    """
    _balance_forks(graph, disc_x, _Springs(*np.zeros((len(_Springs._fields), len(graph.xy)))))


@inline
def _span(radius: float, from_disc: float) -> float:
    """The number of nodes over which a pull is felt."""
    return LEAST_SPAN + SPAN_PER_MM * radius * (1 - CUP_HOLD * bump(from_disc))


@kernel
def _balance_forks(graph: VesselGraph, disc_x: float, springs: _Springs) -> None:
    pull_x, pull_y, stiffness, tension = springs
    xy = graph.xy
    for node in range(len(xy) - 1, -1, -1):
        radius, parent = graph.radius[node], graph.parent[node]
        tension[node] = radius * radius
        span = _span(radius, length(xy[node, 0] - disc_x, xy[node, 1]))
        is_tip = stiffness[node] == 0
        spring = tension[node] / (span * span) * (TIP_STIFFNESS if is_tip else 1.0)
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
            give = 1 / (tension[node] + stiffness[node])
            xy[node, 0] = give * pull_x[node] + give * tension[node] * xy[parent, 0]
            xy[node, 1] = give * pull_y[node] + give * tension[node] * xy[parent, 1]


def wind(graph: VesselGraph, tortuosity: float, bend_length: float, key: int) -> None:
    """Swing each vessel from side to side, in bends whose length follows its calibre."""
    _wind(graph, tortuosity, bend_length, key, _Swings(*lane_array(len(_Swings._fields), len(graph.xy))))


@inline
def _bend_length(key: int, vessel: Real, radius: Real) -> Real:
    own = exp(VESSEL_BEND_SPREAD * jitter(key + WindingNoise.BEND_LENGTH, as_i32(vessel)))
    return (SHORTEST_BEND_MM + BEND_PER_RADIUS * radius) * own


@inline
def _swing(key: int, vessel: Real, phase: Real, bend: Real, tortuosity: float) -> Real:
    """How far a vessel lies to one side of its course."""
    wave = noise(key + WindingNoise.BENDS, phase, vessel)
    kinks = noise(key + WindingNoise.KINKS, KINKS_PER_BEND * phase, vessel)
    stretch = noise(key + WindingNoise.STRETCHES, STRETCHES_PER_BEND * phase, vessel)
    temper = exp(VESSEL_SWING_SPREAD * jitter(key, as_i32(vessel)) + STRETCH_SWING_SPREAD * stretch)
    reach = (LEAST_SWING_MM + SWING_PER_BEND * bend) * tortuosity * temper
    return (wave + KINK_SWING * kinks) * (reach * smoothstep(ONSET_PER_BEND * phase))


@inline
def _carries_on(graph: VesselGraph, node: int) -> bool:
    return node > 0 and graph.parent[node] == node - 1


@inline
def _trace_bends(graph: VesselGraph, bend_length: float, key: int, swings: _Swings) -> None:
    """Fill in all but the carried shift. Along a vessel, the phase adds up and the direction is smoothed."""
    vessel, phase, bend, across_x, across_y, _, _ = swings
    xy, count, first = graph.xy, len(graph.xy), 0
    for node in range(count):
        first = first if _carries_on(graph, node) else node
        vessel[node] = first
    for first in range(0, count, LANES):
        nodes = indices_from(first, count)
        parents = gather(graph.parent, nodes)
        above = where(parents < 0, nodes, parents)
        lengths = bend_length * _bend_length(key, gather(vessel, above), as_f32(gather(graph.radius, nodes)))
        run_x, run_y = (
            gather(xy, (nodes, 0)) - gather(xy, (above, 0)),
            gather(xy, (nodes, 1)) - gather(xy, (above, 1)),
        )
        along_x, along_y = unit(as_f32(run_x), as_f32(run_y))
        store(bend, first, lengths)
        store(phase, first, where(parents < 0, 0, STEP_MM / lengths))
        store(across_x, first, -along_y)
        store(across_y, first, along_x)
    for node in range(count):
        if _carries_on(graph, node):
            phase[node] += phase[node - 1]
            across_x[node] += DIRECTION_KEPT * across_x[node - 1]
            across_y[node] += DIRECTION_KEPT * across_y[node - 1]


@kernel
def _wind(graph: VesselGraph, tortuosity: float, bend_length: float, key: int, swings: _Swings) -> None:
    _trace_bends(graph, bend_length, key, swings)
    vessel, phase, bend, swing_x, swing_y, carried_x, carried_y = swings
    xy, count = graph.xy, len(graph.xy)
    for first in range(0, count, LANES):
        swing = _swing(key, load(vessel, first), load(phase, first), load(bend, first), tortuosity)
        swing *= where(gather(graph.kind, indices_from(first, count)) == VEIN, VEIN_SWING, 1)
        across_x, across_y = unit(load(swing_x, first), load(swing_y, first))
        store(swing_x, first, swing * across_x)
        store(swing_y, first, swing * across_y)
    shift_x = shift_y = 0.0
    for node in range(count):
        parent = graph.parent[node]
        if _carries_on(graph, node):
            shift_x, shift_y = CARRIED_PER_STEP * shift_x, CARRIED_PER_STEP * shift_y
        elif parent >= 0:  # a new branch starts from where its parent has swung to
            shift_x, shift_y = carried_x[parent] + swing_x[parent], carried_y[parent] + swing_y[parent]
        carried_x[node], carried_y[node] = shift_x, shift_y
        x, y = xy[node, 0] + shift_x + swing_x[node], xy[node, 1] + shift_y + swing_y[node]
        if x * x + y * y < NEAREST_TO_FOVEA_MM * NEAREST_TO_FOVEA_MM:
            outward_x, outward_y = unit(x, y)
            x, y = NEAREST_TO_FOVEA_MM * outward_x, NEAREST_TO_FOVEA_MM * outward_y
        xy[node, 0], xy[node, 1] = x, y
