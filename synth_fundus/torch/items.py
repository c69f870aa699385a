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
from .targets import FINDINGS, detections, finding, lesion_map, with_tight_boxes

LANDMARKS = tuple(fields_of(Point))
FINDING_TARGETS = ("findings", *FINDINGS.types)
TARGETS = (*CLASSES, *LANDMARKS, "instances", *FINDING_TARGETS)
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
        self._names = [check_choice("target", name, TARGETS) for name in names]
        self.labels = [name for name in self._names if name in CLASSES]
        self.findings = [name for name in self._names if name in FINDING_TARGETS]
        self._landmarks = [name for name in self._names if name in LANDMARKS]
        self._detects = "instances" in self._names
        self.transforms = transforms
        if transforms is not None:
            self._check(transforms, size)

    def _check(self, transforms: Any, size: tuple[int, int]) -> None:
        if not callable(transforms):
            raise SettingError(f"transforms must be callable, not a {type(transforms).__name__}: use Compose")
        if pipelines.is_albumentations(getattr(transforms, "transform", None)):
            raise SettingError("albumentations takes image and labels together: pass it as transforms")
        if self._detects:
            pipelines.check_boxes(transforms)
        if pipelines.is_albumentations(transforms):
            if self._landmarks:
                pipelines.check_keypoints(transforms)
            return
        if pipelines.is_plain_v2(transforms):
            return
        if (self._landmarks or self._detects) and pipelines.is_monai(transforms):
            raise SettingError(
                "MONAI does not move landmarks or boxes: use torchvision.transforms.v2 or albumentations"
            )
        if self._detects or self.findings:  # the test pattern has neither, so a mask stands in for the boxes
            if placed := [*self.labels, *self._landmarks] or ["lesions"] * self._detects:
                ItemMaker(placed, transforms, size)
            return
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

    def fields(self, sample: Sample) -> dict[str, Any]:
        """The part of a sample that items are made from."""
        return {
            **{name: np.asarray(getattr(sample, name)) for name in ("image", *self.labels, *self._landmarks)},
            **{name: finding(sample, name) for name in self.findings},
            **({"instances": lesion_map(sample)} if self._detects else {}),
        }

    def __call__(self, fields: Mapping[str, Any], salt: int) -> Item:
        """`salt` tells this item from those that other ranks make from the same torch seed."""
        if self.transforms is None:
            return self._item(fields)
        pipelines.reseed(self.transforms, salt)
        if pipelines.is_albumentations(self.transforms):
            maps = self.labels + ["instances"] * self._detects
            moved = pipelines.through_albumentations(self.transforms, fields, maps, self._landmarks)
            if self._detects:  # stacked with the wider map of lesions, the masks took its type
                moved |= {name: _tensor(moved[name]).byte() for name in self.labels}
        elif pipelines.is_monai(self.transforms):
            masks = {name: _tensor(fields[name]) for name in self.labels}
            moved = pipelines.through_monai(self.transforms, _image(fields["image"]), masks)
        elif self._detects:
            return with_tight_boxes(
                self.transforms, self._item(fields), fields["instances"], self._detections_in
            )
        else:
            return self.transforms(*self._item(fields))
        return self._item({**fields, **moved})

    def _detections_in(self, target: Any) -> Any:
        return target["instances"] if self._several else target

    def _item(self, fields: Mapping[str, Any]) -> Item:
        image = _image(fields["image"])
        target = {name: _target(name, fields[name], image.shape[-2:]) for name in self._names}
        return tv_tensors.Image(image), target if self._several else target[self._names[0]]


def _target(name: str, value: Any, size: tuple[int, ...]) -> Any:
    if name in CLASSES:
        return tv_tensors.Mask(_tensor(value))
    if name in LANDMARKS:
        return tv_tensors.KeyPoints(_tensor(value).float()[None], canvas_size=size)
    return detections(value) if name == "instances" else value


def _image(pixels: Any) -> torch.Tensor:
    return pixels if isinstance(pixels, torch.Tensor) else torch.from_numpy(np.stack(cv2.split(pixels)))


def _tensor(values: Any) -> torch.Tensor:
    """A copy, so that a patch does not keep its whole photograph alive."""
    return values if isinstance(values, torch.Tensor) else torch.from_numpy(np.array(values, order="C"))
