"""The retina at full resolution: the background, its finest textures, and the vessels over them.

Constants are fitted to the tuning images.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import lane_array, load, store
from ..kernels.lanes import LANES, keep_loops_small
from ..kernels.numerics import Real, f32, rough_exp
from ..kernels.streams import noise, turned_noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.keys import TissueNoise
from ..scene.tissue import Tissue
from .background import (
    FIBRE_X,
    FIBRE_Y,
    MAP_X,
    MAP_Y,
    SHEEN,
    VEIL,
    Background,
    Between,
    between_grid_rows,
    read,
    room_for_rows,
)
from .optics import lit_spans
from .planes import vessel_planes
from .staging import Scene
from .view import LATTICE_COS, LATTICE_SIN, View, resolved

# Feature size in mm and strength in log intensity of each octave of the pigment's grain.
GRAIN = ((0.055, 0.018), (0.026, 0.02), (0.013, 0.014))
# Bundles to the radian as they leave the disc, their width in mm at the arcades, and their strength.
STRIATION = ((36.0, 0.07, 0.035), (95.0, 0.024, 0.08))
RED_TEXTURE, RED_REFLEX = f32(0.6), f32(0.4)  # against green and blue


@inline
def _add_striation(tissue: Tissue, view: View, row: Between, columns: range, texture: np.ndarray) -> None:
    for octave in range(len(STRIATION)):
        bundles, size, strength = STRIATION[octave]
        key, shown = tissue.key + TissueNoise.COARSE_STRIATION + octave, strength * resolved(size, view)
        if shown > 0:
            for column in columns:
                fibres = noise(
                    key, bundles * read(row, FIBRE_X, column), bundles * read(row, FIBRE_Y, column)
                )
                store(texture, column, load(texture, column) + shown * read(row, SHEEN, column) * fibres)


@inline
def _add_grain(tissue: Tissue, view: View, row: Between, columns: range, texture: np.ndarray) -> None:
    for octave in range(len(GRAIN)):
        size, strength = GRAIN[octave]
        key, shown = (
            tissue.key + TissueNoise.COARSE_GRAIN + octave,
            strength * tissue.grain * resolved(size, view),
        )
        lattice = f32(LATTICE_COS / size), f32(LATTICE_SIN / size)
        if shown > 0:
            for column in columns:
                grain = turned_noise(key, lattice, read(row, MAP_X, column), read(row, MAP_Y, column))
                store(texture, column, load(texture, column) + shown * grain)


@inline
def _absorb(tissue: Tissue, lit: Between, fine: Real, row: int, column: int, planes: np.ndarray) -> None:
    """Beer and Lambert's law, on the lit background."""
    vessels, at = vessel_planes(planes), (row, column)
    in_red, in_green = load(vessels.red_absorbance, at), load(vessels.green_absorbance, at)
    reflex = load(vessels.reflex, at)
    red = rough_exp(RED_TEXTURE * fine - in_red + RED_REFLEX * reflex)
    green = rough_exp(fine - in_green + reflex)
    blue = rough_exp(fine - f32(tissue.vessel_blue) * in_green + reflex)
    store(planes[RED], at, red * read(lit, RED, column))
    store(planes[GREEN], at, green * read(lit, GREEN, column))
    store(planes[BLUE], at, blue * read(lit, BLUE, column))


def shade_retina(scene: Scene, tissue: Tissue, background: Background, planes: np.ndarray) -> None:
    """Replace the vessels in the planes with the light that comes back from the retina."""
    view, spans = scene.view, lit_spans(scene)
    _shade_retina(tissue, view, spans, background, planes, room_for_rows(view.width), lane_array(view.width))


@kernel
def _shade_retina(
    tissue: Tissue,
    view: View,
    spans: np.ndarray,
    background: Background,
    planes: np.ndarray,
    room: np.ndarray,
    texture: np.ndarray,
) -> None:
    """A row takes several short loops, since a CPU overlaps their rounds better than those of a long one."""
    keep_loops_small()
    for row in range(view.height):
        between = between_grid_rows(background, range(VEIL), row, view.width, room)
        columns = range(spans[row, 0], spans[row, 1], LANES)
        _add_striation(tissue, view, between, columns, texture)
        _add_grain(tissue, view, between, columns, texture)
        for column in columns:
            _absorb(tissue, between, load(texture, column), row, column, planes)
            store(texture, column, 0)
