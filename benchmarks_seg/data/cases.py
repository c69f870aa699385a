"""A case is one photograph with its labels; loading it checks that they belong together."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks_seg.data.catalog import Role
from benchmarks_seg.data.decode import read_mask, read_photograph
from benchmarks_seg.data.files import DataFile
from benchmarks_seg.errors import BenchmarkError
from synth_fundus.files.photographs import derive_fov, field_diameter_px

MIN_FIELD_PX = 64
MAX_VESSEL_SHARE = 0.5
# Class indices, as in the generator's samples.
ARTERY, VEIN = 1, 2
RIM, CUP = 1, 2
LANDMARKS = ("disc", "fovea")


@dataclass(frozen=True)
class Case:
    name: str
    image: np.ndarray  # uint8 H×W×3, RGB
    vessels: np.ndarray  # bool H×W, like the two below
    fov: np.ndarray
    second: np.ndarray | None = None  # a second observer's vessels

    def digests(self) -> tuple[bytes, bytes]:
        """Of the photograph's and the labels' pixels, whatever layout and file format they came in."""
        labels = np.packbits([self.vessels, self.fov])
        return hashlib.sha256(self.image.tobytes()).digest(), hashlib.sha256(labels.data).digest()


@dataclass(frozen=True)
class AnatomyCase:
    """A photograph with a label other than vessels."""

    name: str
    image: np.ndarray
    fov: np.ndarray
    label: np.ndarray  # class indices, H×W; or for each of LANDMARKS its x, its y and a disc radius

    def digests(self) -> tuple[bytes, bytes]:
        return hashlib.sha256(self.image.tobytes()).digest(), hashlib.sha256(self.label.tobytes()).digest()


@dataclass
class CaseFiles:
    """The files of one case. A role has several when a set is there twice, say packed and unpacked."""

    name: str
    size: tuple[int, int] | None = None  # what the set's makers published, if known
    files: dict[Role, list[DataFile]] = field(default_factory=dict)

    def load(self) -> Case:
        image = read_copies(self.files["image"], read_photograph, self.size)
        shape = image.shape[:2]
        vessels = read_copies(self.files["label"], read_mask, shape)
        fov = read_copies(self.files["fov"], read_mask, shape) if "fov" in self.files else derive_fov(image)
        second = read_copies(self.files["second"], read_mask, shape) if "second" in self.files else None
        checked_fov(fov, self.files.get("fov", self.files["image"])[0].path)
        share = np.count_nonzero(vessels & fov) / np.count_nonzero(fov)
        if not 0 < share < MAX_VESSEL_SHARE:
            raise BenchmarkError(
                f"{self.files['label'][0].path} marks {share:.0%} of the field of view; "
                "a label must show the vessels, white on black"
            )
        return Case(self.name, image, vessels, fov, second)


@dataclass(frozen=True)
class CaseSet:
    """Cases that are used together. The title says if they are anything but a whole test set."""

    key: str
    title: str
    loaders: Mapping[str, Callable[[], Any]]  # by name; a large set does not fit in memory at once
    standard: bool = False  # a whole public test set, on which published figures can be compared
    notes: tuple[str, ...] = ()


def read_copies(
    files: Sequence[DataFile], decode: Callable[[DataFile], np.ndarray], shape: tuple[int, ...] | None = None
) -> np.ndarray:
    """What files that have one role in one case hold, which must be the same."""
    first, *copies = files
    content = decode(first)
    if shape:
        require_size(first, content, shape)
    for copy in copies:
        if not np.array_equal(content, decode(copy)):
            raise BenchmarkError(
                f"{first.path} and {copy.path} differ, but their names say that they are the same; "
                "move one of them away"
            )
    return content


def checked_fov(fov: np.ndarray, origin: object) -> np.ndarray:
    if field_diameter_px(fov) < MIN_FIELD_PX:
        raise BenchmarkError(
            f"{origin} has no field of view of {MIN_FIELD_PX} px or more across; replace it or leave it out"
        )
    return fov


def require_size(file: DataFile, pixels: np.ndarray, shape: tuple[int, ...]) -> None:
    if pixels.shape[:2] != shape:
        raise BenchmarkError(
            f"{file.path} is {pixels.shape[1]}×{pixels.shape[0]} px but should be {shape[1]}×{shape[0]}; "
            "use the file at its original size"
        )
