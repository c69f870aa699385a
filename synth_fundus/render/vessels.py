"""The light that vessels absorb and reflect, in log intensity."""

import numpy as np

from ..compiled import inline, kernel
from ..numerics import Real, bump, clamp01, f32, length, lerp, smoothstep
from ..scene import ARTERY, Disc, Tissue, VesselGraph
from ..streams import noise
from .strokes import KIND, RADIUS, STRENGTH, X, Y, nearest_on_line, stroke_box, stroke_line
from .view import View, to_pixel

# Absorbance in green rises with calibre, then saturates: light scattered back from the blood takes over.
# Set so that centreline contrast by calibre matches DRIVE's training images.
SATURATED_ABSORBANCE = 0.74
HALF_SATURATION_RADIUS_MM = 0.045
ARTERY_RED = 0.6  # oxygenated blood absorbs less red
REFLEX_RADIUS_MM = (0.018, 0.05)  # the reflex appears over this range of calibres
ARTERY_REFLEX, VEIN_REFLEX = 0.5, 0.22  # share of the absorbance that it takes back
REFLEX_WIDTH = 0.3  # of the vessel's
REFLEX = KIND + 1  # one more column in the node table


def project_vessels(
    graph: VesselGraph, tissue: Tissue, disc: Disc, view: View
) -> tuple[np.ndarray, np.ndarray]:
    """The node table in pixels, and which nodes may touch the frame."""
    nodes, in_frame = np.empty((len(graph.parent), REFLEX + 1), f32), np.empty(len(graph.parent), np.bool_)
    _project(graph, tissue, disc, view, nodes, in_frame)
    return nodes, in_frame


@kernel
def _project(
    graph: VesselGraph, tissue: Tissue, disc: Disc, view: View, nodes: np.ndarray, in_frame: np.ndarray
) -> None:
    margin = 0.5 / view.mm_per_px + 2
    for node in range(len(nodes)):
        x, y, radius, kind = graph.xy[node, 0], graph.xy[node, 1], graph.radius[node], graph.kind[node]
        column, row = to_pixel(view, x, y)
        in_frame[node] = (
            -margin < column < view.width + margin
            and -margin < row < view.height + margin
            and length(column - view.centre_x, row - view.centre_y) < 1.06 * view.radius + margin
        )
        absorbance = (
            tissue.vessel_contrast * SATURATED_ABSORBANCE * radius / (radius + HALF_SATURATION_RADIUS_MM)
        )
        absorbance *= tissue.artery_contrast if kind == ARTERY else 1.0
        # Vessels dip in and out of the nerve-fibre layer, the small ones most.
        absorbance *= 1 + (0.12 + 0.3 * bump(radius / 0.025)) * noise(tissue.key + kind, 2.2 * x, 2.2 * y)
        # On the disc, more of the light has passed through them twice.
        absorbance *= 1 + 0.55 * bump(length(x - disc.x, y) / disc.half_width)
        root = graph.xy[kind - 1]  # the stems rise from the depth of the cup
        absorbance *= 1 - 0.6 * bump(length(x - root[0], y - root[1]) / 0.14)
        reflex = tissue.central_reflex * (ARTERY_REFLEX if kind == ARTERY else VEIN_REFLEX)
        reflex *= smoothstep((radius - REFLEX_RADIUS_MM[0]) / (REFLEX_RADIUS_MM[1] - REFLEX_RADIUS_MM[0]))
        reflex *= 1 + 0.6 * noise(tissue.key + 2 + kind, 3 * x, 3 * y)
        nodes[node, X], nodes[node, Y], nodes[node, RADIUS] = column, row, radius / view.mm_per_px
        nodes[node, STRENGTH], nodes[node, KIND], nodes[node, REFLEX] = absorbance, kind, reflex * absorbance


@inline
def _profile(distance: Real, radius: Real) -> Real:
    """The chord through a cylinder, as a pixel-wide window at `distance` sees it; right below one pixel too."""
    half = f32(0.5)
    overlap = clamp01(min(distance + half, radius) - max(distance - half, -radius))
    across = distance / (radius + f32(0.7))
    return overlap * np.sqrt(max(f32(1) - across * across, f32(0)))


@kernel
def paint_vessels(strokes: np.ndarray, red_share: float, planes: np.ndarray) -> None:
    """Fill planes with absorbance in red, absorbance in green, and the central reflex.

    Each keeps its maximum, so the strokes of a vessel merge without seams.
    """
    red, green, shine = planes[0], planes[1], planes[2]
    for number in range(len(strokes)):
        stroke = strokes[number]
        top, bottom, left, right = stroke_box(stroke, 0.5, green.shape[0], green.shape[1])
        line = stroke_line(stroke)
        radii = stroke[0, RADIUS], stroke[1, RADIUS]
        strengths = stroke[0, STRENGTH], stroke[1, STRENGTH]
        reflexes = stroke[0, REFLEX], stroke[1, REFLEX]
        redness = f32(red_share * (ARTERY_RED if stroke[0, KIND] == ARTERY else 1.0))
        for row in range(top, bottom):
            for column in range(left, right):
                t, squared = nearest_on_line(line, column, row)
                distance, radius = np.sqrt(squared), lerp(radii[0], radii[1], t)
                at = np.uint64(row), np.uint64(column)
                absorbed = lerp(strengths[0], strengths[1], t) * _profile(distance, radius)
                green[at] = max(green[at], absorbed)
                red[at] = max(red[at], redness * absorbed)
                streak = f32(REFLEX_WIDTH) * radius
                blurred = streak + f32(0.25)
                reflected = lerp(reflexes[0], reflexes[1], t) * bump(distance / blurred) * streak / blurred
                shine[at] = max(shine[at], reflected)
