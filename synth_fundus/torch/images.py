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
    """A torchvision data set of whole photographs. Each item is a pair (image, target), made on demand.

    Before any transform, the image is a uint8 `tv_tensors.Image` of shape 3×H×W.

    Args:
        num_samples: The length of the data set.
        seed: The integer that chooses the series of samples. Item `i` is `generate(seed, i, split)`.
        transforms: A transform of the image and the target together. It may come from torchvision v2,
            albumentations or MONAI, or be your own function. See docs/pytorch.md#transforms.
        split: `"train"`, `"validation"` or `"test"`.
        preset: The name of the preset that supplies the default settings.
        target: The name of a mask, a landmark or a finding, or `"instances"` or `"findings"`. A list or
            tuple of names gives a dict of targets.
        transform: A transform of the image alone, in place of `transforms`. It is refused if it moves the
            image away from its labels.
        target_transform: A transform of the target alone, in place of `transforms`.
        **settings: Any setting that `generate` takes.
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
        """Switch the data set to new eyes. Without this call, every epoch has the same ones.

        Args:
            epoch: The number of the epoch, from 0. Item `i` becomes sample `epoch * num_samples + i`.
        """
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
        """Describe the data set. torchvision calls this when the data set is printed.

        Returns:
            The seed, the split and the preset, as lines of text.
        """
        return f"Seed: {self._source.seed}\nSplit: {self._source.split}\nPreset: {self._source.preset}"
