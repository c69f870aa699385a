"""From a sample's arrays to the (image, target) pair that a Dataset returns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torchvision import tv_tensors

from ..labels.pictures import LABELS
from ..sample import Sample
from ..settings.checks import SettingError, check_choice

LANDMARKS = ("disc_xy", "fovea_xy")
Target = str | Sequence[str]
Item = tuple[Any, Any]


def _is_albumentations(transforms: object) -> bool:
    return hasattr(transforms, "set_random_seed")


class ItemMaker:
    """Picks the target's fields, and passes them with the image through torchvision or albumentations."""

    def __init__(self, target: Target, transforms: Callable[..., Any] | None) -> None:
        self._several = isinstance(target, list | tuple) and len(target) > 0
        names = target if self._several else [target]
        self._names = [check_choice("target", name, (*LABELS, *LANDMARKS)) for name in names]
        self._labels = [name for name in self._names if name in LABELS]
        self._landmarks = [name for name in self._names if name in LANDMARKS]
        self.transforms = transforms
        if transforms is not None and not callable(transforms):
            raise SettingError(f"transforms must be callable, not a {type(transforms).__name__}: use Compose")
        if self._landmarks and _is_albumentations(transforms):
            keypoints = getattr(transforms, "processors", {}).get("keypoints")
            if keypoints is None or keypoints.params.remove_invisible:
                raise SettingError(
                    'landmarks need keypoint_params=KeypointParams("xy", remove_invisible=False)'
                )

    def fields(self, sample: Sample) -> dict[str, np.ndarray]:
        """The part of a sample that items are made from."""
        return {name: np.asarray(getattr(sample, name)) for name in ("image", *self._names)}

    def __call__(self, fields: Mapping[str, Any], salt: int) -> Item:
        """`salt` tells this item from those that other ranks make from the same torch seed."""
        albumentations = _is_albumentations(self.transforms)
        if albumentations:
            fields = self._augment(fields, salt)
        image = fields["image"]
        if isinstance(image, np.ndarray):
            image = torch.from_numpy(np.stack(cv2.split(image)))
        target: Any = {name: tv_tensors.Mask(_tensor(fields[name])) for name in self._labels}
        for name in self._landmarks:
            target[name] = tv_tensors.KeyPoints(
                _tensor(fields[name]).float()[None], canvas_size=image.shape[-2:]
            )
        item = (tv_tensors.Image(image), target if self._several else target[self._names[0]])
        return item if albumentations or self.transforms is None else self.transforms(*item)

    def _augment(self, fields: Mapping[str, Any], salt: int) -> dict[str, Any]:
        transforms: Any = self.transforms
        # Left alone, albumentations repeats its draws in every worker and epoch; torch's seed does not.
        transforms.set_random_seed((int(torch.randint(2**31, ())) + salt) % 2**32)
        inputs: dict[str, Any] = {"image": np.array(fields["image"])}
        if self._labels:
            inputs["masks"] = np.stack([fields[name] for name in self._labels])
        if "keypoints" in getattr(transforms, "processors", {}):
            inputs["keypoints"] = np.array([fields[name] for name in self._landmarks], np.float32).reshape(
                -1, 2
            )
        result = transforms(**inputs)
        return {
            "image": result["image"],
            **dict(zip(self._labels, result.get("masks", ()), strict=True)),
            **dict(zip(self._landmarks, result.get("keypoints", ()), strict=True)),
        }


def _tensor(values: Any) -> torch.Tensor:
    """A copy, so that a patch does not keep its whole photograph alive."""
    return values if isinstance(values, torch.Tensor) else torch.from_numpy(np.array(values, order="C"))
