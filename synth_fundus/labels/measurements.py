"""The true calibres, tortuosity and fractal dimension of an eye's vessels, measured along the retina.

They come from the graph, so every photograph of one eye has the same.
"""

import math

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import UM_PER_MM, length, log
from ..scene.eye import Eye
from ..scene.graph import ARTERY, VEIN, VesselGraph
from ..scene.sphere import distance, distances

# Knudtson et al. 2003: the six widest of each kind, from half a disc diameter to one beyond the disc's edge.
ZONE_DISC_RADII, WIDEST = (2, 3), 6
BRANCHING = {ARTERY: 0.88, VEIN: 0.95}
MEASURED_RADIUS_MM = 0.02  # graders pass over vessels under 40 µm
POLE_RADIUS_MM = 6.5  # round the point halfway from the fovea to the disc: a field of 45°
FRACTAL_RADIUS_MM = 0.01  # thinner vessels show in no ordinary photograph
SMALLEST_BOX_MM, BOX_SIZES, BOXES_ACROSS = 0.125, 5, 128  # each size is twice the last
PROBES_PER_BOX = 4


def measurements(eye: Eye) -> dict[str, float | None]:
    graph, curvature, (x, y) = eye.vessels, eye.curvature, eye.vessels.xy.T
    disc_radius = (eye.disc.half_width + eye.disc.half_height) / 2
    from_disc = distances(curvature, x, y, eye.disc.x, 0.0) / disc_radius
    in_pole = distances(curvature, x, y, eye.disc.x / 2, 0.0) <= POLE_RADIUS_MM
    widths, heirs = np.zeros(len(x)), np.full((2, len(x)), -1, np.int32)
    _measure_trunks(graph, curvature, from_disc, heirs, np.zeros(len(x), np.bool_), widths)
    crae, crve = (
        central_equivalent(widths[(widths > 0) & (graph.kind == kind)].tolist(), BRANCHING[kind])
        for kind in (ARTERY, VEIN)
    )
    wide = in_pole & (graph.radius >= MEASURED_RADIUS_MM)
    arcs, chords = _arcs_and_chords(graph, curvature, wide, np.zeros((2, len(x)), np.int32))
    return {
        "crae_um": crae,
        "crve_um": crve,
        "avr": crae / crve if crae and crve else None,
        "tortuosity": arcs / chords if chords else None,
        "fractal_dimension": _box_dimension(
            graph, in_pole & (graph.radius >= FRACTAL_RADIUS_MM), eye.disc.x / 2
        ),
    }


def central_equivalent(widths: list[float], branching: float) -> float | None:
    """The widest is joined with the narrowest, round after round. An odd one in the middle waits."""
    widths = sorted(widths)[-WIDEST:]
    while len(widths) > 1:
        pairs = len(widths) // 2
        joined = [
            branching * math.sqrt(a * a + b * b) for a, b in zip(widths[:pairs], widths[::-1], strict=False)
        ]
        widths = sorted(joined + widths[pairs:-pairs])
    return widths[0] if widths else None


@inline
def _apart(graph: VesselGraph, curvature: float, a: int, b: int) -> float:
    return distance(curvature, graph.xy[a, 0], graph.xy[a, 1], graph.xy[b, 0], graph.xy[b, 1])


@kernel
def _measure_trunks(
    graph: VesselGraph,
    curvature: float,
    from_disc: np.ndarray,
    heirs: np.ndarray,
    entered: np.ndarray,
    widths: np.ndarray,
) -> None:
    """At each node where a vessel first enters the zone: its mean width in µm, up to its first real fork."""
    widest, second = heirs[0], heirs[1]
    for node in range(len(widths)):
        parent = graph.parent[node]
        if parent >= 0:
            if widest[parent] < 0 or graph.radius[node] > graph.radius[widest[parent]]:
                widest[parent], second[parent] = node, widest[parent]
            elif second[parent] < 0 or graph.radius[node] > graph.radius[second[parent]]:
                second[parent] = node
    inner, outer = ZONE_DISC_RADII
    for first in range(len(widths)):
        parent = graph.parent[first]
        if parent < 0:
            continue
        entered[first] = entered[parent] or from_disc[parent] < inner <= from_disc[first]
        if entered[parent] or not entered[first]:  # one that winds out and in again counts once
            continue
        node, run, area = first, 0.0, 0.0
        while node >= 0 and (node == first or inner <= from_disc[node] <= outer):
            step = _apart(graph, curvature, node, graph.parent[node])
            run, area = run + step, area + step * 2 * graph.radius[node]
            forks = second[node] >= 0 and graph.radius[second[node]] >= MEASURED_RADIUS_MM
            node = -1 if forks else widest[node]
        widths[first] = UM_PER_MM * area / run


@kernel
def _arcs_and_chords(
    graph: VesselGraph, curvature: float, kept: np.ndarray, work: np.ndarray
) -> tuple[float, float]:
    """Summed over the runs of kept nodes from fork to fork."""
    children, start = work[0], work[1]
    for node in range(len(kept)):
        if kept[node] and graph.parent[node] >= 0:
            children[graph.parent[node]] += 1
    arcs = chords = 0.0
    for node in range(len(kept)):
        parent, start[node] = graph.parent[node], node
        if kept[node] and parent >= 0 and kept[parent]:
            start[node] = start[parent] if children[parent] == 1 else parent
            arcs += _apart(graph, curvature, node, parent)
            if children[node] != 1:
                chords += _apart(graph, curvature, node, start[node])
    return arcs, chords


def _box_dimension(graph: VesselGraph, kept: np.ndarray, centre_x: float) -> float | None:
    """The slope of the logarithm of the boxes that the centrelines touch, against that of their fineness."""
    boxes = np.zeros((BOXES_ACROSS, BOXES_ACROSS), np.bool_)
    _mark_boxes(graph, kept, centre_x, boxes)
    counts = []
    for _ in range(BOX_SIZES):
        counts.append(np.count_nonzero(boxes))
        boxes = boxes[::2, ::2] | boxes[1::2, ::2] | boxes[::2, 1::2] | boxes[1::2, 1::2]
    return _halving_slope(np.array(counts, float)) if counts[0] else None


@kernel
def _mark_boxes(graph: VesselGraph, kept: np.ndarray, centre_x: float, boxes: np.ndarray) -> None:
    for node in range(len(kept)):
        parent = graph.parent[node]
        if kept[node] and parent >= 0 and kept[parent]:
            x, y = (graph.xy[node, 0] - centre_x) / SMALLEST_BOX_MM, graph.xy[node, 1] / SMALLEST_BOX_MM
            run_x = (graph.xy[parent, 0] - graph.xy[node, 0]) / SMALLEST_BOX_MM
            run_y = (graph.xy[parent, 1] - graph.xy[node, 1]) / SMALLEST_BOX_MM
            probes = 1 + int(PROBES_PER_BOX * length(run_x, run_y))
            for probe in range(probes):
                row, column = (
                    y + run_y * probe / probes + BOXES_ACROSS / 2,
                    x + run_x * probe / probes + BOXES_ACROSS / 2,
                )
                boxes[min(max(int(row), 0), BOXES_ACROSS - 1), min(max(int(column), 0), BOXES_ACROSS - 1)] = (
                    True
                )


@kernel
def _halving_slope(counts: np.ndarray) -> float:
    """By least squares."""
    covariance = variance = 0.0
    for size in range(len(counts)):
        fineness = (len(counts) - 1) / 2 - size
        covariance, variance = covariance + fineness * log(counts[size]), variance + fineness * fineness
    return covariance / variance / log(2.0)
