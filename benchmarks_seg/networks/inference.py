"""Applies a trained network to a whole photograph, whatever runs it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks_seg.inputs import SURROUND, border_mode, resize
from benchmarks_seg.recipes import InferenceRecipe

SIZE_MULTIPLE = 32
# The axes of an image that each look flips. On tuning images, four looks gained next to nothing over two.
Flips = tuple[tuple[int, ...], ...]
FLIPS: Flips = ((), (0, 1))
UPRIGHT_FLIPS: Flips = ((), (1,))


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
        """The network is spared the blank surround, which may be most of a wide frame."""
        recipe = self.recipe
        left, top, *size = cv2.boundingRect(~cv2.inRange(image, SURROUND, SURROUND))
        across, down = (max(1, math.ceil(length / SIZE_MULTIPLE)) * SIZE_MULTIPLE for length in size)
        part = image[top : top + down, left : left + across]
        height, width = part.shape[:2]
        padded = cv2.copyMakeBorder(
            part, 0, down - height, 0, across - width, border_mode(recipe), value=SURROUND
        )
        flips = (UPRIGHT_FLIPS if recipe.upright else FLIPS) if recipe.average_flips else FLIPS[:1]
        logits = np.asarray(sum(self._flipped(padded, axes) for axes in flips)) / np.float32(len(flips))
        margins = (top, image.shape[0] - top - height), (left, image.shape[1] - left - width)
        return np.pad(logits[:, :height, :width], ((0, 0), *margins), "edge")

    def _flipped(self, image: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        logits = self.forward(np.ascontiguousarray(np.flip(image, axes))[None])[0]
        return np.flip(logits, tuple(axis + 1 for axis in axes))
