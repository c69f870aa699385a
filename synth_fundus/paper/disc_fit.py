"""The least-squares fit of the paper's disc model to a real disc, with its vessels masked out."""

import os
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares

from ..files.whole import write_whole
from ..settings.checks import SettingError
from ..settings.config_file import settings_text
from ..settings.disc_model import DISC_MODEL_LIMITS
from .disc_model import PUBLISHED, UNITS_PER_WIDTH, DiscModel, plateau_radius

WINDOW_UNITS = 36  # the radius that is fitted
WIDEST_PLATEAU_UNITS = 27  # one that reaches the edge of the window describes the lighting, not the disc
EXCESS_COST = 10  # a plateau one unit wider than that weighs as much as missing every pixel by this
MIN_PIXELS, MAX_PIXELS = 200, 20_000
DARKEST_RED = 25  # below this, a pixel is outside the aperture
FARTHEST_CENTRE_UNITS = 15  # of the plateau from the given place, and of the cone from the plateau


class DiscFit(NamedTuple):
    """The result of `fit_disc`. Pass it as the setting `disc_model` to use it in the preset `paper`.

    Args:
        model: The fitted model, which has the parameters of each channel as `red`, `green` and `blue`.
        centre_xy: The fitted centre of the disc, as (x, y) in pixels.
        rms_error: The root-mean-square difference between model and photograph, on a scale of 0 to 255.
    """

    model: DiscModel
    centre_xy: tuple[float, float]  # pixels
    rms_error: float  # levels of 255

    @property
    def parameters(self) -> tuple[float, ...]:
        """The model's 13 numbers as a tuple, in the order in which the setting `disc_model` takes them."""
        return self.model.parameters

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fit as a config file for the preset `paper`.

        Args:
            path: The TOML file to write.

        Raises:
            FileExistsError: The file exists already.
        """
        if Path(path).exists():
            raise FileExistsError(f"{path} exists: remove it, or choose another name")
        text = settings_text({"disc_model": self.parameters}, "An optic disc, for use with preset paper.")
        write_whole(Path(path), text.encode())


def fit_disc(image: ArrayLike, vessels: ArrayLike, disc_xy: tuple[float, float]) -> DiscFit:
    """Fit the disc model of Magnusson et al. (Eq. 4–7) to the optic disc of a photograph.

    Args:
        image: A uint8 RGB array of shape H×W×3, whose field of view fills its width.
        vessels: The photograph's vessel mask, of shape H×W. Vessel pixels are left out of the fit.
        disc_xy: The rough centre of the disc, as (x, y) in pixels.

    Returns:
        A `DiscFit`.
    """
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

    # The fitted vector: the cone's centre, the plateau's, and the model's parameters.
    def errors(vector: np.ndarray) -> np.ndarray:
        model = _model(vector)
        excess = [max(0.0, plateau_radius(channel) - WIDEST_PLATEAU_UNITS) for channel in model[:3]]
        misses = model.colours(x - vector[2], y - vector[3]) - levels
        return np.append(misses, np.multiply(excess, EXCESS_COST * np.sqrt(levels.size)))

    limits = [(-FARTHEST_CENTRE_UNITS, FARTHEST_CENTRE_UNITS)] * 4 + list(DISC_MODEL_LIMITS.values())
    start = [0, 0, 0, 0, *PUBLISHED.parameters]
    best = least_squares(errors, start, bounds=np.transpose(limits), x_scale="jac", ftol=1e-6)
    centre = (float(disc_xy[0] + unit * best.x[2]), float(disc_xy[1] + unit * best.x[3]))
    return DiscFit(_model(best.x), centre, float(np.sqrt(np.mean(best.fun[: levels.size] ** 2))))


def _model(vector: np.ndarray) -> DiscModel:
    cone_x, cone_y, _, _, *parameters = vector.tolist()
    return DiscModel.from_parameters(parameters)._replace(cone_x=cone_x, cone_y=cone_y)
