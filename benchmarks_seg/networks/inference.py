"""Applies a trained network to a whole photograph, whatever runs it."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks_seg.inputs import SURROUND, border_mode, resize
from benchmarks_seg.recipes import InferenceRecipe

SIZE_MULTIPLE = 32
FLIPS: tuple[tuple[int, ...], ...] = ((), (0,), (1,), (0, 1))  # the axes of an image


class Network(NamedTuple):
    forward: Callable[[np.ndarray], np.ndarray]  # from uint8 N×H×W×3 to float32 logits, N×outputs×H×W
    recipe: InferenceRecipe

    def logits(self, image: np.ndarray, finer: np.ndarray | None = None) -> np.ndarray:
        """float32, outputs×H×W, from what `network_input` returned, and at the size of any finer one.

        What only the finer look finds is kept. What it misses, such as a wide vessel's middle, gets the mean.
        """
        if finer is None:
            return self._averaged(image)
        fine = self._averaged(finer)
        coarse = np.array([resize(each, finer.shape) for each in self._averaged(image)])
        return np.maximum(fine, (coarse + fine) / 2)

    def _averaged(self, image: np.ndarray) -> np.ndarray:
        (height, width), recipe = image.shape[:2], self.recipe
        padded = cv2.copyMakeBorder(
            image, 0, -height % SIZE_MULTIPLE, 0, -width % SIZE_MULTIPLE, border_mode(recipe), value=SURROUND
        )
        flips = (FLIPS[::2] if recipe.upright else FLIPS) if recipe.average_flips else FLIPS[:1]
        total = sum(self._flipped(padded, axes) for axes in flips)
        return np.asarray(total)[:, :height, :width] / np.float32(len(flips))

    def _flipped(self, image: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        logits = self.forward(np.ascontiguousarray(np.flip(image, axes))[None])[0]
        return np.flip(logits, tuple(axis + 1 for axis in axes))
