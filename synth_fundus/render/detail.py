"""The retina at full resolution: the background, its finest textures, and the vessels over them.

Constants are fitted to the tuning images.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, f32, length, rough_exp
from ..kernels.streams import noise, turned_noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.fibres import fibre_bearing
from ..scene.keys import TissueNoise
from ..scene.tissue import Tissue
from .background import SHEEN, Background, read_row
from .optics import lit_spans
from .planes import vessel_planes
from .staging import Scene
from .view import LATTICE_COS, LATTICE_SIN, View, resolved, to_retina

# Feature size in mm and strength in log intensity of each octave of the pigment's grain.
GRAIN = ((0.055, 0.018), (0.026, 0.02), (0.013, 0.014))
# Bundles to the radian as they leave the disc, their width in mm at the arcades, and their strength.
STRIATION = ((36.0, 0.07, 0.035), (95.0, 0.024, 0.08))
STRIATION_DRIFT_PER_MM = f32(0.055)  # how fast the pattern changes along a fibre, against across
RED_TEXTURE, RED_REFLEX = f32(0.6), f32(0.4)  # against green and blue
TEXTURE, MAP_X, MAP_Y = range(
    SHEEN + 1, SHEEN + 4
)  # rows of scratch space, after those that are read from the background


@inline
def _add_grain(
    key: int, size: Real, strength: Real, xs: np.ndarray, ys: np.ndarray, texture: np.ndarray
) -> None:
    lattice = f32(LATTICE_COS / size), f32(LATTICE_SIN / size)
    for column in range(len(texture)):
        texture[column] += strength * turned_noise(key, lattice, xs[column], ys[column])


@inline
def _add_striation(
    key: int,
    bundles: Real,
    strength: Real,
    disc_x: Real,
    xs: np.ndarray,
    ys: np.ndarray,
    sheen: np.ndarray,
    texture: np.ndarray,
) -> None:
    for column in range(len(texture)):
        x, y = xs[column], ys[column]
        bearing_x, bearing_y = fibre_bearing(disc_x, x, y)
        # Noise along a slowly widening circle changes fast across the fibres and slowly along them.
        circle = bundles * (f32(1) + STRIATION_DRIFT_PER_MM * length(x - disc_x, y))
        texture[column] += strength * sheen[column] * noise(key, circle * bearing_x, circle * bearing_y)


def shade_retina(scene: Scene, tissue: Tissue, wide: Background, planes: np.ndarray) -> None:
    """Replace the vessels in the planes with the light that comes back from the retina."""
    rows = np.empty((MAP_Y + 1, scene.view.width), f32)
    _shade_retina(tissue, scene.disc.x, scene.view, lit_spans(scene), wide, planes, rows)


@kernel
def _shade_retina(
    tissue: Tissue,
    disc_x: float,
    view: View,
    spans: np.ndarray,
    wide: Background,
    planes: np.ndarray,
    rows: np.ndarray,
) -> None:
    vessels, blue_share = vessel_planes(planes), f32(tissue.vessel_blue)
    for row in range(view.height):
        left, right = spans[row, 0], spans[row, 1]
        texture, sheen = rows[TEXTURE, left:right], rows[SHEEN, left:right]
        xs, ys = rows[MAP_X, left:right], rows[MAP_Y, left:right]
        for plane in range(TEXTURE):
            read_row(wide, plane, row, rows[plane])
        for column in range(len(texture)):
            texture[column] = 0
            xs[column], ys[column] = to_retina(view, left + column, row)
        for octave in range(len(GRAIN)):
            size, strength = GRAIN[octave]
            strength *= tissue.grain * resolved(size, view)
            if strength > 0:
                key = tissue.key + TissueNoise.COARSE_GRAIN + octave
                _add_grain(key, size, f32(strength), xs, ys, texture)
        for octave in range(len(STRIATION)):
            bundles, size, strength = STRIATION[octave]
            strength *= resolved(size, view)
            if strength > 0:
                key = tissue.key + TissueNoise.COARSE_STRIATION + octave
                _add_striation(key, f32(bundles), f32(strength), f32(disc_x), xs, ys, sheen, texture)
        lit_red, lit_green, lit_blue = rows[RED, left:right], rows[GREEN, left:right], rows[BLUE, left:right]
        in_red, in_green = vessels.red_absorbance[row, left:right], vessels.green_absorbance[row, left:right]
        shines = vessels.reflex[row, left:right]
        red, green, blue = in_red, in_green, shines  # the light takes their place
        for column in range(len(red)):  # Beer and Lambert's law, on the lit background
            red_absorbance, green_absorbance = in_red[column], in_green[column]
            reflex, fine = shines[column], texture[column]
            red[column] = lit_red[column] * rough_exp(
                RED_TEXTURE * fine - red_absorbance + RED_REFLEX * reflex
            )
            green[column] = lit_green[column] * rough_exp(fine - green_absorbance + reflex)
            blue[column] = lit_blue[column] * rough_exp(fine - blue_share * green_absorbance + reflex)
