"""Everything that varies slowly, worked out on a coarse grid: the lit fundus, the veil and the sheen."""

from typing import NamedTuple

import numpy as np

from ..compiled import inline, kernel
from ..fibres import fibre_bearing
from ..numerics import Real, bump, exp, f32, length, smoothstep
from ..scene import Disc, Lighting, Scene, Tissue
from ..streams import noise
from .choroid import paint_choroid
from .disc import disc_distance
from .view import View, to_aperture, to_retina

GRID_MM = 0.07
MAX_GRID_STEP_PX = 6.0  # beyond this, the grid would show
# Planes of the grid, after red, green and blue.
SHEEN, VEIL = 3, 4

# Log intensity, as red, green, blue.
MACULA = (f32(-0.2), f32(-0.26), f32(-0.16))
FOVEA = (f32(-0.13), f32(-0.19), f32(-0.15))
FIBRES = (f32(0.04), f32(0.2), f32(0.3))
PIGMENT = (f32(0.06), f32(0.045), f32(0.025))
MOTTLE = (f32(0.013), f32(0.021), f32(0.018))


class Background(NamedTuple):
    planes: np.ndarray  # [plane, grid row, grid column]
    step: float  # pixels from one grid point to the next


def paint_background(scene: Scene, view: View) -> Background:
    step = min(max(GRID_MM / view.mm_per_px, 1.0), MAX_GRID_STEP_PX)
    grid = view.coarser(step)
    planes = np.zeros((5, grid.height, grid.width), f32)
    paint_choroid(scene.tissue, grid, planes[0])
    _paint_tissue(scene.tissue, scene.disc, grid, planes)
    _light(scene.tissue, scene.camera.lighting, grid, planes)
    return Background(planes, step)


@inline
def _fibre_thickness(disc: Disc, x: Real, y: Real) -> Real:
    """Thickest in the two arcuate bundles beside the disc; absent at the fovea."""
    bearing_x, _ = fibre_bearing(f32(disc.x), x, y)
    bundles = f32(0.25) + f32(0.75) * bump((bearing_x + f32(0.35)) * f32(1.8))
    from_disc = length(x - f32(disc.x), y) * f32(1 / 3.2)
    return bundles / (f32(1) + from_disc * from_disc) * (f32(1) - bump(length(x, y) * f32(1 / 1.8)))


@kernel
def _paint_tissue(tissue: Tissue, disc: Disc, grid: View, planes: np.ndarray) -> None:
    """Turn the choroid in the first plane into the log colour of the fundus."""
    key, tint = tissue.key, tissue.choroid_tint
    for row in range(grid.height):
        red, green, blue, sheen = planes[0, row], planes[1, row], planes[2, row], planes[SHEEN, row]
        for column in range(grid.width):
            x, y = to_retina(grid, column, row)
            off_disc = smoothstep((disc_distance(disc, x, y) - f32(0.9)) * f32(3))
            broad = noise(key + 10, x * f32(0.4), y * f32(0.4))
            patchy = noise(key + 11, (x + y) * f32(0.9), (y - x) * f32(0.9))
            mottle = noise(key + 12, f32(3) * x + y, f32(3) * y - x) + noise(
                key + 13, f32(6) * x - y * f32(3), f32(6) * y + x * f32(3)
            )
            mottle *= f32(tissue.mottle)
            pigment = (broad + f32(0.55) * patchy) * off_disc
            from_fovea = length(x * f32(0.92), y) * (f32(1) + f32(0.15) * patchy) / f32(tissue.macula_radius)
            macula = (
                f32(tissue.macula_contrast)
                / (f32(1) + from_fovea * from_fovea)
                * bump(from_fovea * f32(0.35))
            )
            fovea = f32(tissue.macula_contrast) * bump(from_fovea * f32(2.8))
            fibres = (
                f32(tissue.fibre_sheen)
                * _fibre_thickness(disc, x, y)
                * (f32(1) + f32(0.3) * patchy)
                * off_disc
            )
            blood = red[column] / (red[column] + f32(0.9)) * f32(2) - f32(0.8)
            choroid = (
                blood
                * off_disc
                * (f32(1) - f32(0.9) * bump(from_fovea * f32(0.4)))
                * (f32(0.8) + f32(0.6) * broad)
            )
            layers = macula, fovea, fibres, pigment, mottle
            red[column] = _mix(layers, 0) + choroid * f32(tint[0])
            green[column] = _mix(layers, 1) + choroid * f32(tint[1])
            blue[column] = _mix(layers, 2) + choroid * f32(tint[2])
            sheen[column] = fibres


@inline
def _mix(layers: tuple[Real, Real, Real, Real, Real], channel: int) -> Real:
    macula, fovea, fibres, pigment, mottle = layers
    return (
        macula * MACULA[channel]
        + fovea * FOVEA[channel]
        + fibres * FIBRES[channel]
        + pigment * PIGMENT[channel]
        + mottle * MOTTLE[channel]
    )


@kernel
def _light(tissue: Tissue, lighting: Lighting, grid: View, planes: np.ndarray) -> None:
    """Turn log colour into the light that comes back from the fundus, and add the plane of the veil."""
    clear = 1 - lighting.haze
    red_level = f32(tissue.colour[0] * lighting.gain[0] * (1 - 0.5 * lighting.haze))
    green_level = f32(tissue.colour[1] * lighting.gain[1] * clear)
    blue_level = f32(tissue.colour[2] * lighting.gain[2] * clear)
    for row in range(grid.height):
        red, green, blue, veil = planes[0, row], planes[1, row], planes[2, row], planes[VEIL, row]
        for column in range(grid.width):
            u, v = to_aperture(grid, column, row)
            du, dv = u - f32(lighting.centre_x), v - f32(lighting.centre_y)
            squared = min(du * du + dv * dv, f32(2.5))
            cloud = noise(lighting.key, f32(1.3) * u, f32(1.3) * v)
            falloff = f32(lighting.vignetting) * (f32(0.7) * squared + f32(0.22) * cloud - f32(0.15))
            shadow = f32(lighting.rim_shadow) * squared * squared * f32(0.6)
            red[column] = red_level * exp(red[column] - falloff * f32(lighting.red_vignetting) - shadow)
            green[column] = green_level * exp(green[column] - falloff - shadow)
            blue[column] = blue_level * exp(blue[column] - f32(0.9) * falloff - shadow)
            # A pupil that is off the camera's axis lets the flash graze one side of the field.
            past_pupil = length(u + f32(lighting.glare_x), v + f32(lighting.glare_y)) - f32(1)
            reach = f32(length(lighting.glare_x, lighting.glare_y))
            glare = exp(min(past_pupil - reach, f32(0.05)) * f32(11))
            veil[column] = f32(lighting.haze) * (f32(1) + f32(0.35) * cloud) + f32(lighting.glare) * glare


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
