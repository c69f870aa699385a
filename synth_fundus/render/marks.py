"""Paints lesions, glints and dust into the light, and notes which lesion shows at each pixel."""

from enum import IntEnum, unique
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import lane_array, load, store
from ..kernels.lanes import LANES, any_lane, count_from, keep_loops_small, where
from ..kernels.numerics import Real, bump, clamp01, direction, exp, f32, length, lerp, soft_edge, unit
from ..kernels.streams import jitter, noise, turned_noise
from ..scene.colour import BLUE, GREEN, RED
from ..scene.sphere import stretch
from ..scene.spots import Spots
from ..scene.tissue import Disc
from .background import Background, background_at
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
    X,
    Y,
    layers_of,
)
from .staging import Instrument, Scene
from .styles import Style
from .view import (
    LATTICE_COS,
    LATTICE_SIN,
    View,
    is_far_out,
    px_per_mm,
    resolved,
    span,
    to_pixel,
    to_retina,
)

SMALLEST_PX = 0.6  # a smaller mark is spread over this radius, and is fainter for it
SMALLEST_LABELLED_PX = 0.3
BOX_MARGIN_PX = 2
BOX_MARGIN_PER_MM = 0.04  # as a share, since the scale changes across a large mark
HEADING_PROBE_MM = 0.01
# These are estimates, not measurements.
RAGS = f32(1.5)  # features of the outline's noise for each half-length or half-width
LONGEST_RAG = f32(0.65)  # that noise is cut off here, which bounds the pixels to visit
SOFTNESS_PLAY, GRAIN_PLAY = 0.35, 0.8  # from mark to mark, either way, as shares of the style's
GLOW_PLAY = 0.7  # likewise, in each channel, from picture to picture
MOST_CRUMBLING = 0.6  # in half-widths, so that a small mark does not fall apart
OPAQUE_DEPTH = f32(0.5)  # from here on, a mark has the whole opacity of its style
# The choroid's vessels in atrophy: their length and spacing, their width in the noise's units, their winding.
RIBBON_LENGTH_MM, RIBBON_SPACING_MM, RIBBON_WIDTH, RIBBON_WINDING = 1.1, 0.24, 0.25, f32(1.6)
# People trace a lesion farther out in a blurred photograph. Fitted to IDRiD's tuning images.
TRACED_MARGIN_PER_BLUR = 0.4
TRACED_SMOOTHING = 0.6  # the share of the outline's crumbs and strands that they pass over
# A point needs this share of its style's least contrast, and a mark of this radius all of it.
POINT_CONTRAST_SHARE, BLOTCH_RADIUS_MM = 0.36, 0.12
DISC_EDGE_STEEPNESS = f32(9)  # per disc radius, where the disc cuts a mark off
DISC_EXTENT, MARK_EXTENT = 1.1, 4  # in half-heights and half-lengths: safely beyond their ragged outlines
# Columns of the scratch table: a mark's place and scale, and the ellipse that holds it, in pixels.
# That has a chord through its middle, and its lowest point lies `SLANT` to the right of the middle.
PLACED = COLUMN, ROW, PX_PER_MM, TOP, BOTTOM, HALF_HEIGHT, HALF_CHORD, SLANT = range(8)
_UNLABELLED = np.zeros((0, 0), np.uint16)  # the owners of spots that have none


@unique
class MarkNoise(IntEnum):
    GRAIN = 0  # these of the mark's key
    OUTLINE = 1
    SOFTNESS, GRAININESS = -1, -2  # single draws; those of its shape count from 0
    MOTTLE = 1000  # these of the tissue's key, far past the tissue's own
    RIBBONS = 1001
    RIBBON_BENDS = 1002
    TINT = 1003


class _Setting(NamedTuple):
    frame: View  # numba takes an attribute named `view` for NumPy's
    disc: Disc
    instrument: Instrument
    background: Background
    texture_key: int
    down: tuple[float, float]  # the way that blood sinks, on the map
    is_traced: bool


def paint_spots(scene: Scene, background: Background, light: np.ndarray) -> np.ndarray | None:
    """Those of the eye. Returns the owners of a `Photograph`."""
    setting, (height, width), owners = _setting(scene, background), scene.camera.size, None
    if len(scene.eye.lesions):
        owners = lane_array(height, width, dtype=np.uint16)
        _paint(scene.eye.lesions, setting, light, owners)
    _paint(scene.eye.glints, setting, light)
    return None if owners is None else owners[:, :width]


def paint_dust(scene: Scene, background: Background, light: np.ndarray) -> None:
    if len(scene.camera.dust):
        setting = _setting(scene, background)
        setting = setting._replace(frame=scene.view.of_aperture(), texture_key=scene.camera.lighting.key)
        _paint(scene.camera.dust, setting, light)


def _setting(scene: Scene, background: Background) -> _Setting:
    cos, sin = direction(scene.eye.torsion)
    is_traced, key = scene.camera.label_style == "traced", scene.eye.tissue.key
    return _Setting(scene.view, scene.disc, scene.instrument, background, key, (-sin, cos), is_traced)


def _paint(spots: Spots, setting: _Setting, light: np.ndarray, owners: np.ndarray = _UNLABELLED) -> None:
    for layer in layers_of(spots, owners is not _UNLABELLED) if len(spots) else ():
        _paint_layer(layer, setting, light, owners, np.zeros((len(layer.marks), len(PLACED))))


@inline
def _edge_mm(style: Style, mark: np.ndarray) -> float:
    usual = length(style.softness * mark[HALF_WIDTH], style.softness_mm)
    return usual * (1 + SOFTNESS_PLAY * jitter(int(mark[KEY]), MarkNoise.SOFTNESS.value))


@inline
def _crumbling_mm(style: Style, half_width: float) -> float:
    return min(style.crumbling_mm, MOST_CRUMBLING * half_width)


@inline
def _traced_margin_mm(style: Style, setting: _Setting, mark: np.ndarray) -> float:
    return style.generosity * _edge_mm(style, mark) + TRACED_MARGIN_PER_BLUR * setting.instrument.optics.blur


@inline
def _place(mark: np.ndarray, style: Style, setting: _Setting, placed: np.ndarray) -> None:
    view, width = setting.frame, mark[HALF_WIDTH]
    column, row = to_pixel(view, mark[X], mark[Y])
    if is_far_out(view, column, row):
        return
    ahead = to_pixel(
        view, mark[X] + HEADING_PROBE_MM * mark[ALONG_X], mark[Y] + HEADING_PROBE_MM * mark[ALONG_Y]
    )
    across, down = unit(ahead[0] - column, ahead[1] - row)
    scale = px_per_mm(view, column, row)
    rim_mm = max(_edge_mm(style, mark) / 2, _traced_margin_mm(style, setting, mark))
    reach = (
        scale * (1 + (rim_mm + _crumbling_mm(style, width)) / width) / (1 - LONGEST_RAG * style.raggedness)
    )
    reach *= 1 + BOX_MARGIN_PER_MM * max(mark[HALF_LENGTH], mark[HALF_WIDTH])
    half_length = reach * mark[HALF_LENGTH] / (1 - style.fraying) + BOX_MARGIN_PX
    half_width = reach * mark[HALF_WIDTH] + BOX_MARGIN_PX
    wide, high = (
        length(half_length * across, half_width * down),
        length(half_length * down, half_width * across),
    )
    left, right = span(column - wide, column + wide, view.width)
    placed[COLUMN], placed[ROW], placed[PX_PER_MM] = column, row, scale
    placed[TOP], placed[BOTTOM] = span(row - high, row + high if right > left else -1.0, view.height)
    placed[HALF_HEIGHT], placed[HALF_CHORD] = high, half_length * half_width / high
    placed[SLANT] = (half_length * half_length - half_width * half_width) * across * down / high


@inline
def _columns(placed: np.ndarray, row: int, width: int) -> range:
    """Where the lanes start that hold all of this row that the mark may reach."""
    down = (row - placed[ROW]) / placed[HALF_HEIGHT]
    middle, half = (
        placed[COLUMN] + placed[SLANT] * down,
        placed[HALF_CHORD] * np.sqrt(max(1 - down * down, 0)),
    )
    left, right = span(middle - half, middle + half, width)
    return range(left, right, LANES)


@inline
def _ragged_outlines(style: Style, key: int, a: Real, b: Real, grain: Real) -> tuple[Real, Real]:
    """The distance from a mark's centre, 1 on its outline: with its frayed ends, and without.

    `a` and `b` run along and across the mark, in its half-length and half-width.
    """
    rags = noise(key + MarkNoise.OUTLINE, RAGS * a + f32(0.5), RAGS * b + f32(0.5))
    ragged = f32(1) + f32(style.raggedness) * max(rags, -LONGEST_RAG)
    return length(a * (f32(1) - f32(style.fraying) * grain), b) * ragged, length(a, b) * ragged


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
    change = style.tint[GREEN] * mark[STRENGTH] * (1 - style.doming / 2)  # its mean within the outline
    least = style.least_contrast * lerp(
        POINT_CONTRAST_SHARE, 1.0, min(mark[HALF_WIDTH] / BLOTCH_RADIUS_MM, 1)
    )
    return int(mark[OWNER]) * is_spot_seen(
        setting.instrument, view, column, row, sizes, change, light, veil, least
    )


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
    steepness = f32(half_width / length(_edge_mm(style, mark), pixel))
    on_map = stretch(view.curvature, mark[X], mark[Y])
    per_length, per_width = f32(1 / (half_length * on_map)), f32(1 / (half_width * on_map))
    centre_x, centre_y, along_x, along_y = f32(mark[X]), f32(mark[Y]), f32(mark[ALONG_X]), f32(mark[ALONG_Y])
    mottle_shown = f32(resolved(style.mottle_mm, view))
    mottle_lattice = f32(LATTICE_COS / style.mottle_mm), f32(LATTICE_SIN / style.mottle_mm)
    grain_shown = f32(resolved(style.grain_mm[1], view))
    graininess = f32(style.grain * (1 + GRAIN_PLAY * jitter(key, MarkNoise.GRAININESS.value)))
    per_grain_length, per_grain_width = f32(1 / style.grain_mm[0]), f32(1 / style.grain_mm[1])
    crumbling = f32(_crumbling_mm(style, half_width) / half_width)
    margin = f32(setting.is_traced * _traced_margin_mm(style, setting, mark) / half_width)
    smoothing = f32(setting.is_traced * TRACED_SMOOTHING)
    owner = _shown_owner(mark, style, placed, setting, planes)
    reach = DISC_EXTENT * disc.half_height + MARK_EXTENT * half_length
    meets_disc = style.spares_disc and length(mark[X] - disc.x, mark[Y]) < reach + disc.half_width
    down_x, down_y = f32(setting.down[0]), f32(setting.down[1])
    upright, lying = along_x * down_x + along_y * down_y, along_x * down_y - along_y * down_x
    level = f32(style.level * length(half_length * upright, half_width * lying) / half_width)
    for row in range(int(placed[TOP]), int(placed[BOTTOM])):
        for column in _columns(placed, row, view.width):
            x, y = to_retina(view, count_from(column), row)
            dx, dy = x - centre_x, y - centre_y
            along, across = dx * along_x + dy * along_y, dy * along_x - dx * along_y
            grain = mottle = f32(0)
            if grain_shown:
                grain = grain_shown * noise(
                    key + MarkNoise.GRAIN, along * per_grain_length, across * per_grain_width
                )
            if mottle_shown:
                mottle = mottle_shown * turned_noise(
                    setting.texture_key + MarkNoise.MOTTLE, mottle_lattice, x, y
                )
            outline, unfrayed = _ragged_outlines(style, key, along * per_length, across * per_width, grain)
            below_level = level + (dx * down_x + dy * down_y) * per_width
            inside = min(f32(1) - outline + crumbling * mottle * min(outline, f32(1)), below_level)
            cover = soft_edge(inside * steepness)
            broadly_inside = min(f32(1) - unfrayed, below_level)
            is_marked = lerp(inside, broadly_inside, smoothing) + margin >= 0
            if meets_disc:
                u, v = in_disc_radii(disc, x, y)
                off_disc = outlines(disc, u, v)[0] - f32(1)
                cover = min(cover, soft_edge(off_disc * DISC_EDGE_STEEPNESS))
                is_marked &= off_disc >= 0
            dome = f32(1) - f32(style.doming) * min(outline * outline, f32(1))
            depth = strength * cover * dome * (f32(1) + f32(style.mottle) * mottle + graininess * grain)
            deepest = load(planes, (SPARE, row, column))
            store(planes, (SPARE, row, column), max(deepest, depth))
            if owner:  # within a layer, a pixel belongs to the mark that is deepest there
                shown = load(owners, (row, column))
                store(
                    owners, (row, column), where(is_marked & ((depth > deepest) | (shown == 0)), owner, shown)
                )


@inline
def _left_by_choroid(style: Style, setting: _Setting, row: int, column: int) -> Real:
    """Of a mark's depth. Where the pigment has gone, the choroid's vessels wind over the pale sclera."""
    key, shown = setting.texture_key, f32(style.choroid * resolved(RIBBON_SPACING_MM / 2, setting.frame))
    x, y = to_retina(setting.frame, count_from(column), row)
    u, v = LATTICE_COS * x + LATTICE_SIN * y, LATTICE_COS * y - LATTICE_SIN * x
    bend = RIBBON_WINDING * noise(key + MarkNoise.RIBBON_BENDS, x, y)
    ridge = noise(
        key + MarkNoise.RIBBONS, u * f32(1 / RIBBON_LENGTH_MM), v * f32(1 / RIBBON_SPACING_MM) + bend
    )
    return f32(1) - shown * bump(ridge * f32(1 / RIBBON_WIDTH))


@inline
def _tint(
    style: Style, setting: _Setting, depth: Real, channel: int, row: int, column: int, planes: np.ndarray
) -> None:
    """An opaque mark first puts the bare fundus in place of what lies behind it."""
    light = load(planes, (channel, row, column))
    if style.opacity > 0:
        hidden = f32(style.opacity) * clamp01(depth * (f32(1) / OPAQUE_DEPTH))
        light = lerp(light, background_at(setting.background, channel, row, column), hidden)
    play = jitter(setting.texture_key + MarkNoise.TINT, channel)
    starved = (channel == BLUE) * setting.instrument.sensor.blue_starvation * style.tint[GREEN]
    light *= exp(f32(style.tint[channel] + play * style.tint_play[channel] - starved) * depth)
    if style.glow[channel] > 0:
        glow = f32(style.glow[channel] * (1 + GLOW_PLAY * play))
        light += glow * background_at(setting.background, GREEN, row, column) * depth
    store(planes, (channel, row, column), light)


@kernel
def _paint_layer(
    layer: Layer, setting: _Setting, planes: np.ndarray, owners: np.ndarray, placed: np.ndarray
) -> None:
    """The spare plane and `placed` must be zero, and the plane is left so."""
    keep_loops_small()
    style = layer.style
    for number in range(len(layer.marks)):
        _place(layer.marks[number], style, setting, placed[number])
        if placed[number, BOTTOM] > placed[number, TOP]:
            _cover(layer.marks[number], style, placed[number], setting, planes, owners)
    for number in range(len(layer.marks)):
        for row in range(int(placed[number, TOP]), int(placed[number, BOTTOM])):
            for column in _columns(placed[number], row, setting.frame.width):
                depth = load(planes, (SPARE, row, column))
                if any_lane(depth > 0):
                    store(planes, (SPARE, row, column), 0)
                    if style.choroid > 0:
                        depth *= _left_by_choroid(style, setting, row, column)
                    _tint(style, setting, depth, RED, row, column, planes)
                    _tint(style, setting, depth, GREEN, row, column, planes)
                    _tint(style, setting, depth, BLUE, row, column, planes)
