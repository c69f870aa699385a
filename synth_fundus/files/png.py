"""Telling a PNG that was only encoded otherwise from one that somebody changed."""

import io
from pathlib import Path

from PIL import Image

_BIT_DEPTH_AT = 24  # in the header, which every PNG begins with


def is_packed(path: Path) -> bool:
    """Has it several pixels in a byte? Masks were written so up to 0.2.0, and torchvision misreads them."""
    if path.suffix != ".png":
        return False
    with path.open("rb", buffering=0) as file:
        return file.read(_BIT_DEPTH_AT + 1)[_BIT_DEPTH_AT:] in (b"\1", b"\2", b"\4")


def same_picture(first: bytes, second: bytes) -> bool:
    """Are both pictures, with the same values, colours and notes? Then either can replace the other."""
    try:
        return _decoded(first) == _decoded(second)
    except (OSError, SyntaxError, ValueError):
        return False


def _decoded(content: bytes) -> tuple[object, ...]:
    with Image.open(io.BytesIO(content), formats=["PNG"]) as picture:
        palette = bytes(picture.getpalette() or ()).rstrip(b"\0")
        return picture.mode, picture.size, picture.tobytes(), palette, picture.info
