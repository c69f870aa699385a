"""A prediction as files."""

import io
import json
from typing import Any

import cv2
import numpy as np
from PIL import Image

from benchmarks_seg.data.cases import CUP
from benchmarks_seg.model.prediction import Prediction
from benchmarks_seg.report.figures import draw_cross, draw_outline
from benchmarks_seg.tasks.disc_cup import cup_disc_ratio
from synth_fundus.labels.pictures import encode_grey, encode_label

FORMAT_VERSION = 1
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
MASKS = ("fov", "vessels", "artery_vein", "disc_cup")
OVERLAY_COLOURS = {  # these show on a retina, where red would not
    "vessels": [BLACK, (0, 255, 255)],
    "artery_vein": [BLACK, (255, 255, 0), (0, 110, 255)],
}
OUTLINE_COLOUR = (0, 255, 0)
FOLDERS = (*MASKS, "probability", "overlay", "landmarks")


def encode(found: Prediction, origin: str) -> dict[str, bytes]:
    """The files' contents by their paths, in which {} stands for the photograph's name."""
    jpeg = io.BytesIO()
    Image.fromarray(overlay(found)).save(jpeg, "JPEG", quality=92, subsampling=0)
    files = {"overlay/{}.jpg": jpeg.getvalue()}
    for label in MASKS:
        if (classes := getattr(found, label)) is not None:
            files[f"{label}/{{}}.png"] = encode_label(label, classes)
    for name, probability in found.probabilities.items():
        files[f"probability/{name}/{{}}.png"] = encode_grey(cv2.convertScaleAbs(probability, alpha=255))
    files["landmarks/{}.json"] = json.dumps(_record(found, origin), indent=1).encode() + b"\n"
    return files


def overlay(found: Prediction) -> np.ndarray:
    picture = found.image.copy()
    for label, colours in OVERLAY_COLOURS.items():
        if (classes := getattr(found, label)) is not None:
            marked = np.flatnonzero(classes > 0)
            picture.reshape(-1, 3)[marked] = np.array(colours, np.uint8)[classes.ravel()[marked]]
    if found.disc_cup is not None:
        for mask in (found.disc_cup > 0, found.disc_cup == CUP):
            draw_outline(picture, mask, OUTLINE_COLOUR)
    for point in filter(None, (found.disc_xy, found.fovea_xy)):
        draw_cross(picture, point, WHITE)
    return picture


def _record(found: Prediction, origin: str) -> dict[str, Any]:
    record: dict[str, Any] = {"format_version": FORMAT_VERSION, "photograph": origin, "size": found.fov.shape}
    for landmark, confidence in found.confidence.items():
        point = getattr(found, f"{landmark}_xy")
        record[f"{landmark}_xy"] = point and [round(value, 1) for value in point]
        record[f"{landmark}_confidence"] = round(confidence, 2)
    if (classes := found.disc_cup) is not None:
        ratio = round(cup_disc_ratio(classes > 0, classes == CUP), 2)
        record["cup_disc_ratio"] = ratio if classes.any() else None
    return record
