"""Batches of augmented patches. A batch depends on its seed and its step, and on nothing else."""

import math
from collections.abc import Sequence
from functools import partial

import albumentations as A
import cv2
import numpy as np
from torch.utils.data import Dataset

from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.inputs import SURROUND, border_mode
from benchmarks_seg.recipes import BATCH_SIZE, Experiment, TrainingRecipe
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import Lesson
from benchmarks_seg.training.augmentation import colour_augmentation

# Step s draws on the synthetic photographs of lane s % LANES. Loader workers take steps in turn, so
# if their number divides LANES, no two of them generate the same photograph.
LANES = 8
LANE_WINDOW = 16  # the newest photographs of a lane, from which its patches are cut
LANE_HEAD_START = 3
WARPED_SHARE = 0.8  # the other patches keep their pixels as sharp as a test photograph's
ZOOM_RANGE = (0.75, 1.4)
MAX_LOG_STRETCH = 0.15
MAX_TILT = math.radians(20)  # of upright patches
FOCUS_JITTER = 0.15  # of a patch's side


class Batches(Dataset):
    """Item `step` is that step's images (N×H×W×3), targets and weights, as in Lesson, all uint8."""

    def __init__(
        self,
        real: Sequence[Lesson],
        synthetic: SyntheticCases,
        experiment: Experiment,
        recipe: TrainingRecipe,
    ) -> None:
        self.real, self.synthetic, self.experiment, self.recipe = real, synthetic, experiment, recipe
        self.seed, self.task = synthetic.seed, TASKS[recipe.task]
        self._augment: A.Compose = colour_augmentation(recipe)
        self._lanes: list[dict[int, Lesson]] = [{} for _ in range(LANES)]

    def __getitem__(self, step: int) -> tuple[np.ndarray, ...]:
        random = np.random.default_rng([self.seed, step])
        self._augment.set_random_seed(int(random.integers(2**31)))
        lessons = _spread(self.real, self.recipe.patches(self.experiment.real_patches), random)
        if synthetic := self.recipe.patches(self.experiment.synthetic_patches):
            lessons += _spread(self._synthetic_window(step), synthetic, random)
        patches = [_cut_patch(lesson, self.recipe, random) for lesson in lessons]
        images, targets, weights = zip(*patches, strict=True)
        augmented = [self._augment(image=image)["image"] for image in images]
        return np.stack(augmented), np.stack(targets), np.stack(weights)

    def _synthetic_window(self, step: int) -> list[Lesson]:
        turn, lane = divmod(step, LANES)
        pace = self.recipe.new_photographs
        end = _lane_length(self.experiment, self.recipe, turn)
        indices = [place * LANES + lane for place in range(max(0, end - pace * LANE_WINDOW), end)]
        known = self._lanes[lane]
        self._lanes[lane] = {
            index: known.get(index) or self.task.lesson(self.synthetic.case(index), self.recipe)
            for index in indices
        }
        return list(self._lanes[lane].values())


def photograph_count(experiment: Experiment, recipe: TrainingRecipe) -> int:
    """A training draws on the synthetic photographs with an index under this."""
    if not experiment.synthetic_patches:
        return 0
    return LANES * _lane_length(experiment, recipe, (recipe.steps - 1) // LANES)


def _lane_length(experiment: Experiment, recipe: TrainingRecipe, turn: int) -> int:
    return recipe.new_photographs * (LANE_HEAD_START + turn * experiment.synthetic_patches // BATCH_SIZE)


def _spread(lessons: Sequence[Lesson], count: int, random: np.random.Generator) -> list[Lesson]:
    """`count` lessons, none twice before every one has had its turn."""
    return [lessons[index] for index in np.resize(random.permutation(len(lessons)), count).tolist()]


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
    if lesson.targets.focus and random.random() < recipe.focus_share:
        return np.rint(lesson.targets.focus + random.uniform(-1, 1, 2) * FOCUS_JITTER * recipe.patch_px)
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
