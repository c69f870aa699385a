"""A sample as one row of an Arrow table, with the `datasets` features that describe it."""

from functools import cache
from typing import Any

import datasets
import pyarrow as pa
from datasets import List, Value

from ..labels.forms import Classes, Column, Form, Mask, Parameters, Photo, Point, Table, Values
from ..labels.table import FIELDS, STORED
from ..sample import Sample
from ..settings.config import ranged_settings

# Masks compress cheaply, so they do once rows pile up in memory, as in the buffer of a shuffled stream.
PILED_UP_BYTES = 2**28

_PLAIN = {
    int: Value("int64"),
    float: Value("float64"),
    str: Value("string"),
    list[str]: List(Value("string")),
}


def features(preset: str, columns: tuple[str, ...] = STORED) -> datasets.Features:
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
    value = datasets.ClassLabel(names=list(column.classes)) if column.classes else Value(column.dtype)
    return List(value, length=column.width) if column.width else value


def _value(kind: Any, preset: str) -> Any:
    if isinstance(kind, Classes):
        return datasets.ClassLabel(names=list(kind.names))
    if kind is Parameters:
        kind = dict.fromkeys(ranged_settings(preset), float)
    if isinstance(kind, dict):
        return {name: _value(member, preset) for name, member in kind.items()}
    return _PLAIN[kind]


@cache
def schema(preset: str, columns: tuple[str, ...] = STORED) -> pa.Schema:
    return features(preset, columns).arrow_schema


def to_row(sample: Sample, compress: bool, columns: tuple[str, ...] = STORED) -> pa.Table:
    """`compress` is for rows that will be stored; it costs as much as making the sample."""
    row = {name: _stored(FIELDS[name].form, getattr(sample, name), compress) for name in columns}
    return pa.Table.from_pylist([row], schema(sample.metadata["preset"], columns))


def _stored(form: Form, value: Any, compress: bool) -> Any:
    match form:
        case Photo():
            return {"bytes": form.encode(value, compress=compress)}
        case Mask():
            is_piling_up = pa.total_allocated_bytes() >= PILED_UP_BYTES
            return {"bytes": form.encode(value, compress=compress or is_piling_up)}
        case Table(columns):
            return {
                name: column.tolist() if columns[name].width or columns[name].classes else column
                for name, column in value.items()
            }
        case Values():  # a yes or no is stored as a class
            return {
                name: int(member) if isinstance(member, bool) else member for name, member in value.items()
            }
    return value
