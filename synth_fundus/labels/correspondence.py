"""Where each point of one photograph lies in another of the same eye."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..kernels.compiled import kernel
from ..render.view import View, to_pixel, to_retina
from ..settings.checks import SettingError
from .metadata import PROJECTION

SAME_EYE = ("seed", "split", "index", "preset", "eye")


def correspondence(first: Any, second: Any) -> np.ndarray:
    """Find where each pixel of one photograph lies in another photograph of the same eye.

    Args:
        first: A `Sample`, or a row of a data set that has the columns `fov` and `metadata`.
        second: Another sample or row of the same eye. It may have another size, shot or camera.

    Returns:
        A float32 array of shape H×W×2, with the height and width of `first`. `xy[row, column]` is the
        position (x, y) of that pixel in `second`, or NaN if the point is outside either field of view.

    Raises:
        SettingError: The metadata shows that the two are photographs of different eyes.
    """
    (first_fov, first_about), (second_fov, second_about) = _read("first", first), _read("second", second)
    for name in SAME_EYE:
        values = first_about[name], second_about[name]
        if None not in values and values[0] != values[1]:
            raise SettingError(
                f"first and second show different eyes, with {name} {values[0]!r} and {values[1]!r}: "
                "change only shot or the camera's settings between them"
            )
    xy = np.empty((*first_fov.shape, 2), np.float32)
    first_view, second_view = _view(first_fov, first_about), _view(second_fov, second_about)
    _fill(first_view, first_fov, second_view, second_fov, np.empty((2, first_view.width)), xy)
    return xy


def _read(name: str, sample: Any) -> tuple[np.ndarray, Mapping[str, Any]]:
    try:
        fov, about = (
            sample[key] if isinstance(sample, Mapping) else getattr(sample, key)
            for key in ("fov", "metadata")
        )
        about["projection"]
        return np.asarray(fov).astype(np.uint8).reshape(np.shape(fov)[-2:]), about
    except (AttributeError, LookupError, TypeError, ValueError):
        raise SettingError(
            f"{name} must be a sample of generator 3 or later, or a single row with its fov and metadata"
        ) from None


def _view(fov: np.ndarray, about: Mapping[str, Any]) -> View:
    height, width = fov.shape
    return View(height, width, radius=0.0, **{name: float(about["projection"][name]) for name in PROJECTION})


@kernel
def _fill(
    first: View, first_fov: np.ndarray, second: View, second_fov: np.ndarray, work: np.ndarray, xy: np.ndarray
) -> None:
    xs, ys = work[0], work[1]
    for row in range(first.height):
        for column in range(first.width):  # apart from the look-ups below, so that it vectorises
            x, y = to_retina(first, column, row)
            xs[column], ys[column] = to_pixel(second, x, y)
        for column in range(first.width):
            x, y = xs[column], ys[column]
            in_frame = -0.5 <= x < second.width - 0.5 and -0.5 <= y < second.height - 0.5
            seen = first_fov[row, column] and in_frame and second_fov[int(y + 0.5), int(x + 0.5)]
            xy[row, column, 0], xy[row, column, 1] = (x, y) if seen else (np.nan, np.nan)
