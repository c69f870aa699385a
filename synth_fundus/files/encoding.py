"""Pictures as PNG files that Pillow, torchvision and OpenCV all read rightly."""

import io
import struct
import zlib
from collections.abc import Iterable

import cv2
import imagecodecs
import numpy as np
from PIL import Image

# On photographs this is smaller than zlib's default, and ten times as fast.
_PACKED = [
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_RLE),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_AVG),
]
_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB, _INDEXED = 2, 3  # PNG's colour types


def encode_photograph(image: np.ndarray, compress: bool = True) -> bytes:
    if not compress:
        return _uncompressed(image, _RGB)
    # Not cvtColor, which starts a thread pool that a forked worker would inherit.
    bgr = cv2.merge(cv2.split(image)[::-1])
    return cv2.imencode(".png", bgr, _PACKED)[1].tobytes()


def encode_classes(
    classes: np.ndarray, colours: Iterable[tuple[int, int, int]], compress: bool = True
) -> bytes:
    """A palette PNG: colours in a viewer, class indices when loaded."""
    # With a shorter palette Pillow packs several pixels into a byte, which torchvision misreads.
    palette = b"".join(map(bytes, colours)).ljust(3 * 256, b"\0")
    if not compress:
        return _uncompressed(classes, _INDEXED, PLTE=palette)
    picture, file = Image.fromarray(classes), io.BytesIO()
    picture.putpalette(palette)
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def encode_grey(levels: np.ndarray) -> bytes:
    """A grey PNG. Class indices go so to readers that would turn a palette into its colours."""
    return cv2.imencode(".png", levels)[1].tobytes()


def _uncompressed(pixels: np.ndarray, colour_type: int, **chunks: bytes) -> bytes:
    """Such a PNG is only copies and checksums, for which libpng and Pillow take several times as long."""
    height, width = pixels.shape[:2]
    rows = np.empty((height, 1 + pixels[0].size), np.uint8)
    rows[:, 0], rows[:, 1:] = 0, pixels.reshape(height, -1)  # each row begins with its filter: none
    header = struct.pack(">IIBB3x", width, height, 8, colour_type)
    stored = bytes(imagecodecs.deflate_encode(rows, 0))  # type: ignore[arg-type]
    chunks = {"IHDR": header, **chunks, "IDAT": stored, "IEND": b""}
    pieces = [_SIGNATURE]
    for name, data in chunks.items():
        check = imagecodecs.deflate_crc32(data, zlib.crc32(name.encode()))
        pieces += struct.pack(">I", len(data)), name.encode(), data, struct.pack(">I", check)
    return b"".join(pieces)
