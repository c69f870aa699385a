"""Everything that varies slowly, worked out on a coarse grid: the lit fundus, the veil and the sheen."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, bump, exp, f32, length, lerp
from ..kernels.streams import noise
from ..scene import Colour, Lighting, Patch
from .view import View, to_aperture

GRID_MM = 0.07
MAX_GRID_STEP_PX = 6.0  # beyond this, the grid would show
# Planes of the grid, after red, green and blue.
SHEEN, VEIL = 3, 4


class Background(NamedTuple):
    planes: np.ndarray  # [plane, grid row, grid column]
    step: float  # pixels from one grid point to the next
    grid: View


def empty_background(view: View) -> Background:
    step = min(max(GRID_MM / view.mm_per_px, 1.0), MAX_GRID_STEP_PX)
    grid = view.coarser(step)
    return Background(np.zeros((5, grid.height, grid.width), f32), step, grid)


@inline
def _strength(patch: Patch, u: Real, v: Real) -> Real:
    return f32(patch.strength) * bump(length(u - f32(patch.x), v - f32(patch.y)) * f32(1 / patch.radius))


@kernel
def light_background(colour: Colour, lighting: Lighting, grid: View, planes: np.ndarray) -> None:
    """Turn log colour into the light that comes back from the fundus, and add the plane of the veil."""
    clear = 1 - lighting.haze
    red_level = f32(colour[0] * lighting.gain[0] * (1 - 0.5 * lighting.haze))
    green_level = f32(colour[1] * lighting.gain[1] * clear)
    blue_level = f32(colour[2] * lighting.gain[2] * clear)
    for row in range(grid.height):
        red, green, blue, veil = (planes[0, row], planes[1, row], planes[2, row], planes[VEIL, row])
        for column in range(grid.width):
            u, v = to_aperture(grid, column, row)
            du, dv = u - f32(lighting.centre_x), v - f32(lighting.centre_y)
            squared = min(du * du + dv * dv, f32(2.5))
            cloud = noise(lighting.key, f32(1.3) * u, f32(1.3) * v)
            falloff = f32(lighting.vignetting) * (f32(0.7) * squared + f32(0.22) * cloud - f32(0.15))
            shadow = f32(lighting.rim_shadow) * squared * squared * f32(0.6)
            shadow += _strength(lighting.shadow, u, v)
            red[column] = red_level * exp(red[column] - falloff * f32(lighting.red_vignetting) - shadow)
            green[column] = green_level * exp(green[column] - falloff - shadow)
            blue[column] = blue_level * exp(blue[column] - f32(0.9) * falloff - shadow)
            # A pupil that is off the camera's axis lets the flash graze one side of the field.
            past_pupil = length(u + f32(lighting.glare_x), v + f32(lighting.glare_y)) - f32(1)
            reach = f32(length(lighting.glare_x, lighting.glare_y))
            glare = exp(min(past_pupil - reach, f32(0.05)) * f32(11))
            veil[column] = (
                f32(lighting.haze) * (f32(1) + f32(0.35) * cloud)
                + f32(lighting.glare) * glare
                + _strength(lighting.flare, u, v)
            )


def widen(background: Background, width: int) -> np.ndarray:
    """The planes at the frame's width, still with the grid's rows."""
    wide = np.empty((*background.planes.shape[:2], width), f32)
    position = np.arange(width) / background.step
    left = position.astype(np.uint32)
    _widen(
        background.planes.reshape(-1, background.planes.shape[2]),
        left,
        (position - left).astype(f32),
        wide.reshape(-1, width),
    )
    return wide


@kernel
def _widen(rows: np.ndarray, left: np.ndarray, across: np.ndarray, wide: np.ndarray) -> None:
    for row in range(len(rows)):
        source, following, target = rows[row], rows[row, 1:], wide[row]
        for column in range(len(target)):
            near = source[left[column]]
            target[column] = near + (following[left[column]] - near) * across[column]


@inline
def grid_row(row: int, step: float) -> tuple[int, Real]:
    """The grid row above a row of pixels, and how far down from it that lies."""
    above = int(row / step)
    return above, f32(row / step - above)


@inline
def read_row(plane: np.ndarray, row: int, step: float, target: np.ndarray) -> None:
    """One row of pixels of a widened plane."""
    above, down = grid_row(row, step)
    upper, lower = plane[above], plane[above + 1]
    for column in range(len(target)):
        target[column] = lerp(upper[column], lower[column], down)
