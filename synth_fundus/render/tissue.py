"""The colour of the fundus: pigment, choroid, macula and nerve fibres."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, bump, f32, length, smoothstep
from ..kernels.streams import noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.fibres import fibre_bearing
from ..scene.keys import TissueNoise
from ..scene.tissue import Disc, Tissue
from .outlines import disc_distance
from .view import View, to_retina

# Log intensity, as red, green, blue.
MACULA = (f32(-0.2), f32(-0.26), f32(-0.16))
FOVEA = (f32(-0.13), f32(-0.19), f32(-0.15))
FIBRES = (f32(0.04), f32(0.2), f32(0.3))
PIGMENT = (f32(0.06), f32(0.045), f32(0.025))
MOTTLE = (f32(0.013), f32(0.021), f32(0.018))


@inline
def _fibre_thickness(disc: Disc, x: Real, y: Real) -> Real:
    """Thickest in the two arcuate bundles beside the disc; absent at the fovea."""
    bearing_x, _ = fibre_bearing(f32(disc.x), x, y)
    bundles = f32(0.25) + f32(0.75) * bump((bearing_x + f32(0.35)) * f32(1.8))
    from_disc = length(x - f32(disc.x), y) * f32(1 / 3.2)
    return bundles / (f32(1) + from_disc * from_disc) * (f32(1) - bump(length(x, y) * f32(1 / 1.8)))


@kernel
def paint_tissue(
    tissue: Tissue, disc: Disc, grid: View, choroid_blood: np.ndarray, tint: np.ndarray, sheen: np.ndarray
) -> None:
    """Fill in the three planes of the fundus's tint, in log intensity, and the sheen of its nerve fibres."""
    key, choroid_tint = tissue.key, tissue.choroid_tint
    for row in range(grid.height):
        red_tint, green_tint, blue_tint = tint[RED, row], tint[GREEN, row], tint[BLUE, row]
        blood_row, sheen_row = choroid_blood[row], sheen[row]
        for column in range(grid.width):
            x, y = to_retina(grid, column, row)
            off_disc = smoothstep((disc_distance(disc, x, y) - f32(0.9)) * f32(3))
            broad = noise(key + TissueNoise.BROAD_PIGMENT, x * f32(0.4), y * f32(0.4))
            patchy = noise(key + TissueNoise.PATCHY_PIGMENT, (x + y) * f32(0.9), (y - x) * f32(0.9))
            mottle = noise(key + TissueNoise.COARSE_MOTTLE, f32(3) * x + y, f32(3) * y - x)
            mottle += noise(key + TissueNoise.FINE_MOTTLE, f32(6) * x - y * f32(3), f32(6) * y + x * f32(3))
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
            blood = f32(1.5) * blood_row[column] - f32(0.7)
            choroid = (
                blood
                * off_disc
                * (f32(1) - f32(0.9) * bump(from_fovea * f32(0.4)))
                * (f32(0.75) + f32(0.8) * broad + f32(0.3) * patchy)
            )
            layers = macula, fovea, fibres, pigment, mottle
            red_tint[column] = _mix(layers, RED) + choroid * f32(choroid_tint[RED])
            green_tint[column] = _mix(layers, GREEN) + choroid * f32(choroid_tint[GREEN])
            blue_tint[column] = _mix(layers, BLUE) + choroid * f32(choroid_tint[BLUE])
            sheen_row[column] = fibres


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
