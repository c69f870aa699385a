"""Scores a folder of anyone's predictions."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks_seg.data.cases import CaseSet
from benchmarks_seg.data.names import comparable, match_by_name
from benchmarks_seg.data.public import Split
from benchmarks_seg.formats import SCORES
from benchmarks_seg.recipes import THRESHOLD
from benchmarks_seg.runs.plan import own_cases
from benchmarks_seg.tasks.base import Task
from synth_fundus.files.alignment import dark_lines, laid_on
from synth_fundus.files.errors import InputError, first_few
from synth_fundus.files.finding import pictures_under
from synth_fundus.files.masks import read_probability
from synth_fundus.files.stored_file import DataFile


def named_set(task: Task, name: str, root: Path | None, split: Split) -> CaseSet:
    """A public set under `root` by its key or title, or a user's folder by its path."""
    for public in task.sets:
        if name.lower() in (public.key, public.title.lower()):
            if not root:
                raise InputError(f"give the folder that holds {public.title} as --data or in FUNDUS_DATA")
            if not public.names(split):
                raise InputError(f"{public.title} has no {split} images; leave out --split")
            return public.cases(pictures_under(root), split)
    if not Path(name).exists():
        keys = ", ".join(public.key for public in task.sets)
        raise InputError(f"there is no set {name!r}; choose from {keys}, or name a folder")
    return own_cases(task, Path(name))


def score_folder(
    task: Task, folder: Path, cases: CaseSet, pattern: str = "*", threshold: float = THRESHOLD
) -> dict[str, Any]:
    """Every case needs a prediction: leaving out the hard ones would flatter the rest."""
    if not cases.loaders:
        raise InputError(cases.notes[0])
    files = [
        file for file in pictures_under(folder) if fnmatch(comparable(file.path.name), comparable(pattern))
    ]
    predictions = _one_file_each(folder, files, list(cases.loaders))
    integer_peaks: list[int | None] = []

    def pairs() -> Iterator[tuple[Any, np.ndarray]]:
        for name, load in cases.loaders.items():
            case, stored = load(), read_probability(predictions[name])
            integer_peaks.append(stored.integer_peak)
            yield task.truth(case), laid_on(case.photograph, stored, predictions[name].path, dark_lines)

    scores = task.evaluate(pairs(), threshold).scores
    _check_range(folder, integer_peaks)
    notes = list(cases.notes)
    if unused := [file.path.name for file in files if file not in set(predictions.values())]:
        notes.append(f"Not scored, since {cases.title} has no such photograph: {first_few(unused)}.")
    about = {"set": cases.title, "standard": cases.standard, "threshold": threshold, "notes": notes}
    return SCORES.stamped(about | scores)


def _one_file_each(folder: Path, files: list[DataFile], names: list[str]) -> dict[str, DataFile]:
    matched: dict[str, list[DataFile]] = {}
    for prefix in dict.fromkeys(name.rpartition("/")[0] for name in names):  # such as train and test
        inside = [file for file in files if set(filter(None, prefix.split("/"))) <= set(file.folders)]
        own = {name.rpartition("/")[2]: name for name in names if name.rpartition("/")[0] == prefix}
        matched |= {own[name]: found for name, found in match_by_name(inside, list(own)).items()}
    if missing := [name for name in names if name not in matched]:
        raise InputError(
            f"{folder} has no prediction for {first_few(missing)}; "
            f"name each file after its photograph, as in {missing[0]}.png"
        )
    for name, candidates in matched.items():
        if len(candidates) > 1:
            raise InputError(
                f"{first_few([file.path for file in candidates], 2)} could each be the prediction for "
                f"{name}; name a narrower folder, or choose with --pattern"
            )
    return {name: candidates[0] for name, candidates in matched.items()}


def _check_range(folder: Path, integer_peaks: list[int | None]) -> None:
    """One faint map may be a hard photograph. If all are faint, they are per cent, or 12 bits in 16."""
    peak = max(peak or 0 for peak in integer_peaks)
    if None not in integer_peaks and (peak < 2**7 or 2**8 <= peak < 2**15):
        raise InputError(
            f"the maps in {folder} hold values up to {peak} only; scale them to 255 or 65535, "
            "or save floats from 0 to 1"
        )
