"""`generate`: takes a folder for one series of samples, and fills it in one of the formats."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypedDict

from msgspec import Meta

from ..files.claims import WORKERS_END_S, FolderInUseError, check_resumable, claim
from ..files.formats import StoredFormat
from ..files.whole import write_whole
from ..generator import Source
from ..labels.table import CLASSES
from ..settings.checks import SettingError, check_choice, check_integer
from ..version import LAST_PACKAGE_OF_GENERATOR
from . import nnunet_ids
from .coco import CocoLayout
from .folder import fill_folder
from .layouts import FolderLayout, Layout, MmsegLayout, NnUnetLayout
from .tars import fill_tars


class _Record(TypedDict):
    generator_version: Annotated[int, Meta(ge=1)]
    config: dict[str, Any]


EXPORT = StoredFormat(
    "an export of ours",
    FolderInUseError,
    "choose an empty folder",
    upgrades={1: lambda stored: {"format": "folder"} | stored},
    schema=_Record,
)
MAX_COUNT = 1_000_000  # file names have six digits
MANIFEST = "export.json"
ONE_LABEL_LAYOUTS: dict[str, Callable[[str], Layout]] = {"nnunet": NnUnetLayout, "mmseg": MmsegLayout}
FORMATS = ("folder", *ONE_LABEL_LAYOUTS, "webdataset", "coco")


def export(
    source: Source, out: Path, count: int, workers: int, format: str = "folder", label: str | None = None
) -> tuple[Path, int]:
    """Brings the export up to `count` samples; returns its folder, and how many had to be made."""
    count = check_integer("count", count, 1, MAX_COUNT)
    identity = {"format": check_choice("format", format, FORMATS)}
    if format in ONE_LABEL_LAYOUTS:
        label = identity["label"] = check_choice("label", label or "vessels", CLASSES)
    elif label is not None:
        raise SettingError(f"format {format} has its own labels: leave --label out")
    identity = EXPORT.stamped(identity | source.identity())
    folder = nnunet_ids.place(out, lambda found: _resumes(found, identity)) if format == "nnunet" else out
    with claim(folder, lambda: _check_is_ours(folder, identity), "export", WORKERS_END_S):
        if not (folder / MANIFEST).exists():
            write_whole(folder / MANIFEST, json.dumps(identity, indent=2).encode())
        if format == "webdataset":
            return folder, fill_tars(source, folder, count, workers)
        layout = (
            ONE_LABEL_LAYOUTS[format](label)
            if label
            else CocoLayout()
            if format == "coco"
            else FolderLayout()
        )
        return folder, fill_folder(layout, source, folder, count, workers)


def _check_is_ours(folder: Path, identity: dict[str, Any]) -> None:
    path = folder / MANIFEST
    stored = EXPORT.read_json(path.read_bytes(), path) if path.exists() else None
    if stored and (made_by := stored["generator_version"]) < identity["generator_version"]:
        raise FolderInUseError(
            f"{folder} holds an export with generator_version {made_by}: install synth-fundus "
            f"{LAST_PACKAGE_OF_GENERATOR[made_by]} to resume it, or choose an empty folder"
        )
    check_resumable(folder, "an export", stored, identity)


def _resumes(folder: Path, identity: dict[str, Any]) -> bool:
    try:
        _check_is_ours(folder, identity)
    except FolderInUseError:
        return False
    return True
