"""Findings and lesions as the tensors that classifiers and detectors take."""

from typing import Any

import numpy as np
import torch
from torchvision import tv_tensors

from ..labels.forms import Values
from ..labels.lesions import AREA, extents_of
from ..labels.table import fields_of
from ..sample import Sample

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
    present = np.unique(lesions[lesions > 0])
    ids = present >> KIND_BITS
    boxes = extents_of(lesions >> KIND_BITS, 1 + int(ids.max(initial=0)))[ids, :AREA]
    return {
        "boxes": tv_tensors.BoundingBoxes(
            torch.from_numpy(boxes).float(), format="XYXY", canvas_size=lesions.shape
        ),
        "labels": torch.from_numpy(present - (ids << KIND_BITS)).long(),
    }
