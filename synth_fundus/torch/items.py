"""From a sample's arrays to the (image, target) pair that a Dataset returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torchvision import tv_tensors

from ..labels.forms import Point
from ..labels.table import CLASSES, fields_of
from ..sample import Sample
from ..settings.checks import SettingError, check_choice
from . import pipelines
from .alignment import parts_image_from_labels

LANDMARKS = tuple(fields_of(Point))
Target = str | Sequence[str]
Item = tuple[Any, Any]

_TOGETHER = (
    "pass as transforms something that takes image and target together, from torchvision.transforms.v2, "
    'albumentations or MONAI\'s dictionary transforms with keys=["image", "label"]'
)


class ItemMaker:
    """Picks the target's fields, and passes them with an image of `size` through the transforms."""

    def __init__(self, target: Target, transforms: Callable[..., Any] | None, size: tuple[int, int]) -> None:
        self._several = isinstance(target, list | tuple) and len(target) > 0
        names = target if self._several else [target]
        self._names = [check_choice("target", name, (*CLASSES, *LANDMARKS)) for name in names]
        self.labels = [name for name in self._names if name in CLASSES]
        self._landmarks = [name for name in self._names if name in LANDMARKS]
        self.transforms = transforms
        if transforms is not None:
            self._check(transforms, size)

    def _check(self, transforms: Any, size: tuple[int, int]) -> None:
        if not callable(transforms):
            raise SettingError(f"transforms must be callable, not a {type(transforms).__name__}: use Compose")
        if pipelines.is_albumentations(getattr(transforms, "transform", None)):
            raise SettingError("albumentations takes image and labels together: pass it as transforms")
        if pipelines.is_albumentations(transforms):
            if self._landmarks:
                pipelines.check_keypoints(transforms)
            return
        if pipelines.is_plain_v2(transforms):
            return
        if self._landmarks and pipelines.is_monai(transforms):
            raise SettingError(
                "MONAI does not move landmarks: use torchvision.transforms.v2 or albumentations"
            )
        try:
            parted = parts_image_from_labels(
                lambda fields: self(fields, 0), size, self.labels, self._landmarks
            )
        except SettingError:
            raise
        except TypeError as error:
            raise SettingError(f"the transforms cannot take our tensors ({error}): {_TOGETHER}") from error
        except Exception:  # they may need a real eye; if they are broken, the first item says so
            return
        if parted:
            raise SettingError(f"the transforms move the image, but not its labels with it: {_TOGETHER}")

    def fields(self, sample: Sample) -> dict[str, np.ndarray]:
        """The part of a sample that items are made from."""
        return {name: np.asarray(getattr(sample, name)) for name in ("image", *self._names)}

    def __call__(self, fields: Mapping[str, Any], salt: int) -> Item:
        """`salt` tells this item from those that other ranks make from the same torch seed."""
        if self.transforms is None:
            return self._item(fields)
        pipelines.reseed(self.transforms, salt)
        if pipelines.is_albumentations(self.transforms):
            return self._item(
                pipelines.through_albumentations(self.transforms, fields, self.labels, self._landmarks)
            )
        if pipelines.is_monai(self.transforms):
            masks = {name: _tensor(fields[name]) for name in self.labels}
            return self._item(pipelines.through_monai(self.transforms, _image(fields["image"]), masks))
        return self.transforms(*self._item(fields))

    def _item(self, fields: Mapping[str, Any]) -> Item:
        image = _image(fields["image"])
        target: Any = {name: tv_tensors.Mask(_tensor(fields[name])) for name in self.labels}
        for name in self._landmarks:
            target[name] = tv_tensors.KeyPoints(
                _tensor(fields[name]).float()[None], canvas_size=image.shape[-2:]
            )
        return tv_tensors.Image(image), target if self._several else target[self._names[0]]


def _image(pixels: Any) -> torch.Tensor:
    return pixels if isinstance(pixels, torch.Tensor) else torch.from_numpy(np.stack(cv2.split(pixels)))


def _tensor(values: Any) -> torch.Tensor:
    """A copy, so that a patch does not keep its whole photograph alive."""
    return values if isinstance(values, torch.Tensor) else torch.from_numpy(np.array(values, order="C"))
