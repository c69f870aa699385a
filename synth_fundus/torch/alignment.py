"""Tries transforms on a test pattern, to refuse those that move an image away from its labels.

A callable does not say what it does, and a vessel is too faint to show it. A pattern of blobs does.
"""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from .forms import as_numpy, images_and_masks, parts, without_pillow

TRIALS, FAILURES = 40, 2  # transforms are random; one odd draw proves nothing
BLOBS_ACROSS, MIN_BLOB_PX = 12, 4
COLOURS = np.array([(70, 40, 20), (220, 170, 120)], np.uint8)
POINT = np.array((1.25, 2.5))
MIN_EDGE_PX = 30
MIN_EDGE_CONTRAST = 1.5  # the image's steps across the mask's edges, over its steps elsewhere
MIN_CORRELATION = 0.25  # blur and noise leave more than this
MIN_EDGES_KEPT = 0.4  # erasing a part of the image leaves more of the mask's edges in it
MIN_SHARP_STEP = 0.3  # of the largest
PATTERN_SHARE = (0.25, 0.75)  # a mask outside this has become something else, such as an outline


def parts_image_from_labels(
    make_item: Callable[[Mapping[str, Any]], Any], size: tuple[int, int], labels: list[str], points: list[str]
) -> bool:
    pattern = _pattern(size)
    fields = {"image": COLOURS[pattern], **dict.fromkeys(labels, pattern), **dict.fromkeys(points, POINT)}
    failures = 0
    with _draws_of_its_own():
        for _ in range(TRIALS):
            failures += _is_parted(without_pillow(make_item(fields)), pattern, len(fields))
            if failures == FAILURES:
                return True
    return False


def _pattern(size: tuple[int, int]) -> np.ndarray:
    blob_px = max(min(size) // BLOBS_ACROSS, MIN_BLOB_PX)
    coarse = np.random.default_rng(0).random([side // blob_px + 1 for side in size])
    smooth = torch.nn.functional.interpolate(torch.from_numpy(coarse)[None, None], size, mode="bicubic")
    return (smooth[0, 0].numpy() > np.median(coarse)).astype(np.uint8)


@contextmanager
def _draws_of_its_own() -> Iterator[None]:
    """The verdict is the same each time, and the user's random numbers are not used up."""
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    random.seed(0)
    np.random.seed(0)
    torch.default_generator.manual_seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


def _is_parted(item: Any, pattern: np.ndarray, count: int) -> bool:
    found, (images, masks) = dict(parts(item)), images_and_masks(item)
    if len(found) != count or len(images) != 1:
        return False  # several views, say, of which we cannot tell what belongs together
    image = as_numpy(found[images[0]]).squeeze().astype(np.float32)
    if image.ndim == 3:
        image = image.mean(axis=int(np.argmin(image.shape)))
    for path in masks:
        mask = as_numpy(found[path]).squeeze() > 0
        if np.array_equal(mask, pattern):
            if mask.shape != image.shape or _lies_elsewhere(image, mask, untouched=True):
                return True
        elif mask.shape == image.shape and _lies_elsewhere(image, mask, untouched=False):
            return True
    points = (part for part in found.values() if isinstance(part, torch.Tensor) and part.numel() == 2)
    unmoved = any(np.array_equal(as_numpy(point).ravel(), POINT) for point in points)
    return unmoved and image.shape == pattern.shape and _lies_elsewhere(image, pattern > 0, untouched=True)


def _lies_elsewhere(image: np.ndarray, mask: np.ndarray, untouched: bool) -> bool:
    steps, edges = _steps(image), _steps(mask)
    if edges.sum() < MIN_EDGE_PX or not steps.any() or not PATTERN_SHARE[0] < mask.mean() < PATTERN_SHARE[1]:
        return False
    if untouched:  # a mask that was thickened has its edges in another place by right
        sharp = steps > MIN_SHARP_STEP * steps.max()
        if (steps[edges] > 0).mean() < MIN_EDGES_KEPT and sharp[~edges].sum() > sharp[edges].sum():
            return True
    if steps[edges].mean() >= MIN_EDGE_CONTRAST * steps.mean():
        return False
    return abs(np.corrcoef(image.ravel(), mask.ravel())[0, 1]) < MIN_CORRELATION


def _steps(picture: np.ndarray) -> np.ndarray:
    """How far each pixel differs from the one beside it, and from the one below it."""
    return np.abs(np.concatenate([np.diff(picture, axis=axis).ravel() for axis in (0, -1)]))
