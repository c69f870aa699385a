"""A sample as one row of an Arrow table, with the `datasets` features that describe it."""

from functools import cache
from typing import Any

import datasets
import pyarrow as pa
from datasets import List, Value

from ..labels.forms import Column, Form, Mask, Parameters, Photo, Point, Table, Values
from ..labels.table import FIELDS, PICTURES
from ..sample import Sample
from ..settings.config import ranged_settings

COLUMNS = tuple(FIELDS)
_PLAIN = {
    int: Value("int64"),
    float: Value("float64"),
    str: Value("string"),
    list[str]: List(Value("string")),
}


def features(preset: str, columns: tuple[str, ...] = COLUMNS) -> datasets.Features:
    return datasets.Features({name: _feature(FIELDS[name].form, preset) for name in columns})


def _feature(form: Form, preset: str) -> Any:
    match form:
        case Photo() | Mask():
            return datasets.Image()
        case Point():
            return List(Value("float64"), length=2)
        case Table(columns):
            return {name: List(_cell(column)) for name, column in columns.items()}
        case Values(types):
            return _value(types, preset)


def _cell(column: Column) -> Any:
    return Value(column.dtype)


def _value(kind: Any, preset: str) -> Any:
    if kind is Parameters:
        kind = dict.fromkeys(ranged_settings(preset), float)
    if isinstance(kind, dict):
        return {name: _value(member, preset) for name, member in kind.items()}
    return _PLAIN[kind]


@cache
def schema(preset: str, columns: tuple[str, ...] = COLUMNS) -> pa.Schema:
    return features(preset, columns).arrow_schema


def to_row(sample: Sample, compress: bool, columns: tuple[str, ...] = COLUMNS) -> pa.Table:
    """`compress` is for rows that will be stored; it costs as much as making the sample."""
    row = {name: getattr(sample, name) for name in columns}
    for name in row.keys() & PICTURES:
        row[name] = {"bytes": FIELDS[name].form.encode(row[name], compress=compress)}
    return pa.Table.from_pylist([row], schema(sample.metadata["preset"], columns))
