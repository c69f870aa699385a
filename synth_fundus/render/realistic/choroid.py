"""The choroid: wide, soft vessels that fan out from the back of the eye beneath the retina."""

import numpy as np

from ...compiled import inline, kernel
from ...numerics import f32, length, unit
from ...scene import Tissue
from ...streams import jitter, noise, subkey
from ..view import View, span, to_pixel

FAN_X_MM = 2.2  # the ciliary arteries enter between disc and fovea
SPACING = 3.3  # between the vessels' starting points, in widths
STEPS = 26  # along a vessel
STEP = 0.5  # in widths


@inline
def _dab(plane: np.ndarray, x: float, y: float, radius: float, strength: float) -> None:
    top, bottom = span(y - radius, y + radius, plane.shape[0])
    left, right = span(x - radius, x + radius, plane.shape[1])
    inverse_square = f32(1 / (radius * radius))
    for row in range(top, bottom):
        for column in range(left, right):
            dx, dy = f32(column) - f32(x), f32(row) - f32(y)
            inside = max(f32(1) - (dx * dx + dy * dy) * inverse_square, f32(0))
            at = np.uint64(row), np.uint64(column)
            plane[at] += f32(strength) * inside * inside


@kernel
def paint_choroid(tissue: Tissue, view: View, plane: np.ndarray) -> None:
    """Add up the blood in front of the sclera; one vessel's centre is about 1."""
    width = tissue.choroid_width
    spacing = SPACING * width
    reach = view.radius * view.mm_per_px + 0.5 * STEPS * STEP * width
    for cell_y in range(int((view.aim_y - reach) / spacing), int((view.aim_y + reach) / spacing) + 1):
        for cell_x in range(int((view.aim_x - reach) / spacing), int((view.aim_x + reach) / spacing) + 1):
            key = subkey(tissue.key, 1000 * cell_y + cell_x)
            x, y = (spacing * (cell_x + 0.5 * jitter(key, -1)), spacing * (cell_y + 0.5 * jitter(key, -2)))
            if length(x - view.aim_x, y - view.aim_y) > reach:
                continue
            outward_x, outward_y = unit(x - FAN_X_MM, y)
            # Neighbours lean the same way, and more at random near the centre of the fan.
            lean = 1.3 * noise(tissue.key, 0.45 * x, 0.45 * y) + jitter(key, -3) * 3 / (
                1.5 + length(x - FAN_X_MM, y)
            )
            heading_x, heading_y = unit(outward_x - lean * outward_y, outward_y + lean * outward_x)
            x, y = (x - heading_x * 0.5 * STEPS * STEP * width, y - heading_y * 0.5 * STEPS * STEP * width)
            radius = width * (0.85 + 0.3 * jitter(key, -4)) / view.mm_per_px
            strength = 0.55 + 0.25 * jitter(key, -5)
            turn = 0.0
            for step in range(STEPS):
                turn = 0.6 * turn + 0.2 * jitter(key, step)
                heading_x, heading_y = unit(heading_x - turn * heading_y, heading_y + turn * heading_x)
                x, y = x + heading_x * STEP * width, y + heading_y * STEP * width
                column, row = to_pixel(view, x, y)
                _dab(
                    plane, column, row, radius, strength * min(1.0, 0.25 * (step + 1), 0.25 * (STEPS - step))
                )
