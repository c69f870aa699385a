"""`generate`: takes a folder for one series of samples, and fills it in one of the formats."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..files.claims import FolderInUseError, check_same, claim, is_empty
from ..files.whole import UNFINISHED_SUFFIX, write_whole
from ..generator import Source
from ..labels.pictures import LABELS
from ..settings.checks import SettingError, check_choice, check_integer
from .folder import fill_folder
from .layouts import FolderLayout, Layout, MmsegLayout, NnUnetLayout
from .tars import fill_tars

FORMAT_VERSION = 1
MAX_COUNT = 1_000_000  # file names have six digits
MANIFEST = "export.json"
ONE_LABEL_LAYOUTS: dict[str, Callable[[str], Layout]] = {"nnunet": NnUnetLayout, "mmseg": MmsegLayout}
FORMATS = ("folder", *ONE_LABEL_LAYOUTS, "webdataset")


def export(
    source: Source, out: Path, count: int, workers: int, format: str = "folder", label: str | None = None
) -> tuple[Path, int]:
    """Brings the export up to `count` samples; returns its folder, and how many had to be made."""
    count = check_integer("count", count, 1, MAX_COUNT)
    identity = {"format_version": FORMAT_VERSION, "format": check_choice("format", format, FORMATS)}
    if format in ONE_LABEL_LAYOUTS:
        label = identity["label"] = check_choice("label", label or "vessels", LABELS)
    elif label is not None:
        raise SettingError(f"format {format} holds every label: leave --label out")
    identity = json.loads(json.dumps(identity | source.identity()))
    folder = NnUnetLayout.place(out) if format == "nnunet" else out
    with claim(folder, lambda: _check_is_ours(folder, identity), "export"):
        write_whole(folder / MANIFEST, json.dumps(identity, indent=2).encode())
        if format == "webdataset":
            return folder, fill_tars(source, folder, count, workers)
        layout = ONE_LABEL_LAYOUTS[format](label) if label else FolderLayout()
        return folder, fill_folder(layout, source, folder, count, workers)


def _check_is_ours(folder: Path, identity: dict[str, Any]) -> None:
    if is_empty(folder, but_for=[f".{MANIFEST}{UNFINISHED_SUFFIX}"]):
        return
    try:
        # An export that names no format is a folder.
        stored = {"format": "folder"} | json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError, TypeError):
        stored = {}
    if "config" not in stored:
        raise FolderInUseError(f"{folder} holds files that are not an export of ours: choose an empty folder")
    check_same(folder, "an export", stored, identity)
