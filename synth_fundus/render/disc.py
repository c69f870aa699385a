"""The outlines of the optic disc and its cup, and their label."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, f32, length
from ..kernels.streams import noise
from ..scene import Disc
from .view import View, span, to_pixel, to_retina

REACH = 1.7  # in disc radii: nothing is painted beyond


@inline
def in_disc_radii(disc: Disc, x: Real, y: Real) -> tuple[Real, Real]:
    v = y * f32(1 / disc.half_height)
    return (x - f32(disc.x)) * f32(1 / disc.half_width) + f32(disc.shear) * v, v


@inline
def disc_distance(disc: Disc, x: Real, y: Real) -> Real:
    """From the disc's centre: 1 on its mean outline."""
    u, v = in_disc_radii(disc, x, y)
    return length(u, v)


@inline
def outlines(disc: Disc, u: Real, v: Real) -> tuple[Real, Real]:
    """Distances from the centres of disc and cup, each 1 on its slightly uneven outline."""
    uneven = f32(disc.unevenness) * noise(disc.key, f32(1.4) * u, f32(1.4) * v)
    cup = length(u - f32(disc.cup_x), v - f32(disc.cup_y)) * f32(1 / disc.cup_ratio)
    return length(u, v) * (f32(1) + uneven), cup * (f32(1) + uneven)


@inline
def disc_box(disc: Disc, view: View) -> tuple[int, int, int, int]:
    column, row = to_pixel(view, disc.x, 0.0)
    reach = REACH * max(disc.half_width, disc.half_height) / view.mm_per_px
    return span(row - reach, row + reach, view.height) + span(column - reach, column + reach, view.width)


@kernel
def label_disc(disc: Disc, view: View, fov: np.ndarray, disc_cup: np.ndarray) -> None:
    top, bottom, left, right = disc_box(disc, view)
    for row in range(top, bottom):
        seen, label = fov[row, left:right], disc_cup[row, left:right]
        for column in range(len(label)):
            x, y = to_retina(view, left + column, row)
            u, v = in_disc_radii(disc, x, y)
            outline, cup_outline = outlines(disc, u, v)
            label[column] = seen[column] * (outline < 1) * (1 + (cup_outline < 1))
