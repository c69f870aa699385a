"""How the grown vessels settle: their forks find their angles, and they wind.

Constants are fitted to the tuning images.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import TINY, bump, exp, length, smoothstep, unit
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
    shift_x: np.ndarray
    shift_y: np.ndarray
    carried_x: np.ndarray  # the part of the shift that comes from the parent vessel
    carried_y: np.ndarray
    across_x: np.ndarray  # the direction of the swing
    across_y: np.ndarray
    phase: np.ndarray  # bends since the vessel's start
    vessel: np.ndarray  # its first node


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
            total = tension[node] + stiffness[node]
            xy[node, 0] = (pull_x[node] + tension[node] * xy[parent, 0]) / total
            xy[node, 1] = (pull_y[node] + tension[node] * xy[parent, 1]) / total


def wind(graph: VesselGraph, tortuosity: float, bend_length: float, key: int) -> None:
    """Swing each vessel from side to side, in bends whose length follows its calibre."""
    _wind(graph, tortuosity, bend_length, key, _Swings(*np.zeros((len(_Swings._fields), len(graph.xy)))))


@inline
def _bend_length(key: int, vessel: float, radius: float) -> float:
    own = exp(VESSEL_BEND_SPREAD * jitter(key + WindingNoise.BEND_LENGTH, int(vessel)))
    return (SHORTEST_BEND_MM + BEND_PER_RADIUS * radius) * own


@inline
def _swing(key: int, vessel: float, phase: float, bend: float, tortuosity: float) -> float:
    """How far a vessel lies to one side of its course."""
    wave = noise(key + WindingNoise.BENDS, phase, vessel)
    kinks = noise(key + WindingNoise.KINKS, KINKS_PER_BEND * phase, vessel)
    stretch = noise(key + WindingNoise.STRETCHES, STRETCHES_PER_BEND * phase, vessel)
    temper = exp(VESSEL_SWING_SPREAD * jitter(key, int(vessel)) + STRETCH_SWING_SPREAD * stretch)
    reach = (LEAST_SWING_MM + SWING_PER_BEND * bend) * tortuosity * temper
    return (wave + KINK_SWING * kinks) * (reach * smoothstep(ONSET_PER_BEND * phase))


@kernel
def _wind(graph: VesselGraph, tortuosity: float, bend_length: float, key: int, swings: _Swings) -> None:
    shift_x, shift_y, carried_x, carried_y, across_x, across_y, phase, vessel = swings
    xy = graph.xy
    for node in range(len(xy)):
        parent = graph.parent[node]
        if parent < 0:
            continue
        bend = bend_length * _bend_length(key, vessel[parent], graph.radius[node])
        along_x, along_y = unit(xy[node, 0] - xy[parent, 0], xy[node, 1] - xy[parent, 1])
        if parent == node - 1:
            phase[node], vessel[node] = phase[parent] + STEP_MM / bend, vessel[parent]
            carried_x[node] = CARRIED_PER_STEP * carried_x[parent]
            carried_y[node] = CARRIED_PER_STEP * carried_y[parent]
            across_x[node], across_y[node] = unit(across_x[parent] - along_y, across_y[parent] + along_x)
        else:  # a new branch starts from where its parent has swung to
            phase[node], vessel[node] = STEP_MM / bend, node
            carried_x[node], carried_y[node] = shift_x[parent], shift_y[parent]
            across_x[node], across_y[node] = -along_y, along_x
        swing = _swing(key, vessel[node], phase[node], bend, tortuosity)
        swing *= VEIN_SWING if graph.kind[node] == VEIN else 1.0
        shift_x[node] = carried_x[node] + swing * across_x[node]
        shift_y[node] = carried_y[node] + swing * across_y[node]
    for node in range(len(xy)):
        x, y = xy[node, 0] + shift_x[node], xy[node, 1] + shift_y[node]
        clear_of_fovea = max(1.0, NEAREST_TO_FOVEA_MM / (length(x, y) + TINY))
        xy[node, 0], xy[node, 1] = x * clear_of_fovea, y * clear_of_fovea
