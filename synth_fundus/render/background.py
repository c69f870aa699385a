"""Everything that varies slowly, worked out on a coarse grid: the lit fundus, the veil and the sheen."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, bump, exp, f32, length, lerp
from ..kernels.streams import noise
from ..scene.camera import Lighting, Patch
from ..scene.colour import BLUE, GREEN, RED, Colour
from .view import View, to_aperture

GRID_MM = 0.08
# In pixels, with their factors. With longer ones, the grid would show.
GRID_STEPS = {1: (), 2: (2,), 3: (3,), 4: (2, 2), 6: (3, 2), 8: (2, 2, 2)}
# Planes of the grid, after red, green and blue light.
SHEEN, VEIL = 3, 4

# The lighting's constants are fitted to the tuning images. Distances are in aperture radii.
RED_HAZE = 0.5  # the share of red that is scattered, against that of green and blue
# Vignetting is a loss that grows with the square of the distance from the brightest spot, less its mean.
FALLOFF_PER_SQUARE, MEAN_FALLOFF, FARTHEST_SQUARE = f32(0.7), f32(0.15), f32(2.5)
BLUE_VIGNETTING = f32(0.9)  # against that of green
RIM_SHADOW_PER_FOURTH_POWER = f32(0.6)
# The eye's media are unevenly clear, which varies the falloff and the veil by these shares.
CLOUDS_PER_RADIUS, CLOUD_FALLOFF, CLOUD_VEIL = f32(1.3), f32(0.22), f32(0.35)
GLARE_DECAY_PER_RADIUS, GLARE_LEVELS_OFF_AT = f32(11), f32(0.05)  # the second is beyond the rim


class Background(NamedTuple):
    planes: np.ndarray  # [plane, grid row, grid column], or [plane, grid row, column] once it is widened
    step: float  # pixels from one grid point to the next


def empty_background(view: View) -> tuple[Background, View]:
    """With the view of its grid."""
    step = float(min(GRID_STEPS, key=lambda pixels: abs(pixels - GRID_MM / view.mm_per_px)))
    grid = view.coarser(step)
    return Background(np.zeros((VEIL + 1, grid.height, grid.width), f32), step), grid


@inline
def _strength(patch: Patch, u: Real, v: Real) -> Real:
    return f32(patch.strength) * bump(length(u - f32(patch.x), v - f32(patch.y)) * f32(1 / patch.radius))


@inline
def _losses(lighting: Lighting, u: Real, v: Real, cloud: Real) -> tuple[Real, Real]:
    """In log intensity: vignetting, which differs between the channels, and shadows, which do not."""
    du, dv = u - f32(lighting.centre_x), v - f32(lighting.centre_y)
    squared = min(du * du + dv * dv, FARTHEST_SQUARE)
    falloff = f32(lighting.vignetting) * (FALLOFF_PER_SQUARE * squared + CLOUD_FALLOFF * cloud - MEAN_FALLOFF)
    rim_shadow = f32(lighting.rim_shadow) * squared * squared * RIM_SHADOW_PER_FOURTH_POWER
    return falloff, rim_shadow + _strength(lighting.shadow, u, v)


@inline
def _glare(lighting: Lighting, u: Real, v: Real) -> Real:
    """A pupil that is off the camera's axis lets the flash graze one side of the field."""
    past_pupil = length(u + f32(lighting.glare_x), v + f32(lighting.glare_y)) - f32(1)
    past_rim = past_pupil - f32(length(lighting.glare_x, lighting.glare_y))
    return f32(lighting.glare) * exp(min(past_rim, GLARE_LEVELS_OFF_AT) * GLARE_DECAY_PER_RADIUS)


@kernel
def light_background(
    colour: Colour, tint: np.ndarray, lighting: Lighting, grid: View, planes: np.ndarray
) -> None:
    """Fill in the veil, and the light from a fundus of this colour. `tint` is in log intensity."""
    clear = 1 - lighting.haze
    red_level = f32(colour[RED] * lighting.gain[RED] * (1 - RED_HAZE * lighting.haze))
    green_level = f32(colour[GREEN] * lighting.gain[GREEN] * clear)
    blue_level = f32(colour[BLUE] * lighting.gain[BLUE] * clear)
    for row in range(grid.height):
        red_tint, green_tint, blue_tint = tint[RED, row], tint[GREEN, row], tint[BLUE, row]
        red, green, blue, veil = planes[RED, row], planes[GREEN, row], planes[BLUE, row], planes[VEIL, row]
        for column in range(grid.width):
            u, v = to_aperture(grid, column, row)
            cloud = noise(lighting.key, CLOUDS_PER_RADIUS * u, CLOUDS_PER_RADIUS * v)
            falloff, shadow = _losses(lighting, u, v, cloud)
            red[column] = red_level * exp(red_tint[column] - falloff * f32(lighting.red_vignetting) - shadow)
            green[column] = green_level * exp(green_tint[column] - falloff - shadow)
            blue[column] = blue_level * exp(blue_tint[column] - BLUE_VIGNETTING * falloff - shadow)
            towards_rim = min(f32(2) * (u * u + v * v) - f32(1), f32(1))
            haze = (
                f32(lighting.haze)
                * (f32(1) + CLOUD_VEIL * cloud)
                * (f32(1) + f32(lighting.rim_haze) * towards_rim)
            )
            veil[column] = haze + _glare(lighting, u, v) + _strength(lighting.flare, u, v)


def widen(background: Background) -> Background:
    """The planes at the frame's resolution along a row, still with the grid's rows."""
    planes, step = background
    rows = planes.reshape(-1, planes.shape[2])
    for factor in GRID_STEPS[int(step)]:
        wide = np.empty((len(rows), factor * (rows.shape[1] - 1) + 1), f32)
        wide[:, -1] = rows[:, -1]
        (_halve_steps if factor == 2 else _third_steps)(rows, wide)
        rows = wide
    return Background(rows.reshape(*planes.shape[:2], -1), step)


@kernel
def _halve_steps(rows: np.ndarray, wide: np.ndarray) -> None:
    for row in range(len(rows)):
        source, following, target = rows[row], rows[row, 1:], wide[row]
        for column in range(len(following)):
            here, there = source[column], following[column]
            target[2 * column], target[2 * column + 1] = here, lerp(here, there, f32(1 / 2))


@kernel
def _third_steps(rows: np.ndarray, wide: np.ndarray) -> None:
    for row in range(len(rows)):
        source, following, target = rows[row], rows[row, 1:], wide[row]
        for column in range(len(following)):
            here, there = source[column], following[column]
            target[3 * column], target[3 * column + 1] = here, lerp(here, there, f32(1 / 3))
            target[3 * column + 2] = lerp(here, there, f32(2 / 3))


@inline
def grid_row(row: int, step: float) -> tuple[int, Real]:
    """The grid row above a row of pixels, and how far down from it that lies."""
    above = int(row / step)
    return above, f32(row / step - above)


@inline
def read_row(wide: Background, plane: int, row: int, target: np.ndarray) -> None:
    """One row of pixels of a widened background."""
    above, down = grid_row(row, wide.step)
    upper, lower = wide.planes[plane, above], wide.planes[plane, above + 1]
    for column in range(len(target)):
        target[column] = lerp(upper[column], lower[column], down)
