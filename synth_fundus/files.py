"""Writing files so that none is ever seen half written."""

import os
from pathlib import Path

UNFINISHED_SUFFIX = ".unfinished"


def write_whole(path: Path, content: bytes) -> None:
    """After a kill at any moment, the file is either the old one or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}{UNFINISHED_SUFFIX}")
    try:
        unfinished.write_bytes(content)
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
