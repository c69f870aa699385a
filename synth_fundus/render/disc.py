"""The optic disc and its cup, with their label."""

import numpy as np

from ..compiled import inline, kernel
from ..numerics import Real, bump, clamp01, exp, f32, length, smoothstep, unit
from ..scene import Disc
from ..streams import noise
from .view import View, span, to_pixel, to_retina

REACH = 1.6  # in disc radii: nothing is painted beyond
# Log intensity against green, as red, green, blue.
RIM = (f32(0.6), f32(1.0), f32(1.05))
CUP = (f32(0.45), f32(1.0), f32(1.5))
SCLERA = (f32(0.4), f32(1.0), f32(1.2))
PIGMENT = (f32(-1.0), f32(-0.7), f32(-0.4))


@inline
def _in_disc_radii(disc: Disc, x: Real, y: Real) -> tuple[Real, Real]:
    v = y * f32(1 / disc.half_height)
    return (x - f32(disc.x)) * f32(1 / disc.half_width) + f32(disc.shear) * v, v


@inline
def disc_distance(disc: Disc, x: Real, y: Real) -> Real:
    """From the disc's centre: 1 on its mean outline."""
    u, v = _in_disc_radii(disc, x, y)
    return length(u, v)


@inline
def _outlines(disc: Disc, u: Real, v: Real) -> tuple[Real, Real]:
    """Distances from the centres of disc and cup, each 1 on its slightly uneven outline."""
    uneven = noise(disc.key, f32(1.4) * u, f32(1.4) * v)
    cup = length(u - f32(disc.cup_x), v - f32(disc.cup_y)) * f32(1 / disc.cup_ratio)
    return length(u, v) * (f32(1) + f32(0.035) * uneven), cup * (f32(1) + f32(0.035) * uneven)


@inline
def _box(disc: Disc, view: View) -> tuple[int, int, int, int]:
    column, row = to_pixel(view, disc.x, 0.0)
    reach = REACH * max(disc.half_width, disc.half_height) / view.mm_per_px
    return span(row - reach, row + reach, view.height) + span(column - reach, column + reach, view.width)


@kernel
def paint_disc(disc: Disc, view: View, light: np.ndarray) -> None:
    top, bottom, left, right = _box(disc, view)
    pixel = f32(view.mm_per_px / disc.half_width)
    for row in range(top, bottom):
        red, green, blue = light[0, row, left:right], light[1, row, left:right], light[2, row, left:right]
        for column in range(len(red)):
            x, y = to_retina(view, left + column, row)
            u, v = _in_disc_radii(disc, x, y)
            outline, cup_outline = _outlines(disc, u, v)
            temporal = clamp01(f32(0.5) - f32(0.5) * unit(u, v)[0])
            blotch = noise(disc.key + 1, f32(3.5) * u, f32(3.5) * v)
            speckle = noise(disc.key + 2, f32(13) * u, f32(13) * v)
            # Nerve fibres are thickest, and blur the margin most, on the nasal side.
            softness = f32(disc.edge_softness) * (f32(2.2) - f32(1.4) * temporal) + pixel
            on_disc = smoothstep((f32(1) - outline) / softness + f32(0.5))
            halo = f32(0.2) * smoothstep((f32(REACH - 0.1) - outline) * f32(1.7))
            rim = f32(disc.rim_pallor) * (halo + on_disc * (f32(0.62) + f32(0.08) * blotch - f32(0.28) * u))
            in_cup = smoothstep((f32(1) - cup_outline) * f32(1.1) + f32(0.5))
            cup = (
                f32(disc.cup_pallor) * in_cup * on_disc * (f32(1) + f32(0.12) * speckle)
            )  # the lamina's pores
            sclera = f32(disc.scleral_ring) * temporal * bump((outline - f32(0.95)) * f32(14))
            crescent = bump((outline - f32(1.1) - f32(0.04) * blotch) * f32(13)) * temporal * temporal
            pigment = (
                f32(disc.pigment_crescent) * crescent * (f32(0.8) + f32(0.6) * blotch + f32(0.4) * speckle)
            )
            layers = rim, cup, sclera, pigment
            red[column] *= _brightening(layers, 0)
            green[column] *= _brightening(layers, 1)
            blue[column] *= _brightening(layers, 2)


@inline
def _brightening(layers: tuple[Real, Real, Real, Real], channel: int) -> Real:
    rim, cup, sclera, pigment = layers
    return exp(
        rim * RIM[channel] + cup * CUP[channel] + sclera * SCLERA[channel] + pigment * PIGMENT[channel]
    )


@kernel
def label_disc(disc: Disc, view: View, fov: np.ndarray, disc_cup: np.ndarray) -> None:
    top, bottom, left, right = _box(disc, view)
    for row in range(top, bottom):
        seen, label = fov[row, left:right], disc_cup[row, left:right]
        for column in range(len(label)):
            x, y = to_retina(view, left + column, row)
            u, v = _in_disc_radii(disc, x, y)
            outline, cup_outline = _outlines(disc, u, v)
            label[column] = seen[column] * (outline < 1) * (1 + (cup_outline < 1))
