"""Changes of colour, contrast, sharpness and noise that stand in for other cameras."""

from functools import cache, reduce
from typing import Any

import albumentations as A
import cv2
import numpy as np

from benchmarks_seg.inputs import NEUTRAL
from benchmarks_seg.recipes import PATCH_PX, TrainingRecipe

# The paper names brightness, contrast and noise, and no more. These were chosen on DRIVE's tuning images.
BRIGHTNESS, CONTRAST = (0.4, 1.2), (0.6, 1.6)  # factors that the channels share
CHANNEL_LOG_PLAY = 0.3  # how far each channel departs from those
RED_CONTRAST = (0.4, 1.0)  # a further factor: real vessels hardly show in red
MAX_OFFSET = 15  # levels of 255
FULLY_LIT = 60  # a darker pixel counts in part as the surround
# Chosen on IDRiD's tuning images. The noise is in levels, and is magnified by the zoom.
GREEN_IN_BLUE, MAX_BLUE_NOISE, BLUE_NOISE_ZOOM = (-0.8, 0.3), 20, (1, 2.5)


def colour_augmentation(recipe: TrainingRecipe) -> A.Compose:
    if recipe.augmentation == "basic":  # the paper's: brightness, contrast and noise
        return A.Compose([BrightnessContrast(p=1), SensorNoise(10, recipe.patch_px, p=1, partly_grey=True)])
    if recipe.augmentation == "uneven":  # keeps the differences of hue between neighbouring vessels
        return A.Compose([UnevenGain(p=0.9), SensorNoise(5, recipe.patch_px, p=0.3)])
    if recipe.augmentation == "blue":  # keeps red against green too, but puts little trust in blue
        return A.Compose(
            [UnevenGain(p=0.9), StarvedBlue(recipe.patch_px, p=0.6), SensorNoise(5, recipe.patch_px, p=0.3)]
        )
    return A.Compose(
        [
            ChannelMix(p=0.9),
            A.GaussianBlur(sigma_limit=(0.4, 1.3), blur_limit=(7, 7), p=0.2),
            SensorNoise(8, recipe.patch_px, p=0.4),
        ]
    )


class BrightnessContrast(A.ImageOnlyTransform):
    """Of plain photographs, by channel. Contrast pivots on the retina's colour, and black stays black."""

    def get_params(self) -> dict[str, Any]:
        random = self.random_generator

        def factors(shared: tuple[float, float]) -> np.ndarray:
            return np.exp(random.uniform(*np.log(shared)) + random.uniform(-1, 1, 3) * CHANNEL_LOG_PLAY)

        contrast = factors(CONTRAST) * (np.exp(random.uniform(*np.log(RED_CONTRAST))), 1, 1)
        offset = random.uniform(-MAX_OFFSET, MAX_OFFSET)
        return {"contrast": np.float32(contrast), "gain": np.float32(factors(BRIGHTNESS)), "offset": offset}

    def apply(
        self, image: np.ndarray, contrast: np.ndarray, gain: np.ndarray, offset: float, **_: Any
    ) -> np.ndarray:
        lit = np.minimum(reduce(np.maximum, cv2.split(image)) / np.float32(FULLY_LIT), 1)[..., None]
        colour = np.float32(cv2.mean(image, np.uint8(lit > 0.5))[:3])
        changed = image * (gain * contrast) + lit * (gain * (1 - contrast) * colour)
        return cv2.addWeighted(changed, 1, changed, 0, offset, dtype=cv2.CV_8U)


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


class StarvedBlue(A.ImageOnlyTransform):
    """A camera that saturates its colours subtracts green from blue. What is left is blotchy with noise."""

    def __init__(self, patch_px: int, p: float) -> None:
        super().__init__(p=p)
        self.patch_px = patch_px

    def get_params(self) -> dict[str, Any]:
        random, sheet = self.random_generator, _noise_sheets()[1]
        side = round(self.patch_px / random.uniform(*BLUE_NOISE_ZOOM))
        top, left = random.integers(len(sheet) - side, size=2)
        noise = cv2.resize(sheet[top : top + side, left : left + side, 0], (self.patch_px,) * 2)
        return {"noise": noise * random.uniform(0, MAX_BLUE_NOISE), "leak": random.uniform(*GREEN_IN_BLUE)}

    def apply(self, image: np.ndarray, noise: np.ndarray, leak: float, **_: Any) -> np.ndarray:
        red, green, blue = cv2.split(image)
        added = noise + leak * (green - np.float32(NEUTRAL))
        return cv2.merge([red, green, cv2.add(blue, added, dtype=cv2.CV_8U)])


class SensorNoise(A.ImageOnlyTransform):
    """Gaussian noise cut from a sheet that is drawn once, which is far cheaper than drawing it anew."""

    def __init__(self, max_deviation: float, patch_px: int, p: float, partly_grey: bool = False) -> None:
        super().__init__(p=p)
        self.max_deviation, self.patch_px, self.partly_grey = max_deviation, patch_px, partly_grey

    def get_params(self) -> dict[str, Any]:
        random = self.random_generator
        sheet = _noise_sheets()[random.integers(2)]
        top, left = random.integers(len(sheet) - self.patch_px, size=2)
        noise = sheet[top : top + self.patch_px, left : left + self.patch_px]
        if self.partly_grey:  # or else a network learns to cancel it by averaging the channels
            grey = random.random()
            noise = noise * (1 - grey) ** 0.5 + noise[::-1, ::-1, :1] * grey**0.5
        return {"noise": noise, "deviation": random.uniform(0, self.max_deviation)}

    def apply(self, image: np.ndarray, noise: np.ndarray, deviation: float, **_: Any) -> np.ndarray:
        return cv2.addWeighted(image, 1, noise, deviation, 0, dtype=cv2.CV_8U)


@cache
def _noise_sheets() -> tuple[np.ndarray, np.ndarray]:
    """White noise, and the coarser grain that demosaicing and compression leave."""
    white = np.random.default_rng(0).standard_normal((4 * PATCH_PX, 4 * PATCH_PX, 3), np.float32)
    grain = cv2.GaussianBlur(white, (0, 0), 0.8)
    return white, 0.6 * grain / grain.std()
