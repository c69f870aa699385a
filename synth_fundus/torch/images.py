"""Whole photographs as a torchvision data set."""

import operator
from collections.abc import Callable
from typing import Any

from torchvision.datasets import VisionDataset

from ..generator import Source
from ..settings.checks import MAX_INTEGER, check_integer
from .epochs import EpochSlots
from .items import Item, ItemMaker, Target


class SynthFundus(VisionDataset):
    """`num_samples` photographs, each made when it is asked for, as (image, target).

    `target` names one field, or several for a dict of them. `transforms` comes from torchvision v2,
    albumentations or MONAI. Any field of `Config` is a keyword.
    """

    def __init__(
        self,
        num_samples: int = 1000,
        seed: int = 0,
        transforms: Callable[..., Any] | None = None,
        *,
        split: str = "train",
        preset: str = "realistic",
        target: Target = "vessels",
        transform: Callable[..., Any] | None = None,
        target_transform: Callable[..., Any] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(None, transforms, transform, target_transform)
        self._source = Source.checked(seed, split, preset, settings)
        self._count = check_integer("num_samples", num_samples, 1)
        self._make_item = ItemMaker(target, self.transforms, self._source.config.size)
        self._target = target
        self._epoch = EpochSlots(1)

    def set_epoch(self, epoch: int) -> None:
        """Move on to new eyes: item i becomes sample `epoch * num_samples + i`."""
        self._epoch.own().fill_(check_integer("epoch", epoch, 0, MAX_INTEGER // self._count - 1))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Item:
        if not -self._count <= operator.index(index) < self._count:
            raise IndexError(f"index {index} is out of range for {self._count} samples")
        index = int(self._epoch.own()) * self._count + operator.index(index) % self._count
        if self.transforms is not self._make_item.transforms:  # torchvision's users assign to it
            self._make_item = ItemMaker(self._target, self.transforms, self._source.config.size)
        return self._make_item(self._make_item.fields(self._source.sample(index)), index)

    def extra_repr(self) -> str:
        return f"Seed: {self._source.seed}\nSplit: {self._source.split}\nPreset: {self._source.preset}"
