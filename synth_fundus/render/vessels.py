"""The vessel rasteriser, anti-aliased down to widths far below a pixel."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import TINY, Real, bump, clamp01, f32, length, lerp
from ..scene.graph import ARTERY, VEIN, VesselGraph
from .planes import vessel_planes
from .strokes import (
    COLUMNS,
    GREEN_ABSORBANCE,
    KIND,
    ON_TOP,
    RADIUS,
    RED_ABSORBANCE,
    REFLEX,
    VEILING,
    X,
    Y,
    cut_strokes,
    nearest_on_line,
    stroke_box,
    stroke_line,
)
from .view import View, in_whole_vectors, px_per_mm, to_pixel

# A segment this far outside the frame, or outside the aperture with its tab, may still touch the picture.
MARGIN_MM, MARGIN_PX, APERTURE_WITH_TAB = 0.4, 2, 1.06
PIXEL_HALF_WIDTH = 0.5
# Fitted to the tuning images.
CHORD_MARGIN_PX = f32(0.2)  # the chord reaches zero this far beyond the last pixel that a vessel touches
REFLEX_BLUR_PX = f32(0.25)
WALL_SOFTNESS = f32(0.7)  # the edge over which an artery's wall hides a vein, in its radii
SCATTER_HALVED_AT = 3.0  # a vessel whose radius is so many times the scatter gets half of it


class ProjectedVessels(NamedTuple):
    """The vessel graph in the frame."""

    nodes: np.ndarray  # float32 [node, column], with the columns of `strokes.py`; lengths in pixels
    parent: np.ndarray
    in_frame: np.ndarray  # which nodes may touch the picture


class Section(NamedTuple):
    """What lies across a vessel."""

    roundness: float  # 1 is a clear cylinder, 0 an opaque band
    reflex_width: float  # against that of the vessel
    scatter_px: float  # how far the tissue over it spreads the edge of a fine vessel


def project_vessels(graph: VesselGraph, view: View) -> ProjectedVessels:
    """Of the node table, this fills in only place, radius and kind."""
    nodes, in_frame = np.zeros((len(graph.parent), len(COLUMNS)), f32), np.empty(len(graph.parent), np.bool_)
    _project(graph, view, nodes, in_frame)
    return ProjectedVessels(nodes, graph.parent, in_frame)


@kernel
def _project(graph: VesselGraph, view: View, nodes: np.ndarray, in_frame: np.ndarray) -> None:
    for node in range(len(nodes)):
        column, row = to_pixel(view, graph.xy[node, 0], graph.xy[node, 1])
        nodes[node, X], nodes[node, Y] = column, row
        nodes[node, RADIUS], nodes[node, KIND] = (
            graph.radius[node] * px_per_mm(view, column, row),
            graph.kind[node],
        )
        above = graph.parent[node] if graph.parent[node] >= 0 else node
        segment = length(graph.xy[node, 0] - graph.xy[above, 0], graph.xy[node, 1] - graph.xy[above, 1])
        margin = (MARGIN_MM + segment) / view.mm_per_px + MARGIN_PX
        near = (
            -margin < column < view.width + margin
            and -margin < row < view.height + margin
            and length(column - view.centre_x, row - view.centre_y) < APERTURE_WITH_TAB * view.radius + margin
        )
        in_frame[node] = near
        in_frame[above] |= near  # the segment needs what is known of both its ends


@inline
def _profile(distance: Real, radius: Real, roundness: Real, half: Real) -> Real:
    """The share of a window that the vessel covers, times the chord through it as far as it is round."""
    overlap = clamp01((min(distance + half, radius) - max(distance - half, -radius)) * (f32(0.5) / half))
    across = roundness * distance / (radius + (half + CHORD_MARGIN_PX))
    return overlap * np.sqrt(max(f32(1) - across * across, f32(0)))


@inline
def _half_window(scatter_px: float, radius: Real) -> Real:
    """How far round itself a pixel sees. Wide vessels lie on top of the retina; fine ones lie within it."""
    scatter = scatter_px * scatter_px / (scatter_px + radius / SCATTER_HALVED_AT + TINY)
    return f32(length(PIXEL_HALF_WIDTH, scatter))


@inline
def _reflex_profile(distance: Real, radius: Real, width: Real) -> Real:
    """A bell along the middle, which blurring makes wider and fainter."""
    blurred = width * radius + REFLEX_BLUR_PX
    return bump(distance / blurred) * width * radius / blurred


def paint_vessels(vessels: ProjectedVessels, section: Section, planes: np.ndarray) -> None:
    """Paint the `vessel_planes`, which must be zero. Each keeps its maximum, so strokes leave no seams."""
    _paint_strokes(cut_strokes(vessels.nodes, vessels.parent, vessels.in_frame), section, planes)


@inline
def _ends(stroke: np.ndarray, column: int) -> tuple[Real, Real]:
    return stroke[0, column], stroke[1, column]


@inline
def _along(ends: tuple[Real, Real], t: Real) -> Real:
    return lerp(ends[0], ends[1], t)


@inline
def _paint_stroke(stroke: np.ndarray, section: Section, planes: np.ndarray) -> None:
    red_absorbance, green_absorbance, reflex = vessel_planes(planes)
    height, width = reflex.shape
    roundness, reflex_width = f32(section.roundness), f32(section.reflex_width)
    line, radii, shines = stroke_line(stroke), _ends(stroke, RADIUS), _ends(stroke, REFLEX)
    in_red, in_green = _ends(stroke, RED_ABSORBANCE), _ends(stroke, GREEN_ABSORBANCE)
    half_window = _half_window(section.scatter_px, radii[1]) + stroke[1, VEILING]
    top, bottom, left, right = stroke_box(stroke, half_window, height, width)
    left, right = in_whole_vectors(left, right, width)
    for row in range(top, bottom):
        red_row, green_row = red_absorbance[row, left:right], green_absorbance[row, left:right]
        for column in range(len(red_row)):
            t, squared = nearest_on_line(line, left + column, row)
            depth = _profile(np.sqrt(squared), _along(radii, t), roundness, half_window)
            red_row[column] = max(red_row[column], depth * _along(in_red, t))
            green_row[column] = max(green_row[column], depth * _along(in_green, t))
    for row in range(top, bottom if shines[0] > 0 else top):
        reflex_row, green_row = reflex[row, left:right], green_absorbance[row, left:right]
        for column in range(len(reflex_row)):
            t, squared = nearest_on_line(line, left + column, row)
            shine = _reflex_profile(np.sqrt(squared), _along(radii, t), reflex_width) * _along(shines, t)
            uncovered = min(_along(in_green, t) / (green_row[column] + f32(TINY)), f32(1))  # by a darker one
            reflex_row[column] = max(reflex_row[column], shine * uncovered * uncovered * uncovered)


@inline
def _clear_beneath(stroke: np.ndarray, planes: np.ndarray) -> None:
    """An artery and its wall hide the vein that passes under them. A ceiling leaves no seams, either."""
    height, width = planes.shape[1:]
    line, radius, on_top = stroke_line(stroke), stroke[1, RADIUS], stroke[1, ON_TOP]
    edge = f32(2 * PIXEL_HALF_WIDTH) + WALL_SOFTNESS * radius
    top, bottom, left, right = stroke_box(stroke, edge, height, width)
    left, right = in_whole_vectors(left, right, width)
    red, green, shine = stroke[1, RED_ABSORBANCE], stroke[1, GREEN_ABSORBANCE], stroke[1, REFLEX]
    red_absorbance, green_absorbance, reflex = vessel_planes(planes)
    for row in range(top, bottom):
        red_row, green_row = red_absorbance[row, left:right], green_absorbance[row, left:right]
        reflex_row = reflex[row, left:right]
        for column in range(len(red_row)):
            distance = np.sqrt(nearest_on_line(line, left + column, row)[1])
            hidden = on_top * clamp01((radius - distance) / edge + f32(0.5))
            ceiling = f32(1) / (hidden + f32(TINY))  # against the artery's own values
            red_row[column] = min(red_row[column], ceiling * red)
            green_row[column] = min(green_row[column], ceiling * green)
            reflex_row[column] = min(reflex_row[column], (ceiling - f32(1)) * (shine + green))


@kernel
def _paint_strokes(strokes: np.ndarray, section: Section, planes: np.ndarray) -> None:
    for kind in (VEIN, ARTERY):
        for number in range(len(strokes) if kind == ARTERY else 0):
            if strokes[number, 1, ON_TOP] > 0:
                _clear_beneath(strokes[number], planes)
        for number in range(len(strokes)):
            if strokes[number, 1, KIND] == kind:
                _paint_stroke(strokes[number], section, planes)
