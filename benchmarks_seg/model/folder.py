"""Predicts many photographs into one folder, where it replaces nothing."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count
from pathlib import Path, PurePath

from tqdm import tqdm

from benchmarks_seg.model.outputs import FOLDERS, encode
from benchmarks_seg.model.predicting import applied_tasks, needed_tasks, predict
from benchmarks_seg.model.table import PredictionTable, figures_of
from benchmarks_seg.model.weights import load_network, load_networks, network_files
from synth_fundus.files.errors import InputError
from synth_fundus.files.finding import Listing, find_pictures
from synth_fundus.files.stored_file import DataFile
from synth_fundus.files.whole import shortened, write_whole


def predict_into(
    out: Path,
    paths: Sequence[Path],
    tasks: Collection[str],
    weights: Sequence[Path],
    say: Callable[[str], None],
) -> tuple[int, int]:
    """Returns how many photographs were written, and how many inputs were reported and passed over."""
    tasks = needed_tasks(tasks)
    _announce_weights(applied_tasks(tasks), weights, say)
    listing = _photographs(paths, out)
    for remark in listing.remarks():
        say(remark)
    written, failed = 0, len(listing.failures)
    table = PredictionTable(out)
    stems = {file.stem for file in listing.files}
    for file in tqdm(listing.files, unit="photograph", leave=False, disable=None):
        origin = str(Path(file.path).resolve())
        try:
            contents, figures = _results(file, tasks, weights, origin)
        except InputError as error:
            say(str(error))
            failed += 1
            continue
        stem = shortened(file.stem)
        others = (name for number in count(2) if (name := f"{stem}-{number}") not in stems)
        name = next(name for name in chain([stem], others) if _is_free(out, name, contents))
        if name != file.stem:
            reason = "its name is too long" if name == stem else f"{out} holds other files named {stem}"
            say(f"{file.path} is saved as {name}, since {reason}")
        for template, content in contents.items():
            write_whole(out / template.format(name), content)
        table.add(name, origin, figures)
        contents.clear()
        written += 1
    return written, failed


def _announce_weights(tasks: Collection[str], weights: Sequence[Path], say: Callable[[str], None]) -> None:
    load_networks(tasks, weights)  # or each photograph would report the same faulty file
    for place in weights:
        by_task = {load_network(path).recipe.task: path for path in network_files(place)}
        if by_task.keys().isdisjoint(tasks):
            raise InputError(f"{place} would not be used; add --task {' or '.join(by_task)}, or leave it out")
        for task in filter(by_task.get, tasks):
            say(f"Using {by_task[task]} for {task}")


def _results(
    file: DataFile, tasks: Collection[str], weights: Sequence[Path], origin: str
) -> tuple[dict[str, bytes], list[object]]:
    found = predict(file, tasks, weights)
    return encode(found, tasks, origin), figures_of(found, tasks)


def _photographs(paths: Sequence[Path], out: Path) -> Listing:
    """All that is there, less earlier results inside a folder that was named."""
    results = [out.resolve() / folder for folder in FOLDERS] + list(out.resolve().glob("predictions*.csv"))

    def is_input(path: PurePath) -> bool:
        return path in paths or not any(map(path.is_relative_to, results))

    found = find_pictures(paths)
    listing = Listing(
        [file for file in found.files if is_input(file.path)],
        list(filter(is_input, found.passed_over)),
        found.failures,
    )
    for folder in (path.resolve() for path in paths if os.path.isdir(path)):  # noqa: PTH112 (any name is safe)
        if not any(file.path.is_relative_to(folder) for file in listing.files):
            listing.failures.append(InputError(f"{folder} holds no photograph; check the path"))
    return listing


def _is_free(out: Path, name: str, contents: Mapping[str, bytes]) -> bool:
    """Files that already hold the same bytes are no obstacle, so a command can be repeated."""
    paths = {out / template.format(name): content for template, content in contents.items()}
    return all(
        not os.path.lexists(path) or (path.is_file() and path.read_bytes() == content)
        for path, content in paths.items()
    )
