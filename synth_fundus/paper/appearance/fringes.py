"""The last step of the paper's method: red and blue move radially, in opposite senses."""

import numpy as np

from ...kernels.compiled import kernel
from ...kernels.numerics import f32, lerp
from ...render.view import View, to_aperture
from ...scene.colour import BLUE, RED


def add_fringes(image: np.ndarray, view: View, rim_shift_mm: float) -> None:
    """In place. The shift grows with the cube of the radius, and moves the aperture's edge too."""
    for channel, sense in ((RED, 1), (BLUE, -1)):
        _distort(image[..., channel].copy(), view, sense * rim_shift_mm / view.mm_per_px, channel, image)


@kernel
def _distort(source: np.ndarray, view: View, rim_shift_px: float, channel: int, image: np.ndarray) -> None:
    last_x, last_y = f32(view.width - 1), f32(view.height - 1)
    for row in range(view.height):
        for column in range(view.width):
            u, v = to_aperture(view, column, row)
            shift = f32(rim_shift_px) * (u * u + v * v)
            x = min(max(f32(column) + shift * u, f32(0)), last_x)
            y = min(max(f32(row) + shift * v, f32(0)), last_y)
            left, top = np.uint32(min(x, last_x - f32(1))), np.uint32(min(y, last_y - f32(1)))
            right, bottom, across = left + np.uint32(1), top + np.uint32(1), x - f32(left)
            upper = lerp(f32(source[top, left]), f32(source[top, right]), across)
            lower = lerp(f32(source[bottom, left]), f32(source[bottom, right]), across)
            image[row, column, channel] = np.int32(lerp(upper, lower, y - f32(top)) + f32(0.5))
