"""The choroid: ribbons of blood that fan out from the back of the eye, with islands of pigment between.

Constants are fitted to the tuning images. A length that names no unit is in `choroid_width`s.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import load, store
from ..kernels.lanes import LANES, count_from, keep_loops_small
from ..kernels.numerics import f32, length, smoothstep, unit
from ..kernels.streams import jitter, noise, subkey
from ..scene.graph import FARTHEST_MM
from ..scene.keys import RibbonDraw, TissueNoise
from ..scene.tissue import Tissue
from .strokes import line_between, nearest_on_line
from .view import View, field_on_map, is_far_out, px_per_map_mm, span, to_pixel

FAN_X_MM = 2.6  # the ciliary arteries enter between disc and fovea
SPACING = 3.0  # between the ribbons' middles
STEPS, STEP, RISING_PER_STEP = 6, 2.0, 0.55  # a ribbon rises from the depth, and sinks again
CELLS_PER_ROW = 1000  # more than the retina has, so that each cell has a key of its own
# Neighbours lean the same way. Near the centre of the fan they are thinner, shorter and more at random.
LEAN, LEANS_PER_MM = 1.3, 0.3
DISORDER_MM, CENTRAL_LEAN, CENTRAL_TURN, CENTRAL_SHRINKING = 2.6, 2.5, 0.6, 0.3
TURN, TURN_KEPT = 0.3, 0.2
RADIUS, RADIUS_PLAY, RADIUS_SKEW = 0.42, 0.2, 0.12
DEPTH, DEPTH_OF_WIDE, DEPTH_PLAY = 0.78, 0.1, 0.14
SHARPEST_EDGE_PX, SHARPEST_EDGE, SOFTENED_EDGE = 1.5, 0.55, 1.1  # the last is added by full softness


@inline
def _piece(
    view: View,
    plane: np.ndarray,
    start: tuple[float, float],
    end: tuple[float, float],
    radius: float,
    edge: float,
    depths: tuple[float, float],
) -> None:
    reach = radius + 0.5 * edge
    top, bottom = span(min(start[1], end[1]) - reach, max(start[1], end[1]) + reach, view.height)
    left, right = span(min(start[0], end[0]) - reach, max(start[0], end[0]) + reach, view.width)
    line, steepness = line_between(f32(start[0]), f32(start[1]), f32(end[0]), f32(end[1])), f32(1 / edge)
    depth, deepening = f32(depths[0]), f32(depths[1] - depths[0])
    for row in range(top, bottom if right > left else top):
        for column in range(left, right, LANES):
            t, squared = nearest_on_line(line, count_from(column), row)
            cover = smoothstep((f32(reach) - np.sqrt(squared)) * steepness)
            store(plane, (row, column), max(load(plane, (row, column)), (depth + deepening * t) * cover))


@inline
def _risen(step: int) -> float:
    return min(1.0, RISING_PER_STEP * (min(step, STEPS - step) + 0.5))


@inline
def _ribbon(tissue: Tissue, view: View, key: int, x: float, y: float, plane: np.ndarray) -> None:
    """The one whose middle is at this place."""
    central = 1 / (1 + ((x - FAN_X_MM) * (x - FAN_X_MM) + y * y) / (DISORDER_MM * DISORDER_MM))
    width_mm = tissue.choroid_width * (1 - CENTRAL_SHRINKING * central)
    width_px, step_mm = width_mm * px_per_map_mm(view, x, y), STEP * width_mm
    edge = length(SHARPEST_EDGE_PX, (SHARPEST_EDGE + SOFTENED_EDGE * tissue.choroid_softness) * width_px)
    outward_x, outward_y = unit(x - FAN_X_MM, y)
    lean = LEAN * noise(tissue.key + TissueNoise.CHOROID, LEANS_PER_MM * x, LEANS_PER_MM * y)
    lean += CENTRAL_LEAN * central * jitter(key, RibbonDraw.LEAN.value)
    heading_x, heading_y = unit(outward_x - lean * outward_y, outward_y + lean * outward_x)
    x, y = x - heading_x * 0.5 * STEPS * step_mm, y - heading_y * 0.5 * STEPS * step_mm
    size = jitter(key, RibbonDraw.SIZE.value)
    radius = width_px * (RADIUS + RADIUS_PLAY * size + RADIUS_SKEW * size * size)
    depth, turn = DEPTH + DEPTH_OF_WIDE * size + DEPTH_PLAY * jitter(key, RibbonDraw.DEPTH.value), 0.0
    end = to_pixel(view, x, y)
    for step in range(STEPS):
        turn = TURN_KEPT * turn + (TURN + CENTRAL_TURN * central) * jitter(key, step)
        heading_x, heading_y = unit(heading_x - turn * heading_y, heading_y + turn * heading_x)
        x, y = x + heading_x * step_mm, y + heading_y * step_mm
        start, end = end, to_pixel(view, x, y)
        _piece(view, plane, start, end, radius, edge, (depth * _risen(step), depth * _risen(step + 1)))


@kernel
def paint_choroid(tissue: Tissue, view: View, plane: np.ndarray) -> None:
    """The blood in front of the sclera, from 0 to 1."""
    keep_loops_small()
    spacing = SPACING * tissue.choroid_width
    middle_x, middle_y, reach = field_on_map(view)
    reach += 0.5 * STEPS * STEP * tissue.choroid_width
    top, bottom = max(middle_y - reach, -FARTHEST_MM), min(middle_y + reach, FARTHEST_MM)
    left, right = max(middle_x - reach, -FARTHEST_MM), min(middle_x + reach, FARTHEST_MM)
    for cell_y in range(int(top / spacing), int(bottom / spacing) + 1):
        for cell_x in range(int(left / spacing), int(right / spacing) + 1):
            key = subkey(tissue.key, CELLS_PER_ROW * cell_y + cell_x)
            x = spacing * (cell_x + 0.5 * jitter(key, RibbonDraw.X.value))
            y = spacing * (cell_y + 0.5 * jitter(key, RibbonDraw.Y.value))
            column, row = to_pixel(view, x, y)
            if length(x - middle_x, y - middle_y) <= reach and not is_far_out(view, column, row):
                _ribbon(tissue, view, key, x, y, plane)
