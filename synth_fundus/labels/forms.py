"""The forms that a field of a sample can have. A form says how such a field is stored and shown."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..files.encoding import encode_classes, encode_grey, encode_photograph

Colour = tuple[int, int, int]
NO_CLASS = -100  # which torch's cross-entropy ignores


class Form:
    suffix: ClassVar[str] = ""  # of its file; without one, the field goes into the sample's JSON record
    stored: ClassVar[bool] = True

    def encode(self, value: Any, *, compress: bool = True, palette: bool = True) -> bytes:
        raise TypeError(f"{type(self).__name__} fields have no file of their own")


class Photo(Form):
    """uint8 H×W×3, RGB."""

    suffix = ".png"

    def encode(self, value: np.ndarray, *, compress: bool = True, palette: bool = True) -> bytes:
        return encode_photograph(value, compress)


@dataclass(frozen=True)
class Mask(Form):
    """uint8 H×W of class indices, where 0 is none."""

    suffix = ".png"
    marked: Mapping[str, Colour]  # the classes from index 1 on, with the colours that they show in
    layer: int  # where masks share a panel, a higher one covers a lower
    panel_colours: Mapping[str, Colour] = field(default_factory=dict)  # that differ there

    @property
    def classes(self) -> dict[str, Colour]:
        return {"none": (0, 0, 0), **self.marked}

    def encode(self, value: np.ndarray, *, compress: bool = True, palette: bool = True) -> bytes:
        return encode_classes(value, self.classes.values(), compress) if palette else encode_grey(value)


class Point(Form):
    """(x, y) in pixels."""


class Column(NamedTuple):
    dtype: str
    padding: int = 0  # fills a table up to the longest of its batch
    width: int | None = None  # if each row has several values
    classes: tuple[str, ...] = ()  # if its values are their indices


@dataclass(frozen=True)
class Table(Form):
    """A dict of arrays of one length, which differs between samples."""

    suffix = ".npz"
    columns: Mapping[str, Column]

    def encode(self, value: dict[str, Any], *, compress: bool = True, palette: bool = True) -> bytes:
        np.savez(file := io.BytesIO(), **value)
        return file.getvalue()


class Ids(Form):
    """uint16 H×W. It is not stored, since other fields say what it does."""

    stored = False


class Classes(NamedTuple):
    """Stands for the index of one of these."""

    names: tuple[str, ...]


class Parameters:
    """Stands for a dict with a float for each ranged setting of the preset."""


@dataclass(frozen=True)
class Values(Form):
    """A dict of plain values."""

    types: Mapping[str, Any]  # by key: int, float, str, list[str], Parameters, Classes, or a dict of such

    def as_numbers(self, values: Mapping[str, Any]) -> dict[str, np.generic]:
        """For tensors, which have no None: a missing class is NO_CLASS, and a missing number is NaN."""
        return {
            key: np.int64(NO_CLASS if value is None else value)
            if isinstance(self.types[key], Classes)
            else np.float32(np.nan if value is None else value)
            for key, value in values.items()
        }
