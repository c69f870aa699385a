"""The last step of the paper's method: red and blue move radially, in opposite senses."""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.lane_access import gather, indices_from, scatter
from ...kernels.lanes import LANES, as_f32, as_i32
from ...kernels.numerics import Real, f32, lerp
from ...render.view import View, to_aperture
from ...scene.colour import BLUE, RED


def add_fringes(image: np.ndarray, view: View, rim_shift_mm: float) -> None:
    """In place. The shift grows with the cube of the radius, and moves the aperture's edge too."""
    for channel, sense in ((RED, 1), (BLUE, -1)):
        _distort(image[..., channel].copy(), view, sense * rim_shift_mm / view.mm_per_px, channel, image)


@inline
def _along_row(source: np.ndarray, row: Real, left: Real, x: Real) -> Real:
    return lerp(
        as_f32(gather(source, (row, left))), as_f32(gather(source, (row, left + 1))), x - as_f32(left)
    )


@kernel
def _distort(source: np.ndarray, view: View, rim_shift_px: float, channel: int, image: np.ndarray) -> None:
    last_x, last_y = f32(view.width - 1), f32(view.height - 1)
    for row in range(view.height):
        for first in range(0, view.width, LANES):
            column = indices_from(first, view.width)
            u, v = to_aperture(view, column, row)
            shift = f32(rim_shift_px) * (u * u + v * v)
            x, y = min(max(as_f32(column) + shift * u, 0), last_x), min(max(f32(row) + shift * v, 0), last_y)
            left, top = as_i32(min(x, last_x - f32(1))), as_i32(min(y, last_y - f32(1)))
            upper, lower = _along_row(source, top, left, x), _along_row(source, top + 1, left, x)
            scatter(image, (row, column, channel), as_i32(lerp(upper, lower, y - as_f32(top)) + f32(0.5)))
