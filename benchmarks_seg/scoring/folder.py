"""Scores a folder of anyone's predictions."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks_seg.data.cases import CaseSet, require_size
from benchmarks_seg.data.decode import read_probability
from benchmarks_seg.data.files import DataFile, list_images
from benchmarks_seg.data.layouts import match_by_name
from benchmarks_seg.errors import BenchmarkError, first_few
from benchmarks_seg.scoring.evaluator import Reference, evaluate
from benchmarks_seg.settings import RESULTS_FORMAT_VERSION, THRESHOLD


def score_folder(
    folder: Path, cases: CaseSet, pattern: str = "*", threshold: float = THRESHOLD
) -> dict[str, Any]:
    """Every case needs a prediction: leaving out the hard ones would flatter the rest."""
    if not cases.loaders:
        raise BenchmarkError(cases.notes[0])
    predictions = _one_file_each(folder, list(cases.loaders), pattern)

    def pairs() -> Iterator[tuple[Reference, np.ndarray]]:
        for name, load in cases.loaders.items():
            case, probability = load(), read_probability(predictions[name])
            require_size(predictions[name], probability, case.fov.shape)
            yield Reference(name, case.vessels, case.fov), probability

    return {
        "format_version": RESULTS_FORMAT_VERSION,
        "set": cases.title,
        "standard": cases.standard,
        "threshold": threshold,
        "notes": list(cases.notes),
        **evaluate(pairs(), threshold).scores,
    }


def _one_file_each(folder: Path, names: list[str], pattern: str) -> dict[str, DataFile]:
    files = [file for file in list_images(folder) if fnmatch(file.path.name.lower(), pattern.lower())]
    matched = match_by_name(files, names)
    if missing := [name for name in names if name not in matched]:
        raise BenchmarkError(
            f"{folder} has no prediction for {first_few(missing)}; "
            f"name each file after its photograph, as in {missing[0]}.png"
        )
    for name, candidates in matched.items():
        if len(candidates) > 1:
            raise BenchmarkError(
                f"{first_few([str(file.path) for file in candidates], 2)} could each be the prediction for "
                f"{name}; name a narrower folder, or choose with --pattern"
            )
    return {name: candidates[0] for name, candidates in matched.items()}
