"""A prediction as files."""

import json
from collections.abc import Collection
from dataclasses import fields
from typing import cast

import cv2
import numpy as np

from benchmarks_seg.formats import LANDMARKS
from benchmarks_seg.model.placement import Probabilities
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus import CLASSES
from synth_fundus.files.encoding import encode_classes, encode_grey

MASKS = tuple(each.name for each in fields(Prediction) if each.name in CLASSES)
FOLDERS = (*MASKS, "probability", "overlay", "landmarks")
# Subsampled colour would grey the thin vessels.
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 92, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]


def encode(found: Prediction, tasks: Collection[str], origin: str) -> dict[str, bytes]:
    """The files' contents by their paths, in which {} stands for the photograph's name.

    This draws on `found.image`, since a copy of a large photograph would not fit the memory limit.
    """
    files = {"overlay/{}.jpg": _jpeg(draw_findings(found.image, found, tasks))}
    for label in MASKS:
        if (classes := getattr(found, label)) is not None:
            files[f"{label}/{{}}.png"] = encode_classes(classes, CLASSES[label].values())
    for name in found.probabilities:
        files[f"probability/{name}/{{}}.png"] = encode_grey(
            cast(Probabilities, found.probabilities).levels(name)
        )
    record = LANDMARKS.stamped({"photograph": origin, "size": found.fov.shape})
    for task in tasks:
        record |= TASKS[task].record(found)
    files["landmarks/{}.json"] = json.dumps(record, indent=1).encode() + b"\n"
    return files


def draw_findings(picture: np.ndarray, found: Prediction, tasks: Collection[str]) -> np.ndarray:
    for task in tasks:
        TASKS[task].draw(picture, found)
    return picture


def _jpeg(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR, dst=picture), _JPEG)[1].tobytes()
