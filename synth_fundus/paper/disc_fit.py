"""The least-squares fit of the paper's disc model to a real disc, with its vessels masked out."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from ..settings.checks import SettingError
from .disc_model import PUBLISHED, UNITS_PER_WIDTH, ChannelModel, DiscModel

WINDOW_UNITS = 36  # the radius that is fitted
MIN_PIXELS, MAX_PIXELS = 200, 20_000
DARKEST_RED = 25  # below this, a pixel is outside the aperture
# In the order of the fitted vector: each channel's (z, a, sigma), two cones' (k, sigma_k), two centres.
_LOWER = [0, 0.002, 2] * 3 + [0, 1] * 2 + [-15] * 4
_UPPER = [400, 1, 30] * 3 + [255, 20] * 2 + [15] * 4


class DiscFit(NamedTuple):
    model: DiscModel
    centre_xy: tuple[float, float]  # pixels
    rms_error: float  # levels of 255


def fit_disc(image: ArrayLike, vessels: ArrayLike, disc_xy: tuple[float, float]) -> DiscFit:
    """Fit Eq. 4–7 to the disc near `disc_xy` in a uint8 RGB photograph whose field fills its width."""
    image, vessels = np.asarray(image), np.asarray(vessels)
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise SettingError(f"image must be uint8 RGB of shape (H, W, 3), not {image.dtype} {image.shape}")
    if vessels.shape != image.shape[:2]:
        raise SettingError(f"vessels must have the image's shape {image.shape[:2]}, not {vessels.shape}")
    unit = image.shape[1] / UNITS_PER_WIDTH
    masked = cv2.dilate((vessels > vessels.max() / 2).astype(np.uint8), np.ones((2 * round(unit) + 1,) * 2))
    rows, columns = np.nonzero((masked == 0) & (image[..., 0] > DARKEST_RED))
    x, y = (columns - disc_xy[0]) / unit, (rows - disc_xy[1]) / unit
    used = np.flatnonzero(np.hypot(x, y) < WINDOW_UNITS)
    if len(used) < MIN_PIXELS:
        raise SettingError(f"too few lit pixels free of vessels round disc_xy {disc_xy}: give it as (x, y)")
    used = used[:: 1 + len(used) // MAX_PIXELS]
    x, y, levels = x[used], y[used], image[rows[used], columns[used]]

    def errors(vector: np.ndarray) -> np.ndarray:
        return (_model(vector).colours(x - vector[15], y - vector[16]) - levels).ravel()

    red, green, blue = PUBLISHED[:3]
    start = [*red[:3], *green[:3], *blue[:3], *green[3:], *blue[3:], 0, 0, 0, 0]
    best = least_squares(errors, start, bounds=(_LOWER, _UPPER), x_scale="jac", ftol=1e-6)
    centre = (float(disc_xy[0] + unit * best.x[15]), float(disc_xy[1] + unit * best.x[16]))
    return DiscFit(_model(best.x), centre, float(np.sqrt(np.mean(best.fun**2))))


def _model(vector: np.ndarray) -> DiscModel:
    values = vector.tolist()
    red = ChannelModel._make([*values[0:3], *PUBLISHED.red[3:]])
    green, blue = (
        ChannelModel._make(values[3:6] + values[9:11]),
        ChannelModel._make(values[6:9] + values[11:13]),
    )
    return DiscModel(red, green, blue, *values[13:15])
