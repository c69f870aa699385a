"""Blur and colour fringes, as one separable filter whose centre moves with the channel and the place."""

import numpy as np

from ..compiled import kernel
from ..numerics import exp, f32
from ..scene import Optics
from .view import View

SHARPEST_PX = 0.35  # a narrower Gaussian could not shift by part of a pixel
CHANNEL_BLUR = (1.2, 1.0, 1.15)  # the camera is focused in green


def defocus(optics: Optics, view: View, planes: np.ndarray) -> None:
    """Filter the first three planes in place. The fourth is scratch space."""
    for channel in range(3):
        sigma = max(optics.blur * CHANNEL_BLUR[channel] / view.mm_per_px, SHARPEST_PX)
        shift = (1.0, 0.0, optics.blue_fringe)[channel] / view.mm_per_px
        stretch = optics.fringe_radial * shift / view.radius
        down = _taps(view.height, view.centre_y, sigma, optics.fringe_y * shift, stretch)
        across = _taps(view.width, view.centre_x, sigma, optics.fringe_x * shift, stretch)
        _filter(planes[channel], down, across, planes[3], np.empty(view.width + len(across) - 1, f32))


def _taps(count: int, centre: float, sigma: float, shift: float, stretch: float) -> np.ndarray:
    """Weights [tap, pixel] along one axis."""
    farthest = abs(shift) + abs(stretch) * count / 2
    taps = np.empty((2 * int(2.4 * sigma + farthest + 0.5) + 1, count), f32)
    _fill_taps(taps, centre, sigma, shift, stretch)
    return taps


@kernel
def _fill_taps(taps: np.ndarray, centre: float, sigma: float, shift: float, stretch: float) -> None:
    for pixel in range(taps.shape[1]):
        middle = len(taps) // 2 + shift + stretch * (pixel - centre)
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
            weight, source = down[tap, row], scratch[min(max(row + tap - len(down) // 2, 0), height - 1)]
            for column in range(width):
                target[column] += weight * source[column]
