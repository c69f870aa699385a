"""The retina at full resolution: the background, its finest textures, and the vessels over them."""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.numerics import Real, exp, f32, length
from ...kernels.streams import noise
from ...scene import Tissue
from ...scene.fibres import fibre_bearing
from ..background import SHEEN, read_row
from ..view import View, resolved, to_retina

# Feature size in mm and strength in log intensity of each octave of the pigment's grain.
GRAIN = ((0.055, 0.018), (0.026, 0.02), (0.013, 0.014))
# Bundles to the radian as they leave the disc, their width in mm at the arcades, and their strength.
STRIATION = ((36.0, 0.08, 0.04), (95.0, 0.024, 0.06))


@inline
def _add_grain(key: int, size: Real, strength: Real, view: View, row: int, texture: np.ndarray) -> None:
    # The lattice is turned, so that it does not line up with the pixels.
    along, across = f32(0.8 / size), f32(0.6 / size)
    for column in range(len(texture)):
        x, y = to_retina(view, column, row)
        texture[column] += strength * noise(key, along * x + across * y, along * y - across * x)


@inline
def _add_striation(
    key: int,
    bundles: Real,
    strength: Real,
    disc_x: Real,
    view: View,
    row: int,
    sheen: np.ndarray,
    texture: np.ndarray,
) -> None:
    for column in range(len(texture)):
        x, y = to_retina(view, column, row)
        bearing_x, bearing_y = fibre_bearing(disc_x, x, y)
        # Noise along a slowly widening circle changes fast across the fibres and slowly along them.
        circle = bundles * (f32(1) + f32(0.04) * length(x - disc_x, y))
        texture[column] += strength * sheen[column] * noise(key, circle * bearing_x, circle * bearing_y)


@kernel
def shade_retina(
    tissue: Tissue,
    disc_x: float,
    view: View,
    background: np.ndarray,
    step: float,
    planes: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Turn the vessels' planes into red, green and blue light. `rows` is scratch space, five rows of it."""
    texture, sheen = rows[4], rows[SHEEN]
    blue_share = f32(tissue.vessel_blue)
    for row in range(view.height):
        for plane in range(4):
            read_row(background[plane], row, step, rows[plane])
        for column in range(len(texture)):
            texture[column] = 0
        for octave in range(len(GRAIN)):
            size, strength = GRAIN[octave]
            strength *= tissue.grain * resolved(size, view)
            if strength > 0:
                _add_grain(tissue.key + 20 + octave, size, f32(strength), view, row, texture)
        for octave in range(len(STRIATION)):
            bundles, size, strength = STRIATION[octave]
            strength *= resolved(size, view)
            if strength > 0:
                _add_striation(
                    tissue.key + 30 + octave,
                    f32(bundles),
                    f32(strength),
                    f32(disc_x),
                    view,
                    row,
                    sheen,
                    texture,
                )
        red, green, blue = planes[0, row], planes[1, row], planes[2, row]
        for column in range(len(red)):
            absorbed, reflex, fine = green[column], blue[column], texture[column]
            red[column] = rows[0, column] * exp(f32(0.6) * fine - red[column] + f32(0.4) * reflex)
            green[column] = rows[1, column] * exp(fine - absorbed + reflex)
            blue[column] = rows[2, column] * exp(fine - blue_share * absorbed + reflex)
