"""Everything that varies slowly, worked out on a coarse grid: the lit fundus, the sheen and the veil."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import lane_array, load, pick, store
from ..kernels.lanes import LANES, as_f32, as_i32, count_from
from ..kernels.numerics import Real, bump, exp, f32, length, lerp
from ..kernels.streams import noise
from ..scene.camera import Lighting, Patch
from ..scene.colour import BLUE, CHANNELS, GREEN, RED, Colour
from .view import View, to_aperture

GRID_MM = 0.08
LONGEST_GRID_STEP_PX = 8  # with longer steps, the grid would show
# Planes of the grid, after red, green and blue light. The map is the place on the retina.
# The fibres' place changes fast across the nerve fibres and slowly along them.
SHEEN, MAP_X, MAP_Y, FIBRE_X, FIBRE_Y, VEIL = range(3, 9)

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
    planes: np.ndarray  # [plane, grid row, grid column]
    width: int  # of the grid, since the planes' rows have room to spare
    step: int  # pixels from one grid point to the next


class Between(NamedTuple):
    """A row of pixels, between two rows of the grid that have been interpolated to the frame's resolution."""

    upper: np.ndarray  # [plane, column]
    lower: np.ndarray
    down: Real


def empty_background(view: View) -> tuple[Background, View]:
    """With the view of its grid."""
    step = min(max(round(GRID_MM / view.mm_per_px), 1), LONGEST_GRID_STEP_PX)
    grid = view.coarser(float(step))
    return Background(lane_array(VEIL + 1, grid.height, grid.width), grid.width, step), grid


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
def light_background(colour: Colour, lighting: Lighting, grid: View, planes: np.ndarray) -> None:
    """Fill in the veil, and turn the tint, in log intensity, into the light from a fundus of this colour."""
    clear = 1 - lighting.haze
    levels = (
        f32(colour[RED] * lighting.gain[RED] * (1 - RED_HAZE * lighting.haze)),
        f32(colour[GREEN] * lighting.gain[GREEN] * clear),
        f32(colour[BLUE] * lighting.gain[BLUE] * clear),
    )
    shares = f32(lighting.red_vignetting), f32(1), BLUE_VIGNETTING
    for row in range(grid.height):
        for column in range(0, grid.width, LANES):
            u, v = to_aperture(grid, count_from(column), row)
            cloud = noise(lighting.key, CLOUDS_PER_RADIUS * u, CLOUDS_PER_RADIUS * v)
            falloff, shadow = _losses(lighting, u, v, cloud)
            for channel in range(len(CHANNELS)):
                at = channel, row, column
                store(
                    planes, at, levels[channel] * exp(load(planes, at) - falloff * shares[channel] - shadow)
                )
            towards_rim = min(f32(2) * (u * u + v * v) - f32(1), f32(1))
            haze = f32(lighting.haze) * (f32(1) + CLOUD_VEIL * cloud)
            haze *= f32(1) + f32(lighting.rim_haze) * towards_rim
            store(
                planes, (VEIL, row, column), haze + _glare(lighting, u, v) + _strength(lighting.flare, u, v)
            )


@inline
def _interpolated(background: Background, points: Real, column: int) -> Real:
    """From lanes of grid points, to the lanes of pixels from `column` on. The first point is not past it."""
    across = (as_f32(count_from(column % background.step)) + f32(0.5)) * f32(1 / background.step)
    before = as_i32(across)
    share = across - as_f32(before) - f32(0.5 / background.step)
    return lerp(pick(points, before), pick(points, min(before + 1, LANES - 1)), share)


@inline
def background_at(background: Background, plane: int, row: int, column: int) -> Real:
    """The lanes of pixels from `column` on. For whole rows, `between_grid_rows` is faster."""
    planes, _, step = background
    upper, lower = (plane, row // step, column // step), (plane, row // step + 1, column // step)
    return _interpolated(
        background, lerp(load(planes, upper), load(planes, lower), f32(row % step / step)), column
    )


def room_for_rows(width: int) -> np.ndarray:
    return lane_array(2, VEIL + 1, width)


@inline
def between_grid_rows(
    background: Background, planes: range, row: int, width: int, room: np.ndarray
) -> Between:
    """It must be called for each row in turn, with the same `room_for_rows`."""
    above, past = divmod(row, background.step)
    for grid_row in range(above + (row > 0), above + 2 * (past == 0)):
        for column in range(0, width, LANES):
            first = column // background.step
            for plane in planes:
                points = load(background.planes, (plane, grid_row, first))
                store(room, (grid_row & 1, plane, column), _interpolated(background, points, column))
    return Between(room[above & 1], room[(above + 1) & 1], f32(past / background.step))


@inline
def read(between: Between, plane: int, column: int) -> Real:
    return lerp(load(between.upper, (plane, column)), load(between.lower, (plane, column)), between.down)
