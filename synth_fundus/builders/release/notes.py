"""What a build notes down before it acts, so that the next one knows its work after a kill."""

import json
from pathlib import Path
from typing import Any

from ...files.whole import write_whole
from .manifest import UNFINISHED


def read_note(folder: Path, about: str) -> dict[str, Any]:
    """Empty if it was never written, or was emptied by a power cut."""
    try:
        return json.loads(_path(folder, about).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def write_note(folder: Path, about: str, content: dict[str, Any]) -> None:
    write_whole(_path(folder, about), json.dumps(content).encode())


def _path(folder: Path, about: str) -> Path:
    return folder / UNFINISHED / f"{Path(about).stem}.json"
