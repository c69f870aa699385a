"""The choroid: ribbons of blood that fan out from the back of the eye beneath the retina."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import clamp01, f32, length, unit
from ..kernels.streams import jitter, noise, subkey
from ..scene.graph import FARTHEST_MM
from ..scene.keys import TissueNoise
from ..scene.tissue import Tissue
from .strokes import line_between, nearest_on_line
from .view import View, field_on_map, is_far_out, px_per_map_mm, span, to_pixel

FAN_X_MM = 2.2  # the ciliary arteries enter between disc and fovea
SPACING = 4.0  # between the vessels' starting points, in widths
STEPS = 12  # along a vessel
STEP = 1.3  # in widths


@inline
def _ribbon(
    plane: np.ndarray,
    start: tuple[float, float],
    end: tuple[float, float],
    radius: float,
    edge: float,
    depth: float,
) -> None:
    reach = radius + 0.5 * edge
    top, bottom = span(min(start[1], end[1]) - reach, max(start[1], end[1]) + reach, plane.shape[0])
    left, right = span(min(start[0], end[0]) - reach, max(start[0], end[0]) + reach, plane.shape[1])
    line, steepness = line_between(f32(start[0]), f32(start[1]), f32(end[0]), f32(end[1])), f32(1 / edge)
    for row in range(top, bottom):
        for column in range(left, right):
            cover = clamp01((f32(reach) - np.sqrt(nearest_on_line(line, column, row)[1])) * steepness)
            at = np.uint64(row), np.uint64(column)
            plane[at] = max(plane[at], f32(depth) * cover)


@kernel
def paint_choroid(tissue: Tissue, view: View, plane: np.ndarray) -> None:
    """The blood in front of the sclera, from 0 to 1."""
    width = tissue.choroid_width
    spacing, step_mm = SPACING * width, STEP * width
    middle_x, middle_y, reach = field_on_map(view)
    reach += 0.4 * STEPS * step_mm
    edge = length(1.2, 0.8 * tissue.choroid_softness * width / view.mm_per_px)
    top, bottom = max(middle_y - reach, -FARTHEST_MM), min(middle_y + reach, FARTHEST_MM)
    left, right = max(middle_x - reach, -FARTHEST_MM), min(middle_x + reach, FARTHEST_MM)
    for cell_y in range(int(top / spacing), int(bottom / spacing) + 1):
        for cell_x in range(int(left / spacing), int(right / spacing) + 1):
            key = subkey(tissue.key, 1000 * cell_y + cell_x)
            x, y = spacing * (cell_x + 0.5 * jitter(key, -1)), spacing * (cell_y + 0.5 * jitter(key, -2))
            column, row = to_pixel(view, x, y)
            if length(x - middle_x, y - middle_y) > reach or is_far_out(view, column, row):
                continue
            scale = px_per_map_mm(view, x, y)
            outward_x, outward_y = unit(x - FAN_X_MM, y)
            # Neighbours lean the same way, and more at random near the centre of the fan.
            disorder = 3.5 / (1.5 + length(x - FAN_X_MM, y))
            lean = 1.5 * noise(tissue.key + TissueNoise.CHOROID, 0.3 * x, 0.3 * y) + disorder * jitter(
                key, -3
            )
            heading_x, heading_y = unit(outward_x - lean * outward_y, outward_y + lean * outward_x)
            x, y = x - heading_x * 0.5 * STEPS * step_mm, y - heading_y * 0.5 * STEPS * step_mm
            size = jitter(key, -4)
            radius = width * (0.36 + 0.2 * size + 0.12 * size * size) * scale
            depth, turn = 0.75 + 0.15 * size + 0.1 * jitter(key, -5), 0.0
            for step in range(STEPS):
                start = to_pixel(view, x, y)
                turn = 0.4 * turn + (0.2 + 0.3 * disorder) * jitter(key, step)
                heading_x, heading_y = unit(heading_x - turn * heading_y, heading_y + turn * heading_x)
                x, y = x + heading_x * step_mm, y + heading_y * step_mm
                rising = min(1.0, 0.35 * (step + 1), 0.35 * (STEPS - step))
                _ribbon(plane, start, to_pixel(view, x, y), radius, edge, depth * rising)
