"""A case is one photograph with its label. Loading it checks that they belong together."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from synth_fundus.files.alignment import Evidence, laid_on, lit_areas
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import derive_fov, field_diameter_px
from synth_fundus.files.masks import Map, read_mask
from synth_fundus.files.photographs import Photograph, read_photograph
from synth_fundus.files.stored_file import DataFile

MIN_FIELD_PX = 64

# By role, such as image, label or fov. A role has several when a set is there twice, packed and unpacked.
Files = Mapping[str, Sequence[DataFile]]
MapReader = Callable[[DataFile], Map]


class Labels(NamedTuple):
    values: np.ndarray  # in the form that the task defines
    ignored: np.ndarray | None = None  # bool H×W: pixels that count neither in training nor in a score
    second: np.ndarray | None = None  # a second observer's values


@dataclass(frozen=True)
class Case:
    name: str
    photograph: Photograph
    fov: np.ndarray  # bool H×W
    labels: Labels
    is_synthetic: bool = False

    @property
    def image(self) -> np.ndarray:
        return self.photograph.image

    def counted(self) -> np.ndarray:
        """The field of view, less what the label leaves out."""
        return self.fov if self.labels.ignored is None else self.fov & ~self.labels.ignored

    def digests(self) -> tuple[bytes, bytes]:
        """Of the photograph's and the label's pixels, whatever layout and file format they came in."""
        values = self.labels.values
        label = np.packbits([values, self.counted()]) if values.dtype == bool else values
        return image_digest(self.image), hashlib.sha256(label.tobytes()).digest()


class Unlabelled(NamedTuple):
    """A case whose label is still to be read from its files."""

    name: str
    photograph: Photograph
    fov: np.ndarray
    files: Files

    def read(self, role: str, reader: MapReader, evidence: Evidence) -> np.ndarray:
        return _read_map(self.photograph, self.files[role], reader, evidence)


LabelReader = Callable[[Unlabelled], Labels]


@dataclass(frozen=True)
class CaseSet:
    """Cases that are used together. The title says if they are anything but a whole test set."""

    key: str
    title: str
    loaders: Mapping[str, Callable[[], Case]]  # by name; a large set does not fit in memory at once
    standard: bool = False  # a whole public test set, on which published figures can be compared
    notes: tuple[str, ...] = ()
    own: bool = False  # a user's, which may hold anything


def load_case(name: str, files: Files, read_labels: LabelReader, size: tuple[int, int] | None = None) -> Case:
    """`size` is what the set's makers published, if they did."""
    first, *copies = files["image"]
    photograph = read_photograph(first)
    if size and (found := photograph.image.shape[:2]) != size:
        raise InputError(
            f"{first.path} is {found[1]}×{found[0]} px but should be {size[1]}×{size[0]}; "
            "use the file at its original size"
        )
    for copy in copies:
        _require_same(first, photograph.image, copy, read_photograph(copy).image)
    if "fov" in files:
        fov = checked_fov(
            _read_map(photograph, files["fov"], read_mask, lit_areas) == 1, files["fov"][0].path
        )
    else:
        fov = checked_fov(derive_fov(photograph.image), first.path)
    return Case(name, photograph, fov, read_labels(Unlabelled(name, photograph, fov, files)))


def read_copies(files: Sequence[DataFile], read: Callable[[DataFile], np.ndarray]) -> np.ndarray:
    """What files that have one role in one case hold, which must be the same."""
    first, *copies = files
    content = read(first)
    for copy in copies:
        _require_same(first, content, copy, read(copy))
    return content


def checked_fov(fov: np.ndarray, origin: object) -> np.ndarray:
    if field_diameter_px(fov) < MIN_FIELD_PX:
        raise InputError(
            f"{origin} has no field of view of {MIN_FIELD_PX} px or more across; replace it or leave it out"
        )
    return fov


def image_digest(image: np.ndarray) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(image).data).digest()


def _read_map(
    photograph: Photograph, files: Sequence[DataFile], reader: MapReader, evidence: Evidence
) -> np.ndarray:
    return read_copies(files, lambda file: laid_on(photograph, reader(file), file.path, evidence))


def _require_same(first: DataFile, content: np.ndarray, copy: DataFile, copied: np.ndarray) -> None:
    if not np.array_equal(content, copied):
        raise InputError(
            f"{first.path} and {copy.path} differ, but their names say that they are the same; "
            "move one of them away"
        )
