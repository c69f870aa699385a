"""The vessel rasteriser, anti-aliased down to widths far below a pixel."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import gather, indices_from, load, scatter, store
from ..kernels.lanes import LANES, count_from, keep_loops_small, where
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
from .view import View, px_per_mm, to_pixel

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
    for first in range(0, len(nodes), LANES):
        node = indices_from(first, len(nodes))
        x, y, parent = gather(graph.xy, (node, 0)), gather(graph.xy, (node, 1)), gather(graph.parent, node)
        column, row = to_pixel(view, x, y)
        scatter(nodes, (node, X), column)
        scatter(nodes, (node, Y), row)
        scatter(nodes, (node, RADIUS), gather(graph.radius, node) * px_per_mm(view, column, row))
        scatter(nodes, (node, KIND), gather(graph.kind, node))
        above = where(parent >= 0, parent, node)
        segment = length(x - gather(graph.xy, (above, 0)), y - gather(graph.xy, (above, 1)))
        beyond_frame = max(max(-column, column - view.width), max(-row, row - view.height))
        beyond_aperture = (
            length(column - view.centre_x, row - view.centre_y) - APERTURE_WITH_TAB * view.radius
        )
        margin = (MARGIN_MM + segment) * (1 / view.mm_per_px) + MARGIN_PX
        scatter(in_frame, node, max(beyond_frame, beyond_aperture) < margin)
    for child in range(len(nodes)):  # a segment needs what is known of both its ends
        if in_frame[child] and graph.parent[child] >= 0:
            in_frame[graph.parent[child]] = True


@inline
def _profile(distance: Real, radius: Real, roundness: Real, half: Real) -> Real:
    """The share of a window that the vessel covers, times the chord through it as far as it is round."""
    overlap = clamp01((min(distance + half, radius) - max(distance - half, -radius)) * (f32(0.5) / half))
    across = roundness * distance / (radius + (half + CHORD_MARGIN_PX))
    return overlap * np.sqrt(max(f32(1) - across * across, f32(0)))


@inline
def _half_window(scatter_px: float, radius: Real) -> Real:
    """How far round itself a pixel sees. Wide vessels lie on top of the retina; fine ones lie within it."""
    spread = scatter_px * scatter_px / (scatter_px + radius / SCATTER_HALVED_AT + TINY)
    return f32(length(PIXEL_HALF_WIDTH, spread))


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
    roundness, reflex_width = f32(section.roundness), f32(section.reflex_width)
    line, radii, shines = stroke_line(stroke), _ends(stroke, RADIUS), _ends(stroke, REFLEX)
    in_red, in_green = _ends(stroke, RED_ABSORBANCE), _ends(stroke, GREEN_ABSORBANCE)
    half_window = _half_window(section.scatter_px, radii[1]) + stroke[1, VEILING]
    top, bottom, left, right = stroke_box(stroke, half_window, reflex)
    for column in range(left, right, LANES):
        for row in range(top, bottom):
            at, (t, squared) = (row, column), nearest_on_line(line, count_from(column), row)
            distance, radius, own_green = np.sqrt(squared), _along(radii, t), _along(in_green, t)
            depth = _profile(distance, radius, roundness, half_window)
            green = max(load(green_absorbance, at), depth * own_green)
            store(red_absorbance, at, max(load(red_absorbance, at), depth * _along(in_red, t)))
            store(green_absorbance, at, green)
            if shines[0] > 0:
                shine = _reflex_profile(distance, radius, reflex_width) * _along(shines, t)
                uncovered = min(own_green / (green + f32(TINY)), f32(1))  # by a darker one
                store(reflex, at, max(load(reflex, at), shine * uncovered * uncovered * uncovered))


@inline
def _clear_beneath(stroke: np.ndarray, planes: np.ndarray) -> None:
    """An artery and its wall hide the vein that passes under them. A ceiling leaves no seams, either."""
    line, radius, on_top = stroke_line(stroke), stroke[1, RADIUS], stroke[1, ON_TOP]
    edge = f32(2 * PIXEL_HALF_WIDTH) + WALL_SOFTNESS * radius
    top, bottom, left, right = stroke_box(stroke, edge, planes[0])
    red, green, shine = stroke[1, RED_ABSORBANCE], stroke[1, GREEN_ABSORBANCE], stroke[1, REFLEX]
    red_absorbance, green_absorbance, reflex = vessel_planes(planes)
    for column in range(left, right, LANES):
        for row in range(top, bottom):
            at, distance = (row, column), np.sqrt(nearest_on_line(line, count_from(column), row)[1])
            hidden = on_top * clamp01((radius - distance) / edge + f32(0.5))
            ceiling = f32(1) / (hidden + f32(TINY))  # against the artery's own values
            store(red_absorbance, at, min(load(red_absorbance, at), ceiling * red))
            store(green_absorbance, at, min(load(green_absorbance, at), ceiling * green))
            store(reflex, at, min(load(reflex, at), (ceiling - f32(1)) * (shine + green)))


@kernel
def _paint_strokes(strokes: np.ndarray, section: Section, planes: np.ndarray) -> None:
    keep_loops_small()
    for kind in (VEIN, ARTERY):
        for number in range(len(strokes) if kind == ARTERY else 0):
            if strokes[number, 1, ON_TOP] > 0:
                _clear_beneath(strokes[number], planes)
        for number in range(len(strokes)):
            if strokes[number, 1, KIND] == kind:
                _paint_stroke(strokes[number], section, planes)
