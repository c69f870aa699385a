"""Brings a photograph from any camera to the scale and contrast that a network expects."""

import cv2
import numpy as np

from benchmarks_seg.recipes import InferenceRecipe
from synth_fundus.files.field import field_diameter_px, on_black

NEUTRAL = 128
SURROUND = (NEUTRAL,) * 3
LOG_INTENSITY = np.log(np.arange(256, dtype=np.float32) + 10)  # the offset tames noise near black
BACKGROUND_SHRINK = 8
GREY_LEVELS_PER_DEVIATION = 7


def network_input(image: np.ndarray, fov: np.ndarray, recipe: InferenceRecipe) -> np.ndarray:
    """uint8 RGB, scaled by the field's diameter and flattened if the recipe says so."""
    image = on_black(image, fov)
    scale = recipe.field_px / field_diameter_px(fov)
    shape = (round(fov.shape[0] * scale), round(fov.shape[1] * scale))
    # Resampling blurs, which a scale within a few percent of 1 is not worth.
    if abs(scale - 1) > 0.03:
        image = resize(image, shape)
    return flattened(image, soft_mask(fov, image.shape[:2]) > 127, recipe) if recipe.flatten else image


def border_mode(recipe: InferenceRecipe) -> int:
    return cv2.BORDER_REFLECT_101 if recipe.mirror_border else cv2.BORDER_CONSTANT


def rescale_points(points: np.ndarray, before: tuple[int, ...], after: tuple[int, ...]) -> np.ndarray:
    """Rows of x and y, with pixel centres on whole numbers, in a picture that has been resized."""
    return (points + 0.5) * np.divide(after[1::-1], before[1::-1]) - 0.5


def resize(pixels: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    shrinking = shape[0] < pixels.shape[0]
    return cv2.resize(pixels, shape[1::-1], interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)


def soft_mask(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How much of each pixel the mask covers at another size, from 0 to 255."""
    return resize(mask.view(np.uint8) * np.uint8(255), shape)


def flattened(image: np.ndarray, fov: np.ndarray, recipe: InferenceRecipe) -> np.ndarray:
    """Log intensity less its local mean, by default in units of green's median absolute deviation.

    In log intensity a vessel has the same contrast however brightly it is lit, and a tone curve
    is only a gain. The surround becomes neutral grey.
    """
    inside = fov.view(np.uint8)
    size = image.shape[1::-1]
    detail = cv2.LUT(image, LOG_INTENSITY)
    coarse_size = (max(1, size[0] // BACKGROUND_SHRINK), max(1, size[1] // BACKGROUND_SHRINK))

    def local_sum(pixels: np.ndarray) -> np.ndarray:
        coarse = cv2.resize(pixels, coarse_size, interpolation=cv2.INTER_AREA)
        return cv2.GaussianBlur(coarse, (0, 0), recipe.background_px / BACKGROUND_SHRINK)

    weight = local_sum(inside.astype(np.float32))[..., None] + np.float32(1e-6)
    detail -= cv2.resize(local_sum(cv2.copyTo(detail, inside)) / weight, size)
    deviation = float(np.median(np.abs(detail[::3, ::3, 1][fov[::3, ::3]])))  # lesions barely move a median
    detail = cv2.copyTo(detail, inside)
    gain = recipe.gain or GREY_LEVELS_PER_DEVIATION / max(deviation, 1e-3)
    return cv2.addWeighted(detail, gain, detail, 0, NEUTRAL, dtype=cv2.CV_8U)
