"""The vessel rasteriser, anti-aliased down to widths far below a pixel."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, bump, clamp01, f32, length, lerp
from ..scene import VesselGraph
from .strokes import (
    COLUMNS,
    FIRST_INK,
    KIND,
    RADIUS,
    SECOND_INK,
    STREAK,
    X,
    Y,
    nearest_on_line,
    stroke_box,
    stroke_line,
)
from .view import View, in_whole_vectors, to_pixel


class Section(NamedTuple):
    """What lies across a vessel."""

    roundness: float  # 1 is a clear cylinder, 0 an opaque band
    streak_width: float  # against that of the vessel
    scatter_px: float  # how far the tissue over it spreads the edge of a fine vessel


def project_vessels(graph: VesselGraph, view: View) -> tuple[np.ndarray, np.ndarray]:
    """The node table in pixels, still without ink, and which nodes may touch the picture."""
    nodes, in_frame = (
        np.zeros((len(graph.parent), len(COLUMNS)), f32),
        np.empty(len(graph.parent), np.bool_),
    )
    _project(graph, view, nodes, in_frame)
    return nodes, in_frame


@kernel
def _project(graph: VesselGraph, view: View, nodes: np.ndarray, in_frame: np.ndarray) -> None:
    margin = 0.5 / view.mm_per_px + 2
    for node in range(len(nodes)):
        column, row = to_pixel(view, graph.xy[node, 0], graph.xy[node, 1])
        nodes[node, X], nodes[node, Y] = column, row
        nodes[node, RADIUS], nodes[node, KIND] = (graph.radius[node] / view.mm_per_px, graph.kind[node])
        in_frame[node] = (
            -margin < column < view.width + margin
            and -margin < row < view.height + margin
            and length(column - view.centre_x, row - view.centre_y) < 1.06 * view.radius + margin
        )


@inline
def _profile(distance: Real, radius: Real, roundness: Real, half: Real) -> Real:
    """The share of a window that the vessel covers, times the chord through it as far as it is round."""
    overlap = clamp01((min(distance + half, radius) - max(distance - half, -radius)) * (f32(0.5) / half))
    across = roundness * distance / (radius + (half + f32(0.2)))
    return overlap * np.sqrt(max(f32(1) - across * across, f32(0)))


@kernel
def paint_vessels(strokes: np.ndarray, section: Section, planes: np.ndarray) -> None:
    """Paint the two inks and the streak. Each plane keeps its maximum, so strokes leave no seams."""
    first, second, streaks = planes[0], planes[1], planes[2]
    roundness, streak_width = f32(section.roundness), f32(section.streak_width)
    for number in range(len(strokes)):
        stroke = strokes[number]
        # Wide vessels lie on top of the retina; fine ones lie within it.
        scatter = (
            section.scatter_px * section.scatter_px / (section.scatter_px + 0.5 * stroke[1, RADIUS] + 1e-9)
        )
        half_window: Real = f32(length(0.5, scatter))
        top, bottom, left, right = stroke_box(stroke, half_window, first.shape[0], first.shape[1])
        line = stroke_line(stroke)
        radii, shines = ((stroke[0, RADIUS], stroke[1, RADIUS]), (stroke[0, STREAK], stroke[1, STREAK]))
        firsts = stroke[0, FIRST_INK], stroke[1, FIRST_INK]
        seconds = stroke[0, SECOND_INK], stroke[1, SECOND_INK]
        left, right = in_whole_vectors(left, right, first.shape[1])
        for row in range(top, bottom):
            first_row, second_row = first[row, left:right], second[row, left:right]
            for column in range(len(first_row)):
                t, squared = nearest_on_line(line, left + column, row)
                depth = _profile(np.sqrt(squared), lerp(radii[0], radii[1], t), roundness, half_window)
                first_row[column] = max(first_row[column], depth * lerp(firsts[0], firsts[1], t))
                second_row[column] = max(second_row[column], depth * lerp(seconds[0], seconds[1], t))
        for row in range(top, bottom if shines[0] > 0 else top):
            streak_row = streaks[row, left:right]
            for column in range(len(streak_row)):
                t, squared = nearest_on_line(line, left + column, row)
                radius = lerp(radii[0], radii[1], t)
                blurred = streak_width * radius + f32(0.25)
                streak = bump(np.sqrt(squared) / blurred) * streak_width * radius / blurred
                streak_row[column] = max(streak_row[column], streak * lerp(shines[0], shines[1], t))
