"""Images and labels as PNG, and as panels to look at."""

import io
import zlib
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from PIL import Image

from ..scene.marks import LESION_COLOURS

_NONE = {"none": (0, 0, 0)}
# Each label's classes in index order, with the colours that they show in.
LABELS: dict[str, dict[str, tuple[int, int, int]]] = {
    "vessels": {**_NONE, "vessel": (255, 255, 255)},
    "fov": {**_NONE, "field": (255, 255, 255)},
    "artery_vein": {**_NONE, "artery": (255, 0, 0), "vein": (0, 0, 255), "crossing": (0, 255, 0)},
    "disc_cup": {**_NONE, "rim": (150, 120, 40), "cup": (255, 235, 150)},
    "lesions": _NONE | LESION_COLOURS,
}
PICTURES = ("image", *LABELS)
# Where labels share a panel, the field is a backdrop, and pure blue would be hard to see on it.
_PANEL_COLOURS = {"fov": {"field": (28, 28, 28)}, "artery_vein": {"vein": (70, 130, 255)}}

# On photographs this is smaller than zlib's default, and ten times as fast.
_PACKED = [
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_AVG),
]
_STORED = [cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]


def _palette(label: str) -> np.ndarray:
    return np.array(list(LABELS[label].values()), np.uint8)


def encode_photograph(image: np.ndarray, compress: bool = True) -> bytes:
    # Not cvtColor, which starts a thread pool that a forked worker would inherit.
    bgr = cv2.merge(cv2.split(image)[::-1])
    return cv2.imencode(".png", bgr, _PACKED if compress else _STORED)[1].tobytes()


def encode_label(label: str, classes: np.ndarray) -> bytes:
    """A palette PNG: colours in a viewer, class indices when loaded."""
    picture, file = Image.fromarray(classes), io.BytesIO()
    # With a shorter palette Pillow packs several pixels into a byte, which torchvision misreads.
    picture.putpalette(_palette(label).tobytes().ljust(3 * 256, b"\0"))
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def encode_grey(levels: np.ndarray) -> bytes:
    """A grey PNG. Class indices go so to readers that would turn a palette into its colours."""
    return cv2.imencode(".png", levels)[1].tobytes()


def panel(pictures: Mapping[str, np.ndarray], longest_side: int) -> np.ndarray:
    """The photograph beside the labels that come with it, each shrunk to at most `longest_side`."""
    labels = np.zeros_like(pictures["image"])
    for label in ("fov", "disc_cup", "lesions", "vessels", "artery_vein"):
        if label in pictures:
            colours = np.array(list((LABELS[label] | _PANEL_COLOURS.get(label, {})).values()), np.uint8)
            marked = pictures[label] > 0
            labels[marked] = colours[pictures[label][marked]]
    scale = min(1.0, longest_side / max(labels.shape))
    halves = (pictures["image"], labels)
    return np.hstack(
        [cv2.resize(half, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) for half in halves]
    )


def tile(panels: Sequence[np.ndarray], columns: int) -> np.ndarray:
    padded = [*panels, *[np.zeros_like(panels[0])] * (-len(panels) % columns)]
    return np.vstack([np.hstack(padded[start : start + columns]) for start in range(0, len(padded), columns)])
