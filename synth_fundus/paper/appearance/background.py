"""Section 3.1: the Perlin background and the fovea."""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.lane_access import store
from ...kernels.lanes import LANES, as_f32, as_i32, count_from
from ...kernels.numerics import Real, f32, lerp
from ...kernels.streams import cell_corners, scramble, u32
from ...render.view import View, resolved, to_retina
from ..units import PIXEL_MM, WIDTH_PX

WIDTH_MM = WIDTH_PX * PIXEL_MM
PERIODS_PER_WIDTH = (8.0, 16.0, 32.0, 64.0, 128.0)
# Of each octave. Those of the hue are Eq. 1's weights, each times an amplitude that follows the period.
HUE_AMPLITUDES = (1.31, 0.66, 0.33, 0.33, 0.25)
BRIGHTNESS_AMPLITUDES = (0.3, 0.075, 0.038, 0.038, 0.028)
FOVEA_RADIUS_MM = WIDTH_MM / 12


@inline
def quintic(t: Real) -> Real:
    return t * t * t * (t * (t * f32(6) - f32(15)) + f32(10))


@inline
def _slope(corner: Real, x: Real, y: Real) -> Real:
    """The offset from a corner along that corner's random unit gradient."""
    bits = scramble(corner)
    gx, gy = (
        as_f32(as_i32(bits & u32(0xFFFF))) - f32(32767.5),
        as_f32(as_i32(bits >> u32(16))) - f32(32767.5),
    )
    return (gx * x + gy * y) / np.sqrt(gx * gx + gy * gy)


@inline
def perlin(key: int, x: Real, y: Real) -> Real:
    left, top = np.floor(as_f32(x)), np.floor(as_f32(y))
    x, y, one = as_f32(x) - left, as_f32(y) - top, f32(1)
    top_left, top_right, bottom_left, bottom_right = cell_corners(key, left, top)
    upper = lerp(_slope(top_left, x, y), _slope(top_right, x - one, y), quintic(x))
    lower = lerp(_slope(bottom_left, x, y - one), _slope(bottom_right, x - one, y - one), quintic(x))
    return lerp(upper, lower, quintic(y))


@kernel
def texture_row(key: int, amplitudes: tuple[float, ...], view: View, row: int, texture: np.ndarray) -> None:
    """Eq. 1. `texture` is a `lane_array`."""
    for column in range(0, view.width, LANES):
        (x, y), total = to_retina(view, count_from(column), row), f32(0)
        for octave in range(len(PERIODS_PER_WIDTH)):
            periods = PERIODS_PER_WIDTH[octave]
            frequency, strength = (
                f32(periods / WIDTH_MM),
                f32(amplitudes[octave] * resolved(WIDTH_MM / periods, view)),
            )
            total += strength * perlin(key + octave, frequency * x, frequency * y)
        store(texture, column, total)


@inline
def fovea_factor(x: Real, y: Real) -> Real:
    """Eq. 2–3."""
    d = min(f32(1), (x * x + y * y) * f32(1 / (FOVEA_RADIUS_MM * FOVEA_RADIUS_MM)))
    return f32(0.5) + f32(0.5) * (f32(3) * d - f32(2) * d * np.sqrt(d))
