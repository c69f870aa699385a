"""Blur and colour fringes, as one separable filter whose centre moves with the channel and the place."""

import math

import numpy as np

from ..compiled import inline, kernel
from ..numerics import Real, clamp01, exp, f32, length
from ..scene import Optics
from .view import View

SHARPEST_PX = 0.35  # a narrower Gaussian could not shift by part of a pixel
CHANNEL_BLUR = (1.2, 1.0, 1.15)  # the camera is focused in green


def defocus(optics: Optics, view: View, planes: np.ndarray) -> None:
    """Filter the first three planes in place. The fourth is scratch space."""
    for channel in range(3):
        shift = (1.0, 0.0, optics.blue_fringe)[channel]
        blur, stretch = (optics.blur * CHANNEL_BLUR[channel], optics.fringe_radial * shift)
        down = _taps(
            view, view.height, view.centre_y, blur, optics.defocus_y, optics.fringe_y * shift, stretch
        )
        across = _taps(
            view, view.width, view.centre_x, blur, optics.defocus_x, optics.fringe_x * shift, stretch
        )
        _filter(planes[channel], down, across, planes[3], np.empty(view.width + len(across) - 1, f32))


@inline
def blur_at(blur: Real, defocus: Real, place: Real) -> Real:
    """Along one axis, at a place in aperture radii."""
    return length(blur, defocus * clamp01(0.5 + 0.5 * place * np.sign(defocus)))


def _taps(view: View, count: int, centre: float, *millimetres: float) -> np.ndarray:
    """Weights [tap, pixel] along one axis."""
    blur, defocus, shift, stretch = (value / view.mm_per_px for value in millimetres)
    blur = max(blur, SHARPEST_PX)
    reach = (
        2.4 * math.sqrt(blur * blur + defocus * defocus) + abs(shift) + abs(stretch) * count / 2 / view.radius
    )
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


@kernel
def _filter(
    plane: np.ndarray, down: np.ndarray, across: np.ndarray, scratch: np.ndarray, padded: np.ndarray
) -> None:
    height, width = plane.shape
    margin = len(across) // 2
    for row in range(height):
        source, inner, target = plane[row], padded[margin:], scratch[row]
        for column in range(width):
            inner[column] = source[column]
            target[column] = 0
        for column in range(margin):
            padded[column], inner[width + column] = source[0], source[width - 1]
        for tap in range(len(across)):
            weights, shifted = across[tap], padded[tap:]
            for column in range(width):
                target[column] += weights[column] * shifted[column]
    for row in range(height):
        target = plane[row]
        for column in range(width):
            target[column] = 0
        for tap in range(len(down)):
            weight, source = (down[tap, row], scratch[min(max(row + tap - len(down) // 2, 0), height - 1)])
            for column in range(width):
                target[column] += weight * source[column]
