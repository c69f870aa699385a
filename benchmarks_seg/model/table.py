"""The table that `predict` writes, with a row for each photograph. Rows are only ever added."""

import codecs
import csv
import io
import os
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.prediction import Prediction

HEADINGS = (
    "name",
    "photograph",
    "height",
    "width",
    *(name for task in TASKS.values() for name in task.figure_names),
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class PredictionTable:
    """The first of predictions.csv, predictions-2.csv and so on that is missing, or has our headings."""

    def __init__(self, folder: Path) -> None:
        self._head = codecs.BOM_UTF8 + _line(HEADINGS)  # Excel reads UTF-8 only after this mark
        paths = (folder / f"predictions{f'-{number}' * (number > 1)}.csv" for number in count(1))
        self.path = next(path for path in paths if not os.path.lexists(path) or self._is_ours(path))
        stored = self.path.read_text("utf-8-sig", "replace") if self.path.exists() else ""
        self._known = {tuple(row[:2]) for row in csv.reader(io.StringIO(stored))}

    def add(self, name: str, origin: str, figures: Sequence[object]) -> None:
        if (key := (_as_text(name), _as_text(origin))) not in self._known:
            with self.path.open("ab") as file:
                file.write(self._head * (not file.tell()) + _line([*key, *figures]))
            self._known.add(key)

    def _is_ours(self, path: Path) -> bool:
        return (
            path.is_file()
            and (content := path.read_bytes()).startswith(self._head)
            and content.endswith(b"\n")
        )


def figures_of(found: Prediction, tasks: Collection[str]) -> list[object]:
    """The cells after the photograph's path. Those of other tasks are empty."""
    cells = (
        task.figures(found) if name in tasks else [None] * len(task.figure_names)
        for name, task in TASKS.items()
    )
    return [*found.fov.shape, *(cell for each in cells for cell in each)]


def _as_text(text: str) -> str:
    """A spreadsheet would run anything that looks like a formula."""
    text = text.encode(errors="replace").decode()
    return "'" * text.startswith(FORMULA_STARTS) + text


def _line(cells: Sequence[object]) -> bytes:
    csv.writer(stream := io.StringIO()).writerow(cells)
    return stream.getvalue().encode()
