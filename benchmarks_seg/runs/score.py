"""Scores a folder of anyone's predictions."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks_seg.data.cases import CaseSet, Unlabelled
from benchmarks_seg.data.own import OwnLabels, is_labelled, tables_with
from benchmarks_seg.data.public import Split
from benchmarks_seg.data.tables import TABLE_SUFFIXES
from benchmarks_seg.formats import SCORES
from benchmarks_seg.recipes import THRESHOLD
from benchmarks_seg.tasks.base import Task
from synth_fundus.files.errors import InputError, first_few
from synth_fundus.files.finding import pictures_under
from synth_fundus.files.masks import Map, read_probability
from synth_fundus.files.names import comparable, match_by_name
from synth_fundus.files.stored_file import DataFile

ByName = dict[str, dict[str, list[DataFile]]]  # and then by role


def named_set(task: Task, name: str, root: Path | None, split: Split) -> CaseSet:
    """A public set under `root` by its key or title, or a user's folder by its path."""
    for public in task.sets:
        if name.lower() in (public.key, public.title.lower()):
            if not root:
                raise InputError(f"give the folder that holds {public.title} as --data or in FUNDUS_DATA")
            if not public.names(split):
                raise InputError(f"{public.title} has no {split} images; leave out --split")
            return public.cases(pictures_under(root, TABLE_SUFFIXES), split)
    if not Path(name).exists():
        keys = ", ".join(public.key for public in task.sets)
        raise InputError(f"task {task.name} has no set {name!r}; choose from {keys}, or name a folder")
    return task.own_cases(Path(name))


def score_folder(
    task: Task, folder: Path, cases: CaseSet, pattern: str = "*", threshold: float = THRESHOLD
) -> dict[str, Any]:
    """Every case needs a prediction: leaving out the hard ones would flatter the rest."""
    if not cases.loaders:
        raise InputError(cases.notes[0])
    files = [
        file
        for file in pictures_under(folder, TABLE_SUFFIXES)
        if fnmatch(comparable(file.path.name), comparable(pattern))
        and (file.suffix in TABLE_SUFFIXES) == (task.own.subject is None)
    ]
    by_role = _by_role(files, task.own)
    predictions = _predictions(folder, by_role, list(cases.loaders), task.own)
    integer_peaks: list[int | None] = []

    def read_noting_peak(file: DataFile) -> Map:
        integer_peaks.append((stored := read_probability(file)).integer_peak)
        return stored

    def pairs() -> Iterator[tuple[Any, np.ndarray]]:
        for name, load in cases.loaders.items():
            case = load()
            predicted = Unlabelled(name, case.photograph, case.fov, predictions[name])
            yield task.truth(case), task.read_answer(predicted, read_noting_peak)

    scores = task.evaluate(pairs(), threshold).scores
    _check_range(folder, integer_peaks)
    notes = list(cases.notes)
    used = {file for roles in predictions.values() for each in roles.values() for file in each}
    if unused := [file.path.name for each in by_role.values() for file in each if file not in used]:
        notes.append(f"Not scored, since {cases.title} has no such photograph: {first_few(unused)}.")
    about = {"set": cases.title, "standard": cases.standard, "threshold": threshold, "notes": notes}
    return SCORES.stamped(about | scores)


def _by_role(files: list[DataFile], form: OwnLabels) -> dict[str, list[DataFile]]:
    """Of a folder that holds several kinds, as that of `predict` does, the most telling kind is taken."""
    roles = {file: form.role(file) for file in files}
    parts = {part: [file for file in files if roles[file] == part] for part in form.parts}
    if any(parts.values()):
        return parts
    named = [file for file in files if roles[file] == "own"]
    return {"label": [file for file in named if "probability" in file.folders[1:]] or named or files}


def _predictions(
    folder: Path, by_role: dict[str, list[DataFile]], names: list[str], form: OwnLabels
) -> ByName:
    found: ByName = {name: {} for name in names}
    for role, files in by_role.items():
        matched = (
            _matched(files, names) if form.subject else {name: tables_with(name, files) for name in names}
        )
        for name, candidates in matched.items():
            if len(candidates) > 1 and form.subject:
                raise InputError(
                    f"{first_few([file.path for file in candidates], 2)} could each be the prediction for "
                    f"{name}; name a narrower folder, or choose with --pattern"
                )
            found[name] |= {role: candidates} if candidates else {}
    if missing := [name for name in names if not is_labelled(found[name], form)]:
        remedy = f"name each file after its photograph, as in {missing[0]}.png"
        raise InputError(
            f"{folder} has no prediction for {first_few(missing)}; "
            + (remedy if form.subject else "give each photograph a row in a CSV file")
        )
    return found


def _matched(files: list[DataFile], names: list[str]) -> dict[str, list[DataFile]]:
    matched: dict[str, list[DataFile]] = {}
    prefixes = dict.fromkeys(name.rpartition("/")[0] for name in names)  # such as train and test
    for prefix in prefixes:
        wanted = set(filter(None, prefix.split("/"))) if len(prefixes) > 1 else set()
        inside = [file for file in files if wanted <= set(file.folders)]
        own = {name.rpartition("/")[2]: name for name in names if name.rpartition("/")[0] == prefix}
        matched |= {own[name]: found for name, found in match_by_name(inside, list(own)).items()}
    return matched


def _check_range(folder: Path, integer_peaks: list[int | None]) -> None:
    """One faint map may be a hard photograph. If all are faint, they are per cent, or 12 bits in 16."""
    peak = max((peak or 0 for peak in integer_peaks), default=None)
    if peak is not None and None not in integer_peaks and (peak < 2**7 or 2**8 <= peak < 2**15):
        raise InputError(
            f"the maps in {folder} hold values up to {peak} only; scale them to 255 or 65535, "
            "or save floats from 0 to 1"
        )
