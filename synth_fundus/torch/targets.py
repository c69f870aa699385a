"""Findings and lesions as the tensors that classifiers and detectors take."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torchvision import tv_tensors
from torchvision.transforms import v2

from ..labels.forms import Values
from ..labels.lesions import AREA, extents_of
from ..labels.table import fields_of
from ..sample import Sample
from .pipelines import in_turn, is_plain_v2

FINDINGS = fields_of(Values)["findings"]
KIND_BITS = 8


def finding(sample: Sample, name: str) -> Any:
    """One by its name, or all as a dict."""
    numbers = FINDINGS.as_numbers(sample.findings)
    tensors = {key: torch.from_numpy(np.asarray(number)) for key, number in numbers.items()}
    return tensors if name == "findings" else tensors[name]


def lesion_map(sample: Sample) -> np.ndarray:
    """Each pixel's lesion with its kind. Boxes are found from it, so they are tight after any crop."""
    return sample.lesion_ids.astype(np.int32) << KIND_BITS | sample.lesions


def detections(lesions: Any) -> dict[str, torch.Tensor]:
    """From a `lesion_map`, in the form of torchvision's detectors."""
    lesions = np.asarray(lesions).astype(np.int32)
    present = np.unique(lesions[lesions >> KIND_BITS > 0])  # a transform may fill its border with 255
    ids = present >> KIND_BITS
    boxes = extents_of(lesions >> KIND_BITS, 1 + int(ids.max(initial=0)))[ids, :AREA]
    return {
        "boxes": tv_tensors.BoundingBoxes(
            torch.from_numpy(boxes).float(), format="XYXY", canvas_size=lesions.shape
        ),
        "labels": torch.from_numpy(present - (ids << KIND_BITS)).long(),
    }


def with_tight_boxes(
    transforms: Any, item: Any, lesions: np.ndarray, detections_in: Callable[[Any], dict[str, Any]]
) -> Any:
    """Transforms an (image, target), and finds its boxes anew after each step that moves the `lesion_map`.

    torchvision alone would loosen them in a rotation, and keep empty ones after a crop.
    """
    moving: torch.Tensor | None = tv_tensors.Mask(np.array(lesions))
    for step in in_turn(transforms):
        if not is_plain_v2(step):
            moving = None  # a user's own step takes no map, and may leave it behind
        if moving is None or isinstance(step, v2.SanitizeBoundingBoxes):
            item = step(*item)
            continue
        image, target, moved = step(*item, moving)
        if moved is not moving:
            old, new = detections_in(target), detections(moved)
            old.update(new, boxes=v2.ConvertBoundingBoxFormat(old["boxes"].format)(new["boxes"]))
        item, moving = (image, target), moved
    return item
