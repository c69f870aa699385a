"""Batches of augmented patches. A batch depends on its seed and its step, and on nothing else."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import albumentations as A
import cv2
import numpy as np
from torch.utils.data import Dataset

from benchmarks_seg.data.cases import Case
from benchmarks_seg.data.synthetic import synthetic_case
from benchmarks_seg.settings import BATCH_SIZE, PATCH_PX, Experiment, Recipe
from benchmarks_seg.training.augmentation import colour_augmentation
from benchmarks_seg.training.inputs import network_input, soft_mask

# Step s draws on the synthetic photographs of lane s % LANES. Loader workers take steps in turn, so
# if their number divides LANES, no two of them generate the same photograph.
LANES = 8
LANE_WINDOW = 16  # the newest photographs of a lane, from which its patches are cut
LANE_HEAD_START = 3
WARPED_SHARE = 0.8  # the other patches keep their pixels as sharp as a test photograph's
ZOOM_RANGE = (0.75, 1.4)
MAX_LOG_STRETCH = 0.15


class Source(NamedTuple):
    """A case at the network's scale, ready to have patches cut from it."""

    image: np.ndarray  # uint8 H×W×3
    vessels: np.ndarray  # uint8 H×W from 0 to 255, like fov
    fov: np.ndarray

    @classmethod
    def from_case(cls, case: Case, recipe: Recipe) -> "Source":
        image = network_input(case.image, case.fov, recipe)
        return cls(image, soft_mask(case.vessels, image.shape), soft_mask(case.fov, image.shape))


class Batches(Dataset):
    """Item `step` is that step's images (N×H×W×3), vessels and fields of view (N×H×W), all uint8."""

    def __init__(
        self,
        real: Sequence[Source],
        experiment: Experiment,
        recipe: Recipe,
        preset: str,
        seed: int,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.real, self.experiment, self.recipe = real, experiment, recipe
        self.preset, self.seed, self.settings = preset, seed, settings
        self._augment: A.Compose = colour_augmentation(recipe)
        self._lanes: list[dict[int, Source]] = [{} for _ in range(LANES)]

    def __getitem__(self, step: int) -> tuple[np.ndarray, ...]:
        random = np.random.default_rng([self.seed, step])
        self._augment.set_random_seed(int(random.integers(2**31)))
        sources = _spread(self.real, self.experiment.real_patches, random)
        if self.experiment.synthetic_patches:
            sources += _spread(self._synthetic_window(step), self.experiment.synthetic_patches, random)
        warp = self.recipe.augmentation == "strong"
        images, vessels, fovs = zip(*(_cut_patch(source, warp, random) for source in sources), strict=True)
        augmented = [self._augment(image=image)["image"] for image in images]
        return np.stack(augmented), np.stack(vessels), np.stack(fovs)

    def _synthetic_window(self, step: int) -> list[Source]:
        """One new photograph comes in for every batch's worth of synthetic patches."""
        turn, lane = divmod(step, LANES)
        end = LANE_HEAD_START + turn * self.experiment.synthetic_patches // BATCH_SIZE
        indices = [place * LANES + lane for place in range(max(0, end - LANE_WINDOW), end)]
        known = self._lanes[lane]
        self._lanes[lane] = {index: known.get(index) or self._generate(index) for index in indices}
        return list(self._lanes[lane].values())

    def _generate(self, index: int) -> Source:
        return Source.from_case(
            synthetic_case(self.preset, self.seed, "train", index, self.recipe.label_style, self.settings),
            self.recipe,
        )


def _spread(sources: Sequence[Source], count: int, random: np.random.Generator) -> list[Source]:
    """`count` sources, none twice before every one has had its turn."""
    return [sources[index] for index in np.resize(random.permutation(len(sources)), count).tolist()]


def _cut_patch(source: Source, warp: bool, random: np.random.Generator) -> list[np.ndarray]:
    """Cuts, turns, mirrors, zooms and stretches in one resampling, which touches only the patch's pixels."""
    left, top, width, height = cv2.boundingRect(source.fov)
    inset = min(PATCH_PX // 4, width // 4, height // 4)
    while True:
        x, y = random.integers([left + inset, top + inset], [left + width - inset, top + height - inset])
        # The way out keeps a field with nothing in its middle from holding the loop for ever.
        if source.fov[y, x] or random.random() < 0.02:
            break
    if warp and random.random() < WARPED_SHARE:
        stretch = math.exp(random.uniform(-MAX_LOG_STRETCH, MAX_LOG_STRETCH))
        zoom = math.exp(random.uniform(*np.log(ZOOM_RANGE)))
        before, after = (_rotation(angle) for angle in random.uniform(0, math.tau, 2))
        linear, interpolation = before @ np.diag([stretch, 1 / stretch]) @ after / zoom, cv2.INTER_LINEAR
    else:
        linear, interpolation = _rotation(random.integers(4) * math.tau / 4), cv2.INTER_NEAREST
    if random.random() < 0.5:
        linear[:, 0] *= -1
    to_source = np.column_stack([linear, [x, y] - linear.sum(axis=1) * (PATCH_PX // 2)])
    flags = interpolation | cv2.WARP_INVERSE_MAP
    # Past the frame the photograph is mirrored, as in prediction, and the masks are empty.
    borders = (cv2.BORDER_REFLECT_101, cv2.BORDER_CONSTANT, cv2.BORDER_CONSTANT)
    return [
        cv2.warpAffine(layer, to_source, (PATCH_PX, PATCH_PX), flags=flags, borderMode=border)
        for layer, border in zip(source, borders, strict=True)
    ]


def _rotation(angle: float) -> np.ndarray:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
