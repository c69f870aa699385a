"""Paints lesions and small artefacts into the light, and the lesions' label from the same outlines."""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import exp, f32, length, smoothstep
from ..kernels.streams import noise, subkey
from ..scene import Disc
from ..scene.marks import ALONG_X, ALONG_Y, HALF_LENGTH, HALF_WIDTH, STRENGTH, Layer, X, Y
from .disc import in_disc_radii, outlines
from .view import View, in_whole_vectors, resolved, span, to_pixel, to_retina

SMALLEST_PX = 0.6  # a smaller mark is spread over this radius, and is fainter for it
SMALLEST_LABELLED_PX = 0.3


@inline
def _box(layer: Layer, number: int, view: View) -> tuple[int, int, int, int]:
    mark, style = layer.marks[number], layer.style
    column, row = to_pixel(view, mark[X], mark[Y])
    scale = (1 + 0.5 * style.softness) / (1 - style.raggedness) / view.mm_per_px
    half_length, half_width = (scale * mark[HALF_LENGTH] / (1 - style.streaks), scale * mark[HALF_WIDTH])
    across = abs(view.cos * mark[ALONG_X] + view.sin * mark[ALONG_Y])
    down = abs(view.cos * mark[ALONG_Y] - view.sin * mark[ALONG_X])
    wide = length(half_length * across, half_width * down) + 2
    high = length(half_length * down, half_width * across) + 2
    left, right = span(column - wide, column + wide, view.width)
    return span(row - high, row + high, view.height) + in_whole_vectors(left, right, view.width)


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
    reach = 1.1 * disc.half_height + 4 * half_length
    meets_disc = style.spares_disc and length(mark[X] - disc.x, mark[Y]) < reach + disc.half_width
    top, bottom, left, right = _box(layer, number, view)
    for row in range(top, bottom):
        depths, classes = depth[row, left:right], labels[row, left:right]
        for column in range(len(depths)):
            x, y = to_retina(view, left + column, row)
            a = ((x - centre_x) * along_x + (y - centre_y) * along_y) * f32(1 / half_length)
            b = ((y - centre_y) * along_x - (x - centre_x) * along_y) * f32(1 / half_width)
            strand = f32(style.streaks) * noise(key, f32(0.5) * a, f32(4) * b)
            outline = length(a * (f32(1) - strand), b)
            outline *= f32(1) + f32(style.raggedness) * noise(key + 1, f32(1.7) * a, f32(1.7) * b)
            cover = smoothstep((f32(1) - outline) * steepness + f32(0.5))
            if meets_disc:
                u, v = in_disc_radii(disc, x, y)
                cover = min(cover, smoothstep((outlines(disc, u, v)[0] - f32(1)) * f32(9) + f32(0.5)))
            varied = texture * noise(
                layer.key,
                frequency * (f32(0.8) * x + f32(0.6) * y),
                frequency * (f32(0.8) * y - f32(0.6) * x),
            )
            depths[column] = max(depths[column], strength * cover * (f32(1) + f32(0.6) * strand + varied))
            classes[column] = label if (cover >= f32(0.5)) & (label > 0) else classes[column]


@kernel
def paint_layer(layer: Layer, disc: Disc, view: View, planes: np.ndarray, labels: np.ndarray) -> None:
    """The fourth plane is scratch space, which must be zero and is left so."""
    depth = planes[3]
    for number in range(len(layer.marks)):
        _cover(layer, number, disc, view, depth, labels)
    for number in range(len(layer.marks)):
        top, bottom, left, right = _box(layer, number, view)
        for row in range(top, bottom):
            depths = depth[row, left:right]
            for channel in range(3):
                light, tint = (planes[channel, row, left:right], f32(layer.style.tint[channel]))
                for column in range(len(depths)):
                    light[column] *= exp(tint * depths[column])
            for column in range(len(depths)):
                depths[column] = 0
