"""Where an nnU-Net export goes. nnU-Net finds a data set by its id, and stops if two names share one."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from ..files.claims import FolderInUseError

NAME = "SynthFundus"
IDS = (*range(501, 1000), *range(500, 0, -1))  # low ones last: the public challenges have them
VARIABLES = ("nnUNet_raw", "nnUNet_preprocessed", "nnUNet_results")


def place(out: Path, resumes: Callable[[Path], bool]) -> Path:
    """`out` if it is named like a data set; else the export in it that `resumes`, or a new one there."""
    named = re.fullmatch(r"Dataset\d{3}_.+", _name(out))
    taken = _data_sets((out if out.name == named[0] else out.resolve()).parent if named else out)
    earlier = (folder for folder in sorted(out.glob(f"Dataset[0-9][0-9][0-9]_{NAME}")) if resumes(folder))
    folder = out if named else next(earlier, None) or out / f"Dataset{_free_id(taken):03d}_{NAME}"
    name = _name(folder)
    for other in taken:
        if _id(other.name) == _id(name) and other.name != name:
            free = f"Dataset{_free_id(taken):03d}_{name.partition('_')[2]}"
            remedy = f"rename it {free}" if folder.exists() else f"call it {free}"
            raise FolderInUseError(
                f"{folder} has the id of {other}, and nnU-Net would read neither: {remedy}"
            )
    return folder


def _name(folder: Path) -> str:
    return folder.name if _id(folder.name) else folder.resolve().name


def _id(name: str) -> int | None:
    found = re.match(r"Dataset(\d{3})", name)
    return int(found[1]) if found else None


def _data_sets(raw: Path) -> list[Path]:
    parents = [raw, *(Path(parent) for name in VARIABLES if (parent := os.environ.get(name)))]
    return [path for parent in parents for path in sorted(parent.glob("Dataset*")) if path.is_dir()]


def _free_id(taken: list[Path]) -> int:
    ids = {_id(path.name) for path in taken}
    if free := [number for number in IDS if number not in ids]:
        return free[0]
    raise FolderInUseError("every id of an nnU-Net data set is taken: choose another folder")
