"""The colour of the fundus: pigment, choroid, macula and nerve fibres.

Constants are fitted to the tuning images.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import load, store
from ..kernels.lanes import LANES, count_from
from ..kernels.numerics import Real, bump, f32, length, lerp, smoothstep
from ..kernels.streams import noise, turned_noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.fibres import fibre_bearing
from ..scene.keys import TissueNoise
from ..scene.tissue import Disc, Tissue
from .background import FIBRE_X, FIBRE_Y, MAP_X, MAP_Y, SHEEN
from .outlines import disc_distance
from .view import View, to_retina

# Log intensity, as red, green, blue.
BROWN_MACULA, RED_MACULA = (f32(-0.27), f32(-0.24), f32(-0.14)), (f32(-0.11), f32(-0.3), f32(-0.26))
FIBRES = (f32(0.09), f32(0.2), f32(0.28))
PIGMENT = (f32(0.06), f32(0.045), f32(0.025))
BLOTCHES = (f32(0.075), f32(0.012), f32(-0.005))  # the choroid's pigment lies deep, where only red reaches
MOTTLE = (f32(0.013), f32(0.018), f32(0.016))
FOVEAL_REFLEX = (f32(0.1), f32(0.25), f32(0.25))

# Each noise's lattice, as its features per mm along x and y. They differ, so that no direction stands out.
BROAD, PATCHY = (f32(0.4), f32(0)), (f32(0.9), f32(0.9))
COARSE_BLOTCHES, FINE_BLOTCHES = (f32(0.9), f32(-0.45)), (f32(1.3), f32(2.0))
COARSE_MOTTLE, FINE_MOTTLE = (f32(3.6), f32(1.2)), (f32(6), f32(-3))
PATCHY_PIGMENT, FINE_BLOTCH_SHARE = f32(0.55), f32(0.7)  # against the coarser of each
BLOTCH_SKEW = f32(0.45)  # dark islands stand out more than pale ones
DISC_CUTOFF, DISC_CUTOFF_STEEPNESS = f32(0.9), f32(3)  # in disc radii; the disc has none of these layers

# Distances from the fovea are in macular radii. The macula is a little wider than high, and uneven.
MACULA_HEIGHT_OVER_WIDTH, MACULA_UNEVENNESS = f32(0.92), f32(0.15)
MACULA_CUTOFF, FOVEA_STEEPNESS, FOVEA_DEPTH = f32(0.35), f32(2.8), f32(0.55)
SURROUND_PER_MM, FOVEAL_REFLEX_PER_MM = f32(0.36), f32(15)
# The macula's pigment hides this share of the choroid, which also shows more in some regions than in others.
CHOROID_HIDDEN, CHOROID_HIDDEN_STEEPNESS = f32(0.85), f32(0.42)
CHOROID_SHOWING, CHOROID_BROAD, CHOROID_PATCHY = f32(0.8), f32(0.6), f32(0.3)
MEAN_CHOROID_BLOOD, CHOROID_GAIN = f32(0.55), f32(1.7)

# The two arcuate bundles leave the disc at this cosine from the nasal direction.
BUNDLE_BEARING, BUNDLE_STEEPNESS, BETWEEN_BUNDLES = f32(-0.35), f32(1.8), f32(0.25)
FIBRES_HALVED_PER_MM, FIBRE_FREE_PER_MM = f32(1 / 3.2), f32(1 / 1.8)  # from the disc; from the fovea
STREAKS_PER_RADIAN, FIBRE_STREAKS, FIBRE_PATCHES = f32(9), f32(0.35), f32(0.3)
FIBRE_DRIFT_PER_MM = f32(0.055)  # how fast their pattern changes along a fibre, against across


@inline
def _fibre_thickness(key: int, disc: Disc, x: Real, y: Real) -> Real:
    """Thickest in the two arcuate bundles beside the disc; absent at the fovea."""
    bearing_x, bearing_y = fibre_bearing(f32(disc.x), x, y)
    bundles = lerp(BETWEEN_BUNDLES, f32(1), bump((bearing_x - BUNDLE_BEARING) * BUNDLE_STEEPNESS))
    streak = noise(key + TissueNoise.BUNDLES, STREAKS_PER_RADIAN * bearing_x, STREAKS_PER_RADIAN * bearing_y)
    from_disc = length(x - f32(disc.x), y) * FIBRES_HALVED_PER_MM
    off_fovea = f32(1) - bump(length(x, y) * FIBRE_FREE_PER_MM)
    return bundles * (f32(1) + FIBRE_STREAKS * streak) / (f32(1) + from_disc * from_disc) * off_fovea


@inline
def _place_in_fibres(disc: Disc, x: Real, y: Real) -> tuple[Real, Real]:
    """On a circle that widens slowly as a fibre leaves the disc."""
    bearing_x, bearing_y = fibre_bearing(f32(disc.x), x, y)
    circle = f32(1) + FIBRE_DRIFT_PER_MM * length(x - f32(disc.x), y)
    return circle * bearing_x, circle * bearing_y


@inline
def _macula(tissue: Tissue, from_fovea: Real, from_fovea_mm: Real) -> Real:
    """A dark pit in a darker spot, in a broad shade."""
    spot = bump(from_fovea * MACULA_CUTOFF) / (f32(1) + from_fovea * from_fovea)
    surround = f32(tissue.macula_surround) * bump(from_fovea_mm * SURROUND_PER_MM)
    return f32(tissue.macula_contrast) * (FOVEA_DEPTH * bump(from_fovea * FOVEA_STEEPNESS) + spot + surround)


@inline
def _blotches(key: int, x: Real, y: Real) -> Real:
    value = turned_noise(key + TissueNoise.COARSE_BLOTCHES, COARSE_BLOTCHES, x, y)
    value += FINE_BLOTCH_SHARE * turned_noise(key + TissueNoise.FINE_BLOTCHES, FINE_BLOTCHES, x, y)
    return value - BLOTCH_SKEW * value * value


@inline
def _mix(tissue: Tissue, layers: tuple[Real, Real, Real, Real, Real, Real, Real], channel: int) -> Real:
    macula, reflex, fibres, pigment, blotches, mottle, choroid = layers
    return (
        macula * lerp(BROWN_MACULA[channel], RED_MACULA[channel], f32(tissue.macula_redness))
        + reflex * FOVEAL_REFLEX[channel]
        + fibres * FIBRES[channel]
        + pigment * PIGMENT[channel]
        + blotches * BLOTCHES[channel]
        + mottle * MOTTLE[channel]
        + choroid * f32(tissue.choroid_tint[channel])
    )


@kernel
def paint_tissue(
    tissue: Tissue, disc: Disc, grid: View, choroid_blood: np.ndarray, planes: np.ndarray
) -> None:
    """Fill all of a background's planes but the veil. The colours get the tint, in log intensity."""
    key = tissue.key
    for row in range(grid.height):
        for column in range(0, grid.width, LANES):
            x, y = to_retina(grid, count_from(column), row)
            off_disc = smoothstep((disc_distance(disc, x, y) - DISC_CUTOFF) * DISC_CUTOFF_STEEPNESS)
            broad = turned_noise(key + TissueNoise.BROAD_PIGMENT, BROAD, x, y)
            patchy = turned_noise(key + TissueNoise.PATCHY_PIGMENT, PATCHY, x, y)
            mottle = turned_noise(key + TissueNoise.COARSE_MOTTLE, COARSE_MOTTLE, x, y)
            mottle += turned_noise(key + TissueNoise.FINE_MOTTLE, FINE_MOTTLE, x, y)
            from_fovea_mm = length(x * MACULA_HEIGHT_OVER_WIDTH, y) * (f32(1) + MACULA_UNEVENNESS * patchy)
            from_fovea = from_fovea_mm * f32(1 / tissue.macula_radius)
            fibres = _fibre_thickness(key, disc, x, y) * (f32(1) + FIBRE_PATCHES * patchy)
            deep = off_disc * (f32(1) - CHOROID_HIDDEN * bump(from_fovea * CHOROID_HIDDEN_STEEPNESS))
            showing = deep * (CHOROID_SHOWING + CHOROID_BROAD * broad + CHOROID_PATCHY * patchy)
            sheen = f32(tissue.fibre_sheen) * fibres * off_disc
            layers = (
                _macula(tissue, from_fovea, from_fovea_mm),
                f32(tissue.foveal_reflex) * bump(from_fovea_mm * FOVEAL_REFLEX_PER_MM),
                sheen,
                (broad + PATCHY_PIGMENT * patchy) * off_disc,
                f32(tissue.blotches) * _blotches(key, x, y) * deep,
                f32(tissue.mottle) * mottle,
                CHOROID_GAIN * (load(choroid_blood, (row, column)) - MEAN_CHOROID_BLOOD) * showing,
            )
            store(planes, (RED, row, column), _mix(tissue, layers, RED))
            store(planes, (GREEN, row, column), _mix(tissue, layers, GREEN))
            store(planes, (BLUE, row, column), _mix(tissue, layers, BLUE))
            fibre_x, fibre_y = _place_in_fibres(disc, x, y)
            store(planes, (SHEEN, row, column), sheen)
            store(planes, (MAP_X, row, column), x)
            store(planes, (MAP_Y, row, column), y)
            store(planes, (FIBRE_X, row, column), fibre_x)
            store(planes, (FIBRE_Y, row, column), fibre_y)
