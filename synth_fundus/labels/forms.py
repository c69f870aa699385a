"""The forms that a field of a sample can have. A form says how such a field is stored and shown."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..files.encoding import encode_classes, encode_grey, encode_photograph

Colour = tuple[int, int, int]


class Form:
    suffix: ClassVar[str] = ""  # of its file; without one, the field goes into the sample's JSON record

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
        return encode_classes(value, self.classes.values()) if palette else encode_grey(value)


class Point(Form):
    """(x, y) in pixels."""


class Column(NamedTuple):
    dtype: str
    padding: int = 0  # fills a table up to the longest of its batch


@dataclass(frozen=True)
class Table(Form):
    """A dict of arrays of one length, which differs between samples."""

    suffix = ".npz"
    columns: Mapping[str, Column]

    def encode(self, value: dict[str, Any], *, compress: bool = True, palette: bool = True) -> bytes:
        np.savez(file := io.BytesIO(), **value)
        return file.getvalue()


class Parameters:
    """Stands for a dict with a float for each ranged setting of the preset."""


@dataclass(frozen=True)
class Values(Form):
    """A dict of plain values."""

    types: Mapping[str, Any]  # by key: int, float, str, list[str] or Parameters
