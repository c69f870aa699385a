"""Paints lesions, glints and dust into the light, and notes which lesion shows at each pixel."""

from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, exp, f32, length, soft_edge, unit
from ..kernels.streams import noise
from ..scene.colour import CHANNELS, GREEN
from ..scene.keys import MarkNoise
from ..scene.sphere import stretch
from ..scene.spots import Spots
from ..scene.tissue import Disc
from .background import Background
from .clarity import grid_light, is_spot_seen
from .outlines import disc_distance, in_disc_radii, outlines
from .planes import SPARE
from .shapes import (
    ALONG_X,
    ALONG_Y,
    HALF_LENGTH,
    HALF_WIDTH,
    KEY,
    OWNER,
    STRENGTH,
    Layer,
    Style,
    X,
    Y,
    layers_of,
)
from .staging import Instrument, Scene
from .view import (
    LATTICE_COS,
    LATTICE_SIN,
    View,
    in_whole_vectors,
    is_far_out,
    px_per_mm,
    resolved,
    span,
    to_pixel,
    to_retina,
)

SMALLEST_PX = 0.6  # a smaller mark is spread over this radius, and is fainter for it
SMALLEST_LABELLED_PX = 0.3
LABELLED_COVER = f32(0.5)
BOX_MARGIN_PX = 2
BOX_MARGIN_PER_MM = 0.04  # as a share, since the scale changes across a large mark
HEADING_PROBE_MM = 0.01
# Features of a mark's noises for each of its half-lengths or half-widths. Estimates, not measurements.
STRANDS_ALONG, STRANDS_ACROSS, RAGS = f32(0.5), f32(4), f32(1.7)
STRAND_DEPTH = f32(0.6)  # a longer strand is deeper too, by this share
DISC_EDGE_STEEPNESS = f32(9)  # per disc radius, where the disc cuts a mark off
DISC_EXTENT, MARK_EXTENT = 1.1, 4  # in half-heights and half-lengths: safely beyond their ragged outlines
# Columns of the scratch table: a mark's place and size in pixels, and its box.
PLACED = COLUMN, ROW, PX_PER_MM, TOP, BOTTOM, LEFT, RIGHT = range(7)


class _Setting(NamedTuple):
    frame: View  # numba takes an attribute named `view` for NumPy's
    disc: Disc
    instrument: Instrument
    background: Background
    texture_key: int


def paint_spots(scene: Scene, background: Background, light: np.ndarray) -> np.ndarray | None:
    """Those of the eye. Returns the owners of a `Photograph`."""
    owners = np.zeros(light.shape[1:], np.uint16)  # pages of zeros cost nothing until they are used
    setting = _Setting(scene.view, scene.disc, scene.instrument, background, scene.eye.tissue.key)
    _paint(scene.eye.lesions, True, setting, light, owners)
    _paint(scene.eye.glints, False, setting, light, owners)
    return owners if len(scene.eye.lesions) else None


def paint_dust(scene: Scene, background: Background, light: np.ndarray) -> None:
    if len(scene.camera.dust):
        setting = _Setting(scene.view.of_aperture(), scene.disc, scene.instrument, background, 0)
        _paint(scene.camera.dust, False, setting, light, np.zeros(light.shape[1:], np.uint16))


def _paint(spots: Spots, labelled: bool, setting: _Setting, light: np.ndarray, owners: np.ndarray) -> None:
    for layer in layers_of(spots, labelled) if len(spots) else ():
        _paint_layer(layer, setting, light, owners, np.zeros((len(layer.marks), len(PLACED))))


@inline
def _place(mark: np.ndarray, style: Style, view: View, placed: np.ndarray) -> None:
    column, row = to_pixel(view, mark[X], mark[Y])
    if is_far_out(view, column, row):
        return
    ahead = to_pixel(
        view, mark[X] + HEADING_PROBE_MM * mark[ALONG_X], mark[Y] + HEADING_PROBE_MM * mark[ALONG_Y]
    )
    across, down = unit(ahead[0] - column, ahead[1] - row)
    scale = px_per_mm(view, column, row)
    reach = scale * (1 + 0.5 * style.softness) / (1 - style.raggedness)
    reach *= 1 + BOX_MARGIN_PER_MM * max(mark[HALF_LENGTH], mark[HALF_WIDTH])
    half_length, half_width = reach * mark[HALF_LENGTH] / (1 - style.streaks), reach * mark[HALF_WIDTH]
    wide = length(half_length * across, half_width * down) + BOX_MARGIN_PX
    high = length(half_length * down, half_width * across) + BOX_MARGIN_PX
    left, right = span(column - wide, column + wide, view.width)
    placed[COLUMN], placed[ROW], placed[PX_PER_MM] = column, row, scale
    placed[TOP], placed[BOTTOM] = span(row - high, row + high if right > left else -1.0, view.height)
    placed[LEFT], placed[RIGHT] = in_whole_vectors(left, right, view.width)


@inline
def _ragged_outline(style: Style, key: int, a: Real, b: Real) -> tuple[Real, Real]:
    """The distance from a mark's centre, 1 on its outline, and how much longer the strand there is.

    `a` and `b` run along and across the mark, in its half-length and half-width.
    """
    strand = f32(style.streaks) * noise(key + MarkNoise.STRANDS, STRANDS_ALONG * a, STRANDS_ACROSS * b)
    rags = f32(style.raggedness) * noise(key + MarkNoise.OUTLINE, RAGS * a, RAGS * b)
    outline = length(a * (f32(1) - strand), b) * (f32(1) + rags)
    return max(outline, f32(1 - style.level) - b), strand


@inline
def _shown_owner(
    mark: np.ndarray, style: Style, placed: np.ndarray, setting: _Setting, planes: np.ndarray
) -> int:
    """The mark's owner if it can be seen, and otherwise 0."""
    view, column, row, scale = setting.frame, placed[COLUMN], placed[ROW], placed[PX_PER_MM]
    if mark[OWNER] == 0 or mark[HALF_WIDTH] * scale <= SMALLEST_LABELLED_PX:
        return 0
    light, veil = grid_light(setting.instrument, setting.background, column, row)
    is_ring = style.spares_disc and disc_distance(setting.disc, mark[X], mark[Y]) < 1
    if not is_ring and 0 <= row < view.height - 1 and 0 <= column < view.width - 1:
        light = planes[GREEN, int(row + 0.5), int(column + 0.5)]  # with the vessel or the lesion behind it
    sizes = mark[HALF_WIDTH] * scale, mark[HALF_LENGTH] * scale
    change = style.tint[GREEN] * mark[STRENGTH]
    return int(mark[OWNER]) * is_spot_seen(setting.instrument, view, column, row, sizes, change, light, veil)


@inline
def _cover(
    mark: np.ndarray,
    style: Style,
    placed: np.ndarray,
    setting: _Setting,
    planes: np.ndarray,
    owners: np.ndarray,
) -> None:
    view, disc, key, pixel = setting.frame, setting.disc, int(mark[KEY]), 1 / placed[PX_PER_MM]
    half_width, half_length = (
        max(mark[HALF_WIDTH], SMALLEST_PX * pixel),
        max(mark[HALF_LENGTH], SMALLEST_PX * pixel),
    )
    strength = f32(mark[STRENGTH] * mark[HALF_WIDTH] * mark[HALF_LENGTH] / (half_width * half_length))
    steepness = f32(1 / length(style.softness, pixel / half_width))
    on_map = stretch(view.curvature, mark[X], mark[Y])
    per_length, per_width = f32(1 / (half_length * on_map)), f32(1 / (half_width * on_map))
    centre_x, centre_y, along_x, along_y = f32(mark[X]), f32(mark[Y]), f32(mark[ALONG_X]), f32(mark[ALONG_Y])
    texture, frequency = f32(style.texture * resolved(style.texture_mm, view)), f32(1 / style.texture_mm)
    owner = np.uint16(_shown_owner(mark, style, placed, setting, planes))
    reach = DISC_EXTENT * disc.half_height + MARK_EXTENT * half_length
    meets_disc = style.spares_disc and length(mark[X] - disc.x, mark[Y]) < reach + disc.half_width
    cos, sin = f32(LATTICE_COS), f32(LATTICE_SIN)
    left, right = int(placed[LEFT]), int(placed[RIGHT])
    for row in range(int(placed[TOP]), int(placed[BOTTOM])):
        depths, shown = planes[SPARE, row, left:right], owners[row, left:right]
        for column in range(len(depths)):
            x, y = to_retina(view, left + column, row)
            a = ((x - centre_x) * along_x + (y - centre_y) * along_y) * per_length
            b = ((y - centre_y) * along_x - (x - centre_x) * along_y) * per_width
            outline, strand = _ragged_outline(style, key, a, b)
            cover = soft_edge((f32(1) - outline) * steepness)
            if meets_disc:
                u, v = in_disc_radii(disc, x, y)
                cover = min(cover, soft_edge((outlines(disc, u, v)[0] - f32(1)) * DISC_EDGE_STEEPNESS))
            varied = texture * noise(
                setting.texture_key + MarkNoise.TEXTURE,
                frequency * (cos * x + sin * y),
                frequency * (cos * y - sin * x),
            )
            depth = strength * cover * (f32(1) + STRAND_DEPTH * strand + varied)
            # Within a layer, a pixel belongs to the mark that is deepest there.
            takes = (
                (cover >= LABELLED_COVER) & (owner > 0) & ((depth > depths[column]) | (shown[column] == 0))
            )
            shown[column] = owner if takes else shown[column]
            depths[column] = max(depths[column], depth)


@kernel
def _paint_layer(
    layer: Layer, setting: _Setting, planes: np.ndarray, owners: np.ndarray, placed: np.ndarray
) -> None:
    """The spare plane and `placed` must be zero, and the plane is left so."""
    for number in range(len(layer.marks)):
        _place(layer.marks[number], layer.style, setting.frame, placed[number])
        if placed[number, BOTTOM] > placed[number, TOP]:
            _cover(layer.marks[number], layer.style, placed[number], setting, planes, owners)
    for number in range(len(layer.marks)):
        left, right = int(placed[number, LEFT]), int(placed[number, RIGHT])
        for row in range(int(placed[number, TOP]), int(placed[number, BOTTOM])):
            depths = planes[SPARE, row, left:right]
            for channel in range(len(CHANNELS)):
                light, tint = planes[channel, row, left:right], f32(layer.style.tint[channel])
                for column in range(len(depths)):
                    light[column] *= exp(tint * depths[column])
            for column in range(len(depths)):
                depths[column] = 0
