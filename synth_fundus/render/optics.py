"""Blur and colour fringes, as one separable filter whose centre moves with the channel and the place."""

import math
from typing import NamedTuple

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lane_access import gather, lane_array, load, store
from ..kernels.lanes import LANES, as_f32, as_f64, count_from, keep_loops_small
from ..kernels.numerics import Real, clamp01, exp, f32, length
from ..scene.camera import Framing, Optics
from ..scene.colour import CHANNELS
from .staging import Scene
from .view import View, span

SHARPEST_PX = 0.35  # a narrower Gaussian could not shift by part of a pixel
CHANNEL_BLUR = (1.2, 1.0, 1.15)  # the camera is focused in green; fitted to the tuning images
FILTER_REACH_SIGMAS = 2.4
ROWS = 4  # they are filtered together, and share what they read; each has its own sum in the code
SPAN_MARGIN_PX = 3  # for the sharpest filter and the sharpest aperture


class _Scratch(NamedTuple):
    ring: np.ndarray  # rows that have been filtered across wait here, where they stay in the cache
    padded: np.ndarray
    weights: np.ndarray  # [row of the ring, one of the `ROWS` that are filtered down]


def lit_spans(scene: Scene) -> np.ndarray:
    """For each row, the pixels whose light may pass the aperture: a multiple of `LANES`, and the end."""
    (framing, _, optics, _), view = scene.instrument, scene.view
    blur = max(CHANNEL_BLUR) * optics.blur + abs(optics.defocus_x) + abs(optics.defocus_y)
    shift = abs(optics.fringe_x) + abs(optics.fringe_y) + abs(optics.fringe_radial)
    margin = (FILTER_REACH_SIGMAS * blur + shift) / view.mm_per_px + SPAN_MARGIN_PX
    margin += view.radius * (
        optics.aperture_softness + abs(optics.red_aperture_x) + abs(optics.red_aperture_y)
    )
    spans = np.empty((view.height, 2), np.int64)
    _fill_spans(framing, view, margin, spans)
    return spans


@inline
def _half_chord(radius: float, from_centre: float) -> float:
    return np.sqrt(max(radius * radius - from_centre * from_centre, 0.0))


@kernel
def _fill_spans(framing: Framing, view: View, margin: float, spans: np.ndarray) -> None:
    for row in range(view.height):
        down = row - view.centre_y
        is_by_tab = abs(down - framing.tab_y * view.radius) < framing.tab_radius * view.radius + margin
        half = _half_chord(view.radius * (1 + framing.tab_radius * is_by_tab) + margin, down)
        left, right = span(view.centre_x - half, view.centre_x + half, view.width)
        spans[row, 0], spans[row, 1] = left // LANES * LANES, right if half else 0


def defocus(optics: Optics, view: View, spans: np.ndarray, planes: np.ndarray) -> None:
    """Filter the light in place, within the `lit_spans`."""
    for channel in CHANNELS:
        shift = (1.0, 0.0, optics.blue_fringe)[channel]
        blur, stretch = (optics.blur * CHANNEL_BLUR[channel], optics.fringe_radial * shift)
        down = _taps(
            view, view.height, view.centre_y, blur, optics.defocus_y, optics.fringe_y * shift, stretch
        )
        across = _taps(
            view, view.width, view.centre_x, blur, optics.defocus_x, optics.fringe_x * shift, stretch
        )
        read_rows = len(down) + ROWS - 1
        scratch = _Scratch(
            ring=lane_array(1 << (read_rows + ROWS - 2).bit_length(), view.width),
            padded=lane_array(ROWS, view.width + len(across)),
            weights=np.zeros((read_rows, ROWS), f32),
        )
        _filter(planes[channel], view.width, spans, down, across, scratch)


@inline
def blur_at(blur: Real, defocus: Real, place: Real) -> Real:
    """Along one axis, at a place in aperture radii."""
    return length(blur, defocus * clamp01(0.5 + 0.5 * place * np.sign(defocus)))


def _taps(view: View, count: int, centre: float, *millimetres: float) -> np.ndarray:
    """Weights [tap, pixel] along one axis."""
    blur, defocus, shift, stretch = (value / view.mm_per_px for value in millimetres)
    blur = max(blur, SHARPEST_PX)
    farthest_shift = abs(stretch) * count / 2 / view.radius
    reach = FILTER_REACH_SIGMAS * math.sqrt(blur * blur + defocus * defocus) + abs(shift) + farthest_shift
    taps = lane_array(2 * int(reach + 0.5) + 1, count)
    _fill_taps(taps, centre, view.radius, blur, defocus, shift, stretch)
    return taps


@kernel
def _fill_taps(
    taps: np.ndarray, centre: float, radius: float, blur: float, defocus: float, shift: float, stretch: float
) -> None:
    for pixel in range(0, taps.shape[1], LANES):
        place = (as_f64(count_from(pixel)) - centre) / radius
        middle, sigma = (len(taps) // 2 + shift + stretch * place, blur_at(blur, defocus, place))
        total = 0.0
        for tap in range(len(taps)):
            away = (tap - middle) / sigma
            weight = as_f32(exp(-0.5 * away * away))
            store(taps, (tap, pixel), weight)
            total += as_f64(weight)
        for tap in range(len(taps)):
            store(taps, (tap, pixel), as_f64(load(taps, (tap, pixel))) / total)


@inline
def _columns(spans: np.ndarray, top: int) -> range:
    """Where the lit lanes start, in the `ROWS` rows from `top` on."""
    first, last = min(max(top, 0), len(spans) - 1), min(max(top + ROWS - 1, 0), len(spans) - 1)
    return range(min(spans[first, 0], spans[last, 0]), max(spans[first, 1], spans[last, 1]), LANES)


@inline
def _pad(source: np.ndarray, width: int, margin: int, columns: range, padded: np.ndarray) -> None:
    """Copy a row, `margin` further on, with its first and last pixel repeated."""
    for column in range(0, margin, LANES):
        store(padded, column, source[0])
    for column in range(max(columns.start - margin, 0), min(columns.stop + margin + LANES, width), LANES):
        store(padded, column + margin, load(source, column))
    for column in range(0, margin, LANES):
        store(padded, margin + width + column, source[width - 1])


@inline
def _filter_across(padded: np.ndarray, taps: np.ndarray, columns: range, target: np.ndarray) -> None:
    for column in columns:
        first = second = third = fourth = f32(0)
        for tap in range(len(taps)):
            weights, at = load(taps, (tap, column)), column + tap
            first += weights * load(padded, (0, at))
            second += weights * load(padded, (1, at))
            third += weights * load(padded, (2, at))
            fourth += weights * load(padded, (3, at))
        store(target, (0, column), first)
        store(target, (1, column), second)
        store(target, (2, column), third)
        store(target, (3, column), fourth)


@inline
def _filter_down(ring: np.ndarray, weights: np.ndarray, top: int, columns: range, plane: np.ndarray) -> None:
    last = len(plane) - 1
    for column in columns:
        first = second = third = fourth = f32(0)
        for tap in range(len(weights)):
            light = load(ring, ((top + tap) & (len(ring) - 1), column))
            first += gather(weights, (tap, 0)) * light
            second += gather(weights, (tap, 1)) * light
            third += gather(weights, (tap, 2)) * light
            fourth += gather(weights, (tap, 3)) * light
        store(plane, (min(top + 3, last), column), fourth)  # past the last row, the right one is stored last
        store(plane, (min(top + 2, last), column), third)
        store(plane, (min(top + 1, last), column), second)
        store(plane, (top, column), first)


@kernel
def _filter(
    plane: np.ndarray,
    width: int,
    spans: np.ndarray,
    down: np.ndarray,
    across: np.ndarray,
    scratch: _Scratch,
) -> None:
    keep_loops_small()
    ring, padded, weights = scratch
    reach, passed = len(down) // 2, 0  # the ring counts its rows from `reach` above the picture
    for top in range(0, len(plane), ROWS):
        while passed < top + len(weights):
            columns, slot = _columns(spans, passed - reach), passed & (len(ring) - 1)
            for row in range(ROWS):
                source = plane[min(max(passed + row - reach, 0), len(plane) - 1)]
                _pad(source, width, len(across) // 2, columns, padded[row])
            _filter_across(padded, across, columns, ring[slot : slot + ROWS])
            passed += ROWS
        for row in range(ROWS):
            for tap in range(len(down)):
                weights[tap + row, row] = down[tap, top + row]
        _filter_down(ring, weights, top, _columns(spans, top), plane)
