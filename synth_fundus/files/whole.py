"""Writing files so that none is ever seen half written."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

UNFINISHED_SUFFIX = ".unfinished"
LONGEST_NAME_BYTES = 200  # file systems allow 255, and suffixes take some


def shortened(name: str) -> str:
    """The name, or if it is too long to take a suffix, its start and a digest of the whole."""
    if len(encoded := os.fsencode(name)) <= LONGEST_NAME_BYTES:
        return name
    return f"{encoded[: LONGEST_NAME_BYTES - 9].decode(errors='ignore')}-{zlib.crc32(encoded):08x}"


def unfinished_name(path: Path) -> Path:
    return path.with_name(f".{shortened(path.name)}{UNFINISHED_SUFFIX}")


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """After a kill at any moment, the file is either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = unfinished_name(path)
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)
