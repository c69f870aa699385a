"""Pictures as PNG files that Pillow, torchvision and OpenCV all read rightly."""

import io
import zlib
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image

# On photographs this is smaller than zlib's default, and ten times as fast.
_PACKED = [
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_AVG),
]
_STORED = [cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]


def encode_photograph(image: np.ndarray, compress: bool = True) -> bytes:
    # Not cvtColor, which starts a thread pool that a forked worker would inherit.
    bgr = cv2.merge(cv2.split(image)[::-1])
    return cv2.imencode(".png", bgr, _PACKED if compress else _STORED)[1].tobytes()


def encode_classes(classes: np.ndarray, colours: Iterable[tuple[int, int, int]]) -> bytes:
    """A palette PNG: colours in a viewer, class indices when loaded."""
    picture, file = Image.fromarray(classes), io.BytesIO()
    # With a shorter palette Pillow packs several pixels into a byte, which torchvision misreads.
    picture.putpalette(b"".join(map(bytes, colours)).ljust(3 * 256, b"\0"))
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def encode_grey(levels: np.ndarray) -> bytes:
    """A grey PNG. Class indices go so to readers that would turn a palette into its colours."""
    return cv2.imencode(".png", levels)[1].tobytes()
