"""Changes of colour, contrast, sharpness and noise that stand in for other cameras."""

from functools import cache
from typing import Any

import albumentations as A
import cv2
import numpy as np

from benchmarks_seg.inputs import NEUTRAL
from benchmarks_seg.recipes import PATCH_PX, TrainingRecipe


def colour_augmentation(recipe: TrainingRecipe) -> A.Compose:
    if recipe.augmentation == "basic":  # the paper's: brightness, contrast and noise
        return A.Compose([A.RandomBrightnessContrast(p=1), SensorNoise(8, recipe.patch_px, p=1)])
    if recipe.augmentation == "uneven":  # keeps the differences of hue between neighbouring vessels
        return A.Compose([UnevenGain(p=0.9), SensorNoise(5, recipe.patch_px, p=0.3)])
    return A.Compose(
        [
            ChannelMix(p=0.9),
            A.GaussianBlur(sigma_limit=(0.4, 1.3), blur_limit=(7, 7), p=0.2),
            SensorNoise(8, recipe.patch_px, p=0.4),
        ]
    )


class ChannelMix(A.ImageOnlyTransform):
    """Gains and cross-talk about neutral grey. Red and blue vary most: cameras clip one, starve the other."""

    def get_params(self) -> dict[str, Any]:
        random = self.random_generator
        gains = np.diag([random.uniform(0, 1.8), 1, random.uniform(0, 1.6)])
        gains[::2, 1] = random.uniform(-0.15, 0.3, 2)
        mix = gains * np.exp(random.uniform(-0.5, 0.45))
        return {"matrix": np.column_stack([mix, NEUTRAL * (1 - mix.sum(axis=1)) + random.normal(0, 2, 3)])}

    def apply(self, image: np.ndarray, matrix: np.ndarray, **_: Any) -> np.ndarray:
        return cv2.transform(image, matrix)


class UnevenGain(A.ImageOnlyTransform):
    """Contrast that drifts across a patch, most of all in red, which is often near clipping."""

    def get_params(self) -> dict[str, Any]:
        random = self.random_generator
        overall = random.uniform((-0.9, 0, -1), (0.3, 0, 0.3)) + random.uniform(-0.3, 0.3)
        drift = random.normal(0, (0.4, 0, 0.2), (3, 3, 3)) + random.normal(0, 0.2, (3, 3, 1))
        return {"gains": np.exp(overall + drift).astype(np.float32)}

    def apply(self, image: np.ndarray, gains: np.ndarray, **_: Any) -> np.ndarray:
        uneven = (image - np.float32(NEUTRAL)) * cv2.resize(gains, image.shape[1::-1])
        return cv2.addWeighted(uneven, 1, uneven, 0, NEUTRAL, dtype=cv2.CV_8U)


class SensorNoise(A.ImageOnlyTransform):
    """Gaussian noise cut from a sheet that is drawn once, which is far cheaper than drawing it anew."""

    def __init__(self, max_deviation: float, patch_px: int, p: float) -> None:
        super().__init__(p=p)
        self.max_deviation, self.patch_px = max_deviation, patch_px

    def get_params(self) -> dict[str, Any]:
        random = self.random_generator
        sheet = _noise_sheets()[random.integers(2)]
        top, left = random.integers(len(sheet) - self.patch_px, size=2)
        noise = sheet[top : top + self.patch_px, left : left + self.patch_px]
        return {"noise": noise, "deviation": random.uniform(0, self.max_deviation)}

    def apply(self, image: np.ndarray, noise: np.ndarray, deviation: float, **_: Any) -> np.ndarray:
        return cv2.addWeighted(image, 1, noise, deviation, 0, dtype=cv2.CV_8U)


@cache
def _noise_sheets() -> tuple[np.ndarray, np.ndarray]:
    """White noise, and the coarser grain that demosaicing and compression leave."""
    white = np.random.default_rng(0).standard_normal((4 * PATCH_PX, 4 * PATCH_PX, 3), np.float32)
    grain = cv2.GaussianBlur(white, (0, 0), 0.8)
    return white, 0.6 * grain / grain.std()
