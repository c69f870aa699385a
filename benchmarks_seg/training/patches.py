"""Cuts an augmented patch from a lesson."""

import math
from functools import partial

import cv2
import numpy as np

from benchmarks_seg.inputs import SURROUND, border_mode
from benchmarks_seg.recipes import TrainingRecipe
from benchmarks_seg.tasks.base import Lesson
from benchmarks_seg.training.augmentation import colour_augmentation

WARPED_SHARE = 0.8  # the other patches keep their pixels as sharp as a test photograph's
ZOOM_RANGE = (0.75, 1.4)
MAX_LOG_STRETCH = 0.15
MAX_TILT = math.radians(20)  # of upright patches
FOCUS_JITTER = 0.15  # of a patch's side

Patch = tuple[np.ndarray, np.ndarray, np.ndarray]  # image, targets and weights, as in a lesson


class PatchCutter:
    def __init__(self, recipe: TrainingRecipe, *, synthetic: bool) -> None:
        self._recipe, self._augment = recipe, colour_augmentation(recipe)
        self._augmented_share = 1 if synthetic else recipe.real_augmented_share
        self._target_blur_px = recipe.synthetic_target_blur_px if synthetic else 0

    def __call__(self, lesson: Lesson, random: np.random.Generator) -> Patch:
        image, targets, weights = _cut_patch(lesson, self._recipe, random)
        self._augment.set_random_seed(int(random.integers(2**31)))
        if random.random() < self._augmented_share:
            image = self._augment(image=image)["image"]
        if self._target_blur_px:
            targets = cv2.GaussianBlur(targets, (0, 0), self._target_blur_px)
        return image, targets, weights


def _cut_patch(lesson: Lesson, recipe: TrainingRecipe, random: np.random.Generator) -> list[np.ndarray]:
    """Cuts, turns, mirrors, zooms and stretches in one resampling, which touches only the patch's pixels."""
    side = recipe.patch_px
    centre = _patch_centre(lesson, recipe, random)
    linear, interpolation = _patch_pose(recipe, random)
    to_lesson = np.column_stack([linear, centre - linear.sum(axis=1) * (side // 2)])
    warp = partial(
        cv2.warpAffine, M=to_lesson, dsize=(side, side), flags=interpolation | cv2.WARP_INVERSE_MAP
    )
    # Past the frame the photograph goes on as in prediction, and the masks are empty.
    image = warp(lesson.image, borderMode=border_mode(recipe), borderValue=SURROUND)
    return [image, warp(lesson.targets.values), warp(lesson.targets.weights)]


def _patch_centre(lesson: Lesson, recipe: TrainingRecipe, random: np.random.Generator) -> np.ndarray:
    foci = lesson.targets.foci
    if foci is not None and random.random() < recipe.focus_share:
        return np.rint(random.choice(foci) + random.uniform(-1, 1, 2) * FOCUS_JITTER * recipe.patch_px)
    field = np.atleast_3d(lesson.targets.weights)[..., -1]
    left, top, width, height = cv2.boundingRect(field)
    inset = min(recipe.patch_px // 4, width // 4, height // 4)
    while True:
        x, y = random.integers([left + inset, top + inset], [left + width - inset, top + height - inset])
        # The way out keeps a field with nothing in its middle from holding the loop for ever.
        if field[y, x] or random.random() < 0.02:
            return np.array([x, y])


def _patch_pose(recipe: TrainingRecipe, random: np.random.Generator) -> tuple[np.ndarray, int]:
    """The linear map from a patch to its lesson, and the interpolation that suits it."""
    if recipe.augmentation != "basic" and random.random() < WARPED_SHARE:
        stretch = math.exp(random.uniform(-MAX_LOG_STRETCH, MAX_LOG_STRETCH))
        zoom = math.exp(random.uniform(*np.log(ZOOM_RANGE)))
        angles = random.uniform(0, math.tau, 2)
        if recipe.upright:
            angles[1] = random.uniform(-MAX_TILT, MAX_TILT) - angles[0]
        before, after = map(_rotation, angles)
        linear, interpolation = before @ np.diag([stretch, 1 / stretch]) @ after / zoom, cv2.INTER_LINEAR
    else:
        quarter_turns = 0 if recipe.upright else random.integers(4)
        linear, interpolation = _rotation(quarter_turns * math.tau / 4), cv2.INTER_NEAREST
    if random.random() < 0.5:
        linear[:, 0] *= -1
    return linear, interpolation


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
