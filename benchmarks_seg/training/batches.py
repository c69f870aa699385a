"""A training's batches, which come through the `mixed_loader` that users get.

A batch depends on its seed and its step, and on nothing else.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Dataset, IterableDataset, get_worker_info

from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.recipes import BATCH_SIZE, Experiment, TrainingRecipe
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import Lesson, Task
from benchmarks_seg.training.patches import Patch, PatchCutter
from synth_fundus.torch import mixed_loader

# Step s draws on the synthetic photographs of lane s % LANES. Loader workers take steps in turn, so
# if their number divides LANES, no two of them generate the same photograph.
LANES = 8
LANE_WINDOW = 16  # the newest photographs of a lane, from which its patches are cut
LANE_HEAD_START = 3
REAL, SYNTHETIC = 0, 1  # part the random numbers of a batch's halves


@dataclass(frozen=True)
class Batches:
    real: Sequence[Lesson]
    synthetic: SyntheticCases
    experiment: Experiment
    recipe: TrainingRecipe

    @property
    def seed(self) -> int:
        return self.synthetic.seed

    @property
    def task(self) -> Task:
        return TASKS[self.recipe.task]

    def loader(self, first_step: int = 0, **options: Any) -> DataLoader:
        """Of uint8 images (N×H×W×3), targets and weights. The options go to the DataLoader."""
        real, synthetic = map(
            self.recipe.patches, (self.experiment.real_patches, self.experiment.synthetic_patches)
        )
        loader: Any = mixed_loader(
            _RealPatches(self, real * self.recipe.steps),
            _SyntheticPatches(self, synthetic, first_step),
            real_per_batch=real,
            synthetic_per_batch=synthetic,
            steps=self.recipe.steps,
            seed=self.seed,
            match=False,  # one task made both halves, and its soft targets would look like masks to mend
            **options,
        )
        loader.dataset.resume(epoch=0, batches=first_step, batch_size=1)
        return loader


class _RealPatches(Dataset):
    """Every patch that a training takes from the real photographs, equally many from each."""

    def __init__(self, batches: Batches, count: int) -> None:
        self._batches, self._count = batches, count
        self._cut = PatchCutter(batches.recipe, synthetic=False)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Patch:
        real, random = self._batches.real, np.random.default_rng([self._batches.seed, REAL, index])
        return self._cut(real[index % len(real)], random)


class _SyntheticPatches(IterableDataset):
    """The patches of a worker's steps. `SynthPatches` would cut them before the photograph is flattened."""

    def __init__(self, batches: Batches, per_step: int, first_step: int) -> None:
        self._batches, self._per_step, self._first_step = batches, per_step, first_step
        self._cut = PatchCutter(batches.recipe, synthetic=True)

    def __iter__(self) -> Iterator[Patch]:
        worker = get_worker_info()
        offset, stride = (worker.id, worker.num_workers) if worker else (0, 1)
        lanes: list[dict[int, Lesson]] = [{} for _ in range(LANES)]
        for step in itertools.count(self._first_step + offset, stride):
            lanes[step % LANES] = self._window(step, lanes[step % LANES])
            lessons = list(lanes[step % LANES].values())
            random = np.random.default_rng([self._batches.seed, SYNTHETIC, step])
            # None comes twice before each has had its turn.
            for index in np.resize(random.permutation(len(lessons)), self._per_step):
                yield self._cut(lessons[index], random)

    def _window(self, step: int, known: dict[int, Lesson]) -> dict[int, Lesson]:
        batches, (turn, lane) = self._batches, divmod(step, LANES)
        end = _lane_length(batches.experiment, batches.recipe, turn)
        places = range(max(0, end - batches.recipe.new_photographs * LANE_WINDOW), end)
        return {
            index: known.get(index) or batches.task.lesson(batches.synthetic.case(index), batches.recipe)
            for index in (place * LANES + lane for place in places)
        }


def photograph_count(experiment: Experiment, recipe: TrainingRecipe) -> int:
    """A training draws on the synthetic photographs with an index under this."""
    if not experiment.synthetic_patches:
        return 0
    return LANES * _lane_length(experiment, recipe, (recipe.steps - 1) // LANES)


def _lane_length(experiment: Experiment, recipe: TrainingRecipe, turn: int) -> int:
    return recipe.new_photographs * (LANE_HEAD_START + turn * experiment.synthetic_patches // BATCH_SIZE)
