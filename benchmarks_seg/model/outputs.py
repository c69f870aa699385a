"""A prediction as files."""

import io
import json
from typing import Any

import numpy as np
from PIL import Image

from benchmarks_seg.data.cases import CUP
from benchmarks_seg.model.prediction import Prediction
from benchmarks_seg.report.figures import draw_cross, draw_outline
from benchmarks_seg.tasks.disc_cup import cup_disc_ratio

FORMAT_VERSION = 1
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
PALETTES = {
    "fov": [BLACK, WHITE],
    "vessels": [BLACK, WHITE],
    "artery_vein": [BLACK, (255, 0, 0), (0, 0, 255)],
    "disc_cup": [BLACK, (150, 120, 40), (255, 235, 150)],
}
OVERLAY_COLOURS = {  # these show on a retina, where red would not
    "vessels": [BLACK, (0, 255, 255)],
    "artery_vein": [BLACK, (255, 255, 0), (0, 110, 255)],
}
OUTLINE_COLOUR = (0, 255, 0)
FOLDERS = (*PALETTES, "probability", "overlay", "landmarks")


def encode(found: Prediction, origin: str) -> dict[str, bytes]:
    """The files' contents by their paths, in which {} stands for the photograph's name."""
    files = {"overlay/{}.jpg": _encoded(Image.fromarray(overlay(found)), "JPEG", quality=92, subsampling=0)}
    for label, palette in PALETTES.items():
        if (classes := getattr(found, label)) is not None:
            picture = Image.fromarray(classes)
            picture.putpalette(np.array(palette, np.uint8).tobytes())
            files[f"{label}/{{}}.png"] = _encoded(picture, "PNG", compress_level=1)
    for name, probability in found.probabilities.items():
        picture = Image.fromarray(np.rint(255 * probability).astype(np.uint8))
        files[f"probability/{name}/{{}}.png"] = _encoded(picture, "PNG", compress_level=1)
    files["landmarks/{}.json"] = json.dumps(_record(found, origin), indent=1).encode() + b"\n"
    return files


def overlay(found: Prediction) -> np.ndarray:
    picture = found.image.copy()
    for label, colours in OVERLAY_COLOURS.items():
        if (classes := getattr(found, label)) is not None:
            marked = classes > 0
            picture[marked] = np.array(colours, np.uint8)[classes[marked]]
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


def _encoded(picture: Image.Image, file_format: str, **options: Any) -> bytes:
    stream = io.BytesIO()
    picture.save(stream, file_format, **options)
    return stream.getvalue()
