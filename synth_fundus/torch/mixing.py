"""Batches with an exact count of a user's items and of ours."""

import itertools
import operator
from collections.abc import Iterator, Sized
from numbers import Real
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Dataset, IterableDataset, default_collate

from ..labels.table import CLASSES
from ..settings.checks import SettingError, check_integer
from .images import SynthFundus
from .matching import Matcher, Rules
from .patches import SynthPatches
from .turns import SharedStream

# Items read ahead when a batch leaves the scale of its values in doubt. Those of a stream stay in memory.
MAX_SCOUTED, MAX_SCOUTED_OF_STREAM = 512, 256


def mixed_loader(
    real: Dataset,
    synthetic: Dataset | None = None,
    *,
    real_per_batch: int = 16,
    synthetic_per_batch: int = 16,
    steps: int | None = None,
    seed: int = 0,
    mask_value: float | None = None,
    check_images: bool = True,
    match: bool = True,
    **loader_options: Any,
) -> DataLoader:
    """Make a DataLoader in which every batch has a fixed number of real items, followed by synthetic ones.

    See docs/pytorch.md#mixing-with-your-data.

    Args:
        real: Your `Dataset` or `IterableDataset`. Its items are pairs (image, mask) or dicts, and may hold
            tensors, NumPy arrays or Pillow images.
        synthetic: The synthetic data set. The default is `SynthPatches(seed=seed)`.
        real_per_batch: The number of real items in every batch. It may be 0.
        synthetic_per_batch: The number of synthetic items in every batch. It may be 0.
        steps: The number of batches in an epoch, on each rank. The default is enough to show every real item
            once. It is required if `real` has no length or `real_per_batch` is 0.
        seed: The seed for shuffling, and for the default synthetic data set.
        mask_value: The value of a marked pixel in your masks, such as 1 or 255. By default it is inferred
            from your masks.
        check_images: Whether to raise an error if real and synthetic float images have different scales.
        match: Whether to give the synthetic items the structure and the mask values of yours. If false, the
            items of both data sets go into the batch unchanged and unchecked.
        **loader_options: Options for the DataLoader, such as `num_workers`. `batch_size`, `shuffle`,
            `sampler`, `batch_sampler` and `drop_last` are refused.

    Returns:
        A `torch.utils.data.DataLoader`. Each iteration over it is a new epoch.
    """
    for option in sorted(
        {"batch_size", "shuffle", "sampler", "batch_sampler", "drop_last"} & set(loader_options)
    ):
        raise SettingError(f"mixed_loader shuffles and batches by itself: leave out {option}")
    seed = check_integer("seed", seed)
    if mask_value is not None and not (isinstance(mask_value, Real) and 0 < mask_value < np.inf):
        raise SettingError(f"mask_value must be a number above 0, such as 1 or 255, not {mask_value!r}")
    synthetic = SynthPatches(seed=seed) if synthetic is None else synthetic
    parts = (
        (real, check_integer("real_per_batch", real_per_batch)),
        (synthetic, check_integer("synthetic_per_batch", synthetic_per_batch)),
    )
    if not (real_per_batch or (synthetic_per_batch and steps)):
        raise SettingError("with real_per_batch=0, give synthetic_per_batch and steps, each 1 or more")
    if real_per_batch and isinstance(real, Sized) and len(real) == 0:
        raise SettingError("the real data set is empty: check where it looks for its files")
    if steps is None and not isinstance(real, Sized):
        raise SettingError("the real data set has no length: say how many batches make an epoch with steps")
    labels = synthetic._make_item.labels if isinstance(synthetic, SynthPatches | SynthFundus) else []
    rules = Rules(mask_value, check_images, {name: len(CLASSES[name]) for name in labels}) if match else None
    batches = _MixedBatches(parts, None if steps is None else check_integer("steps", steps, 1), seed, rules)
    loader_options.setdefault("collate_fn", default_collate)
    loader = DataLoader(batches, batch_size=None, **loader_options)
    vars(loader.sampler)["set_epoch"] = batches.follow  # where training frameworks announce the epoch
    return loader


class _MixedBatches(SharedStream):
    """Yields each batch as a list of items."""

    def __init__(
        self,
        parts: tuple[tuple[Any, int], tuple[Any, int]],
        steps: int | None,
        seed: int,
        rules: Rules | None,
    ) -> None:
        super().__init__()
        self._parts, self._steps, self._seed, self._rules = parts, steps, seed, rules

    def __len__(self) -> int:
        real, per_batch = self._parts[0]
        return self._steps or -(-len(real) // (per_batch * self._rank_and_world()[1]))

    def _inner_streams(self) -> list[tuple[SharedStream, int]]:
        return [(dataset, count) for dataset, count in self._parts if isinstance(dataset, SharedStream)]

    def __iter__(self) -> Iterator[list[Any]]:
        turn, total = self._take_turn(), len(self) * self._rank_and_world()[1]
        numbers = range(turn.first, total, turn.stride)[turn.done :]
        real, synthetic = (
            _Streamed(dataset, count)
            if isinstance(dataset, IterableDataset)
            else _Shuffled(dataset, count, (self._seed, part))
            for part, (dataset, count) in enumerate(self._parts)
        )
        mixes = all(count for _, count in self._parts)
        join = Matcher(self._rules, real.scout, synthetic.scout) if self._rules and mixes else operator.add
        before = turn.epoch * total
        return (join(real.batch(before + number), synthetic.batch(before + number)) for number in numbers)


class _Streamed:
    """Batches of a stream, which starts again when it ends."""

    def __init__(self, dataset: IterableDataset, count: int) -> None:
        self._items, self._count = _repeated(dataset, iter(dataset)), count

    def batch(self, _number: int) -> list[Any]:
        return list(itertools.islice(self._items, self._count))

    def scout(self) -> Iterator[Any]:
        """The items to come. They are kept for their batches."""
        self._items, ahead = itertools.tee(self._items)
        return itertools.islice(ahead, MAX_SCOUTED_OF_STREAM)


def _repeated(dataset: IterableDataset, started: Iterator[Any]) -> Iterator[Any]:
    while True:
        empty = True
        for item in started:
            empty = False
            yield item
        if empty:
            raise SettingError("a stream gave this worker no item: fill it, or use fewer workers")
        started = iter(dataset)


class _Shuffled:
    """Batches of one series of shuffles, which runs on from epoch to epoch."""

    def __init__(self, dataset: Any, count: int, seed: tuple[int, int]) -> None:
        self._dataset, self._count, self._seed = dataset, count, seed
        self._shuffle, self._order = -1, np.empty(0, int)

    def batch(self, number: int) -> list[Any]:
        return [self._at(position) for position in range(number * self._count, (number + 1) * self._count)]

    def scout(self) -> Iterator[Any]:
        """Items from all over the data set, the same for every worker."""
        return map(self._at, range(min(len(self._dataset), MAX_SCOUTED)))

    def _at(self, position: int) -> Any:
        shuffle, place = divmod(position, len(self._dataset))
        if shuffle != self._shuffle:
            draws = np.random.PCG64([*self._seed, shuffle]).random_raw(len(self._dataset))
            self._shuffle, self._order = shuffle, np.argsort(draws)
        return self._dataset[int(self._order[place])]
