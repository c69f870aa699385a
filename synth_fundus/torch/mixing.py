"""Batches with an exact count of a user's items and of ours."""

import itertools
from collections.abc import Iterator, Mapping, Sequence, Sized
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, IterableDataset, default_collate

from ..settings.checks import SettingError, check_integer
from .patches import SynthPatches
from .turns import SharedStream, Turn


def mixed_loader(
    real: Dataset,
    synthetic: Dataset | None = None,
    *,
    real_per_batch: int = 16,
    synthetic_per_batch: int = 16,
    steps: int | None = None,
    seed: int = 0,
    **loader_options: Any,
) -> DataLoader:
    """A DataLoader whose every batch is `real_per_batch` items of `real`, then `synthetic_per_batch` of ours.

    An epoch has `steps` batches on each rank; by default, enough to show all of `real` once. `synthetic`
    defaults to `SynthPatches(seed=seed)`. Other keywords, such as `num_workers`, go to the DataLoader.
    """
    for option in sorted(
        {"batch_size", "shuffle", "sampler", "batch_sampler", "drop_last"} & set(loader_options)
    ):
        raise SettingError(f"mixed_loader shuffles and batches by itself: leave out {option}")
    seed = check_integer("seed", seed)
    parts = (
        (real, check_integer("real_per_batch", real_per_batch, 1)),
        (
            SynthPatches(seed=seed) if synthetic is None else synthetic,
            check_integer("synthetic_per_batch", synthetic_per_batch, 1),
        ),
    )
    if isinstance(real, Sized) and len(real) == 0:
        raise SettingError("the real data set is empty: check where it looks for its files")
    if steps is None and not isinstance(real, Sized):
        raise SettingError("the real data set has no length: say how many batches make an epoch with steps")
    batches = _MixedBatches(parts, None if steps is None else check_integer("steps", steps, 1), seed)
    loader_options.setdefault("collate_fn", default_collate)
    return DataLoader(batches, batch_size=None, **loader_options)


class _MixedBatches(SharedStream):
    """Yields each batch as a list of items."""

    def __init__(self, parts: tuple[tuple[Any, int], tuple[Any, int]], steps: int | None, seed: int) -> None:
        super().__init__()
        self._parts, self._steps, self._seed = parts, steps, seed

    def __len__(self) -> int:
        real, per_batch = self._parts[0]
        return self._steps or -(-len(real) // (per_batch * self._rank_and_world()[1]))

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        for dataset, _ in self._parts:
            if isinstance(dataset, SharedStream):
                dataset.set_epoch(epoch)

    def __iter__(self) -> Iterator[list[Any]]:
        turn, total = self._take_turn(), len(self) * self._rank_and_world()[1]
        real, synthetic = (
            _streamed(dataset, iter(dataset), count)
            if isinstance(dataset, IterableDataset)
            else _shuffled(dataset, count, turn, total, (self._seed, number))
            for number, (dataset, count) in enumerate(self._parts)
        )
        return (_joined(next(real), next(synthetic)) for _ in range(turn.first, total, turn.stride))


def _streamed(dataset: IterableDataset, started: Iterator[Any], count: int) -> Iterator[list[Any]]:
    batch: list[Any] = []
    while True:
        empty = True
        for item in started:
            empty = False
            batch.append(item)
            if len(batch) == count:
                yield batch
                batch = []
        if empty:
            raise SettingError("a stream gave this worker no item: fill it, or use fewer workers")
        started = iter(dataset)


def _shuffled(dataset: Any, count: int, turn: Turn, total: int, seed: tuple[int, int]) -> Iterator[list[Any]]:
    """This worker's batches of one series of shuffles, which runs on from epoch to epoch."""
    shuffle, order = -1, np.empty(0, int)
    for number in itertools.count(turn.epoch * total + turn.first, turn.stride):
        batch = []
        for position in range(number * count, (number + 1) * count):
            if position // len(dataset) != shuffle:
                shuffle = position // len(dataset)
                order = np.argsort(np.random.PCG64([*seed, shuffle]).random_raw(len(dataset)))
            batch.append(dataset[int(order[position % len(dataset)])])
        yield batch


def _joined(real: list[Any], synthetic: list[Any]) -> list[Any]:
    return real + [_like(item, real[0], "item") for item in synthetic]


def _like(ours: Any, theirs: Any, name: str, is_image: bool = True) -> Any:
    """Our item in the user's form. Labels are recast; images never, as their scale would be a guess."""
    if isinstance(theirs, Mapping) and isinstance(ours, Mapping) and set(theirs) == set(ours):
        return {key: _like(ours[key], theirs[key], key, is_image and "image" in key) for key in theirs}
    if isinstance(theirs, Sequence) and isinstance(ours, tuple | list) and len(theirs) == len(ours):
        return [
            _like(part, theirs[place], "target" if place else "image", is_image and not place)
            for place, part in enumerate(ours)
        ]
    if isinstance(theirs, torch.Tensor | np.ndarray) and isinstance(ours, torch.Tensor | np.ndarray):
        model, tensor = torch.as_tensor(theirs), torch.as_tensor(ours)
        if not is_image and tensor.squeeze().shape == model.squeeze().shape:
            tensor = tensor.reshape(model.shape).to(model.dtype)
        if (tensor.shape, tensor.dtype) == (model.shape, model.dtype):
            return tensor.numpy() if isinstance(theirs, np.ndarray) else tensor
    elif type(ours) is type(theirs) and isinstance(ours, str | int | float):
        return ours
    raise SettingError(
        f"the real {name} is {_describe(theirs)} but the synthetic one is {_describe(ours)}: "
        "give the synthetic data set a patch_size and transforms that make them alike"
    )


def _describe(value: Any) -> str:
    if isinstance(value, torch.Tensor | np.ndarray):
        return f"{value.dtype} {tuple(value.shape)}"
    return f"a {type(value).__name__}" + (f" of {len(value)}" if isinstance(value, Sized) else "")
