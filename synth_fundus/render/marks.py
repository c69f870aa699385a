"""Paints lesions and small artefacts into the light, and notes the class of lesion at each pixel."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, exp, f32, length, soft_edge
from ..kernels.streams import noise, subkey
from ..scene.colour import CHANNELS
from ..scene.eye import Disc
from ..scene.keys import MarkNoise
from ..scene.marks import ALONG_X, ALONG_Y, HALF_LENGTH, HALF_WIDTH, STRENGTH, Layer, Style, X, Y
from .outlines import in_disc_radii, outlines
from .planes import SPARE
from .view import LATTICE_COS, LATTICE_SIN, View, in_whole_vectors, resolved, span, to_pixel, to_retina

SMALLEST_PX = 0.6  # a smaller mark is spread over this radius, and is fainter for it
SMALLEST_LABELLED_PX = 0.3
LABELLED_COVER = f32(0.5)
BOX_MARGIN_PX = 2
# Features of a mark's noises for each of its half-lengths or half-widths. Estimates, not measurements.
STRANDS_ALONG, STRANDS_ACROSS, RAGS = f32(0.5), f32(4), f32(1.7)
STRAND_DEPTH = f32(0.6)  # a longer strand is deeper too, by this share
DISC_EDGE_STEEPNESS = f32(9)  # per disc radius, where the disc cuts a mark off
DISC_EXTENT, MARK_EXTENT = 1.1, 4  # in half-heights and half-lengths: safely beyond their ragged outlines


@inline
def _box(layer: Layer, number: int, view: View) -> tuple[int, int, int, int]:
    mark, style = layer.marks[number], layer.style
    column, row = to_pixel(view, mark[X], mark[Y])
    scale = (1 + 0.5 * style.softness) / (1 - style.raggedness) / view.mm_per_px
    half_length, half_width = (scale * mark[HALF_LENGTH] / (1 - style.streaks), scale * mark[HALF_WIDTH])
    across = abs(view.cos * mark[ALONG_X] + view.sin * mark[ALONG_Y])
    down = abs(view.cos * mark[ALONG_Y] - view.sin * mark[ALONG_X])
    wide = length(half_length * across, half_width * down) + BOX_MARGIN_PX
    high = length(half_length * down, half_width * across) + BOX_MARGIN_PX
    left, right = span(column - wide, column + wide, view.width)
    return span(row - high, row + high, view.height) + in_whole_vectors(left, right, view.width)


@inline
def _ragged_outline(style: Style, key: int, a: Real, b: Real) -> tuple[Real, Real]:
    """The distance from a mark's centre, 1 on its outline, and how much longer the strand there is.

    `a` and `b` run along and across the mark, in its half-length and half-width.
    """
    strand = f32(style.streaks) * noise(key + MarkNoise.STRANDS, STRANDS_ALONG * a, STRANDS_ACROSS * b)
    rags = f32(style.raggedness) * noise(key + MarkNoise.OUTLINE, RAGS * a, RAGS * b)
    return length(a * (f32(1) - strand), b) * (f32(1) + rags), strand


@inline
def _cover(layer: Layer, number: int, disc: Disc, view: View, depth: np.ndarray, labels: np.ndarray) -> None:
    mark, style, key = layer.marks[number], layer.style, subkey(layer.key, number)
    half_width = max(mark[HALF_WIDTH], SMALLEST_PX * view.mm_per_px)
    half_length = max(mark[HALF_LENGTH], SMALLEST_PX * view.mm_per_px)
    strength = f32(mark[STRENGTH] * mark[HALF_WIDTH] * mark[HALF_LENGTH] / (half_width * half_length))
    steepness = f32(1 / length(style.softness, view.mm_per_px / half_width))
    centre_x, centre_y, along_x, along_y = (
        f32(mark[X]),
        f32(mark[Y]),
        f32(mark[ALONG_X]),
        f32(mark[ALONG_Y]),
    )
    texture, frequency = (f32(style.texture * resolved(style.texture_mm, view)), f32(1 / style.texture_mm))
    label = np.uint8(layer.label * (mark[HALF_WIDTH] > SMALLEST_LABELLED_PX * view.mm_per_px))
    reach = DISC_EXTENT * disc.half_height + MARK_EXTENT * half_length
    meets_disc = style.spares_disc and length(mark[X] - disc.x, mark[Y]) < reach + disc.half_width
    cos, sin = f32(LATTICE_COS), f32(LATTICE_SIN)
    top, bottom, left, right = _box(layer, number, view)
    for row in range(top, bottom):
        depths, classes = depth[row, left:right], labels[row, left:right]
        for column in range(len(depths)):
            x, y = to_retina(view, left + column, row)
            a = ((x - centre_x) * along_x + (y - centre_y) * along_y) * f32(1 / half_length)
            b = ((y - centre_y) * along_x - (x - centre_x) * along_y) * f32(1 / half_width)
            outline, strand = _ragged_outline(style, key, a, b)
            cover = soft_edge((f32(1) - outline) * steepness)
            if meets_disc:
                u, v = in_disc_radii(disc, x, y)
                cover = min(cover, soft_edge((outlines(disc, u, v)[0] - f32(1)) * DISC_EDGE_STEEPNESS))
            varied = texture * noise(
                layer.key, frequency * (cos * x + sin * y), frequency * (cos * y - sin * x)
            )
            depths[column] = max(depths[column], strength * cover * (f32(1) + STRAND_DEPTH * strand + varied))
            classes[column] = label if (cover >= LABELLED_COVER) & (label > 0) else classes[column]


@kernel
def paint_layer(layer: Layer, disc: Disc, view: View, planes: np.ndarray, labels: np.ndarray) -> None:
    """The spare plane must be zero and is left so."""
    depth = planes[SPARE]
    for number in range(len(layer.marks)):
        _cover(layer, number, disc, view, depth, labels)
    for number in range(len(layer.marks)):
        top, bottom, left, right = _box(layer, number, view)
        for row in range(top, bottom):
            depths = depth[row, left:right]
            for channel in range(len(CHANNELS)):
                light, tint = (planes[channel, row, left:right], f32(layer.style.tint[channel]))
                for column in range(len(depths)):
                    light[column] *= exp(tint * depths[column])
            for column in range(len(depths)):
                depths[column] = 0
