"""Pictures as PNG files that Pillow, torchvision and OpenCV all read rightly."""

import io
import struct
import zlib
from collections.abc import Iterable

import cv2
import imagecodecs
import numpy as np
from PIL import Image

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_RGB, _INDEXED = 2, 3  # PNG's colour types
_AVERAGED = 3  # and one of its filters


def encode_photograph(image: np.ndarray, compress: bool = True) -> bytes:
    if not compress:
        return _png(image, _RGB)
    # PNG's filter "average" leaves little but the noise of a photograph.
    left, above = np.zeros_like(image), np.zeros_like(image)
    left[:, 1:], above[1:] = image[:, :-1], image[:-1]
    return _png(image - ((left & above) + ((left ^ above) >> 1)), _RGB, _AVERAGED, level=1)


def encode_classes(
    classes: np.ndarray, colours: Iterable[tuple[int, int, int]], compress: bool = True
) -> bytes:
    """A palette PNG: colours in a viewer, class indices when loaded."""
    # With a shorter palette Pillow packs several pixels into a byte, which torchvision misreads.
    palette = b"".join(map(bytes, colours)).ljust(3 * 256, b"\0")
    if not compress:
        return _png(classes, _INDEXED, palette=palette)
    picture, file = Image.fromarray(classes), io.BytesIO()
    picture.putpalette(palette)
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def encode_grey(levels: np.ndarray) -> bytes:
    """A grey PNG. Class indices go so to readers that would turn a palette into its colours."""
    return cv2.imencode(".png", levels)[1].tobytes()


def _png(
    pixels: np.ndarray, colour_type: int, row_filter: int = 0, level: int = 0, palette: bytes = b""
) -> bytes:
    """With libdeflate, which takes half the time of OpenCV's or Pillow's encoder, or less."""
    height, width = pixels.shape[:2]
    rows = np.empty((height, 1 + pixels[0].size), np.uint8)
    rows[:, 0], rows[:, 1:] = row_filter, pixels.reshape(height, -1)
    header = struct.pack(">IIBB3x", width, height, 8, colour_type)
    stored = bytes(imagecodecs.deflate_encode(rows, level))  # type: ignore[arg-type]
    chunks = {"IHDR": header, **({"PLTE": palette} if palette else {}), "IDAT": stored, "IEND": b""}
    pieces = [_SIGNATURE]
    for name, data in chunks.items():
        check = imagecodecs.deflate_crc32(data, zlib.crc32(name.encode()))
        pieces += struct.pack(">I", len(data)), name.encode(), data, struct.pack(">I", check)
    return b"".join(pieces)
