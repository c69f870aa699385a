"""Blur and colour fringes, as one separable filter whose centre moves with the channel and the place."""

import math

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, clamp01, exp, f32, length
from ..scene.camera import Framing, Optics
from ..scene.colour import CHANNELS
from .planes import SPARE
from .staging import Scene
from .view import View, in_whole_vectors, span

SHARPEST_PX = 0.35  # a narrower Gaussian could not shift by part of a pixel
CHANNEL_BLUR = (1.2, 1.0, 1.15)  # the camera is focused in green; fitted to the tuning images
FILTER_REACH_SIGMAS = 2.4
SPAN_MARGIN_PX = 3  # for the sharpest filter and the sharpest aperture


def lit_spans(scene: Scene) -> np.ndarray:
    """For each row, the first and one past the last pixel whose light can pass the aperture."""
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
        spans[row, 0], spans[row, 1] = in_whole_vectors(left, right, view.width)


def defocus(optics: Optics, view: View, planes: np.ndarray) -> None:
    """Filter the light in place, through the spare plane."""
    for channel in CHANNELS:
        shift = (1.0, 0.0, optics.blue_fringe)[channel]
        blur, stretch = (optics.blur * CHANNEL_BLUR[channel], optics.fringe_radial * shift)
        down = _taps(
            view, view.height, view.centre_y, blur, optics.defocus_y, optics.fringe_y * shift, stretch
        )
        across = _taps(
            view, view.width, view.centre_x, blur, optics.defocus_x, optics.fringe_x * shift, stretch
        )
        padded = np.empty(view.width + len(across) - 1, f32)
        _filter(planes[channel], down, across, planes[SPARE, : len(down)], padded)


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
    taps = np.empty((2 * int(reach + 0.5) + 1, count), f32)
    _fill_taps(taps, centre, view.radius, blur, defocus, shift, stretch)
    return taps


@kernel
def _fill_taps(
    taps: np.ndarray, centre: float, radius: float, blur: float, defocus: float, shift: float, stretch: float
) -> None:
    for pixel in range(taps.shape[1]):
        place = (pixel - centre) / radius
        middle, sigma = (len(taps) // 2 + shift + stretch * place, blur_at(blur, defocus, place))
        total = 0.0
        for tap in range(len(taps)):
            away = (tap - middle) / sigma
            taps[tap, pixel] = exp(-0.5 * away * away)
            total += taps[tap, pixel]
        for tap in range(len(taps)):
            taps[tap, pixel] /= total


@inline
def _filter_across(source: np.ndarray, taps: np.ndarray, padded: np.ndarray, target: np.ndarray) -> None:
    width, margin = len(source), len(taps) // 2
    inner, weights = padded[margin:], taps[0]
    for column in range(margin):
        padded[column], inner[width + column] = source[0], source[width - 1]
    for column in range(width):
        inner[column] = source[column]
    for column in range(width):
        target[column] = weights[column] * padded[column]
    for tap in range(1, len(taps), 2):  # two at a time halves the memory traffic
        weights, next_weights, shifted, next_shifted = (
            taps[tap],
            taps[tap + 1],
            padded[tap:],
            padded[tap + 1 :],
        )
        for column in range(width):
            total = target[column] + weights[column] * shifted[column]
            target[column] = total + next_weights[column] * next_shifted[column]


@inline
def _slot(ring: np.ndarray, row: int, height: int) -> int:
    return min(max(row, 0), height - 1) % len(ring)


@kernel
def _filter(
    plane: np.ndarray, down: np.ndarray, across: np.ndarray, ring: np.ndarray, padded: np.ndarray
) -> None:
    """Rows that have been filtered across wait in `ring`, which is small enough to stay in the cache."""
    height, width = plane.shape
    margin = len(down) // 2
    for row in range(-margin, height):
        if row + margin < height:
            _filter_across(plane[row + margin], across, padded, ring[_slot(ring, row + margin, height)])
        if row < 0:
            continue
        target, weight, source = plane[row], down[0, row], ring[_slot(ring, row - margin, height)]
        for column in range(width):
            target[column] = weight * source[column]
        for tap in range(1, len(down), 2):
            weight, source = down[tap, row], ring[_slot(ring, row + tap - margin, height)]
            next_weight, next_source = down[tap + 1, row], ring[_slot(ring, row + tap + 1 - margin, height)]
            for column in range(width):
                target[column] = target[column] + weight * source[column] + next_weight * next_source[column]
