"""Tables as spreadsheets save them: in any usual encoding, with commas, semicolons or tabs."""

import codecs
import csv
import io
import re
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from synth_fundus.files.decoding import PICTURE_SUFFIXES
from synth_fundus.files.errors import InputError
from synth_fundus.files.names import comparable
from synth_fundus.files.stored_file import DataFile

TABLE_SUFFIXES = {".csv", ".tsv"}
DELIMITERS = ",;\t"
NAME_HEADINGS = r"image|img|file|name|photo|^id$"
NO_VALUE = {"", "na", "n/a", "nan", "none", "null", "-"}


class Table(NamedTuple):
    file: DataFile
    headings: list[str]  # in lower case, with a space between words
    rows: dict[str, list[list[str]]]  # by the comparable name of their photograph

    def column(self, *patterns: str) -> int | None:
        """The first whose heading matches them all."""
        fits = (all(re.search(pattern, heading) for pattern in patterns) for heading in self.headings)
        return next((place for place, fit in enumerate(fits) if fit), None)

    def has(self, name: str) -> bool:
        return _key(name) in self.rows

    def numbers(self, name: str, columns: list[int]) -> list[float]:
        """NaN for an empty cell."""
        rows = {tuple(row[column] for column in columns) for row in self.rows.get(_key(name), [])}
        if len(rows) != 1:
            raise InputError(f"{self.file.path} has {len(rows)} rows for {name}; give it one")
        (cells,) = rows
        try:
            return [float("nan" if cell.lower() in NO_VALUE else cell.replace(",", ".")) for cell in cells]
        except ValueError:
            raise InputError(
                f"{self.file.path} has {', '.join(map(repr, cells))} for {name}; write numbers, or nothing"
            ) from None


@lru_cache(8)  # every photograph of a set reads the same tables
def read_table(file: DataFile) -> Table:
    with file.open() as stream:
        text = re.sub(r"\Asep=.\r?\n", "", _decoded(stream.read()))
        delimiter = max(DELIMITERS, key=text.lstrip().partition("\n")[0].count)
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        cells = [row for line in lines if any(row := [cell.strip() for cell in line])]
    headings, *rows = cells or [[]]
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", heading) for heading in headings)
    table = Table(file, [heading.lower().strip() for heading in words], {})
    names = table.column(NAME_HEADINGS) or 0
    for row in rows:
        row += [""] * (len(headings) - len(row))
        path = PureWindowsPath(row[names].removeprefix("'"))  # which takes either kind of slash
        name = path.stem if path.suffix.lower() in PICTURE_SUFFIXES else path.name
        table.rows.setdefault(_key(name), []).append(row)
    return table


def _decoded(content: bytes) -> str:
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252")


def _key(name: str) -> str:
    """A spreadsheet drops the zeros before a number."""
    name = comparable(name.rpartition("/")[2])
    return name.lstrip("0") if name.isdigit() else name
