"""Predicts many photographs into one folder, where it replaces nothing."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count
from pathlib import Path

from tqdm import tqdm

from benchmarks_seg.data.files import DataFile, list_images
from benchmarks_seg.errors import BenchmarkError
from benchmarks_seg.model.outputs import FOLDERS, encode
from benchmarks_seg.model.prediction import needed_tasks, predict
from benchmarks_seg.model.weights import load_network
from synth_fundus.files.whole import write_whole


def predict_into(
    out: Path, paths: Sequence[Path], tasks: Collection[str], weights: Path, say: Callable[[str], None]
) -> tuple[int, int]:
    """Returns how many photographs were written, and how many inputs were reported and passed over."""
    for task in needed_tasks(tasks):  # or each photograph would report the same missing file
        load_network(task, weights)
    files: list[DataFile] = []
    written = failed = 0
    for path in paths:
        try:
            files += _photographs(path, out)
        except BenchmarkError as error:
            say(str(error))
            failed += 1
    stems = {file.stem for file in files}
    for file in tqdm(files, unit="photograph", leave=False, disable=None):
        try:
            contents = encode(predict(file, tasks, weights), str(Path(file.path).resolve()))
        except BenchmarkError as error:
            say(str(error))
            failed += 1
            continue
        others = (name for number in count(2) if (name := f"{file.stem}-{number}") not in stems)
        name = next(name for name in chain([file.stem], others) if _is_free(out, name, contents))
        if name != file.stem:
            say(f"{file.path} is saved as {name}, since {out} holds other files named {file.stem}")
        for template, content in contents.items():
            write_whole(out / template.format(name), content)
        written += 1
    return written, failed


def _photographs(path: Path, out: Path) -> list[DataFile]:
    if not path.is_dir():
        return [DataFile.at(path)]
    results = [out.resolve() / folder for folder in FOLDERS]
    files = [file for file in list_images(path) if not any(map(file.path.is_relative_to, results))]
    if not files:
        raise BenchmarkError(f"{path} holds no photograph; check the path")
    return files


def _is_free(out: Path, name: str, contents: Mapping[str, bytes]) -> bool:
    """Files that already hold the same bytes are no obstacle, so a command can be repeated."""
    paths = {out / template.format(name): content for template, content in contents.items()}
    return all(
        not os.path.lexists(path) or (path.is_file() and path.read_bytes() == content)
        for path, content in paths.items()
    )
