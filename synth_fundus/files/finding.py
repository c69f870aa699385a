"""Finds the pictures under a folder, including those inside zip and tar archives."""

import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePath

from .decoding import PICTURE_SUFFIXES, is_picture
from .errors import InputError, first_few
from .stored_file import DataFile

ARCHIVE_SUFFIXES = {".tar", ".tgz", ".zip"}
# What file managers, DICOM exports and our own commands leave beside pictures.
LITTER = {".DS_Store", ".lock", "__MACOSX", "Thumbs.db", "desktop.ini", "DICOMDIR"}
NEVER_PICTURES = {".csv", ".json", ".jsonl", ".md", ".npz", ".toml", ".txt", ".xml"}  # not worth opening

Members = dict[str, Callable[[], bytes]]


@dataclass
class Listing:
    files: list[DataFile] = field(default_factory=list)
    passed_over: list[PurePath] = field(default_factory=list)  # hidden, or no picture
    failures: list[InputError] = field(default_factory=list)  # folders and archives that cannot be read

    def whole(self) -> list[DataFile]:
        """The files, for a job that is wrong unless it sees them all."""
        if self.failures:
            raise self.failures[0]
        return self.files

    def remarks(self) -> list[str]:
        """A line for each failure, and one for all else that was left out."""
        left_out = f"passed over, as hidden or no picture: {first_few(self.passed_over, 20)}"
        return [*map(str, self.failures), *[left_out] * bool(self.passed_over)]


def find_pictures(places: Iterable[Path], other_suffixes: Collection[str] = ()) -> Listing:
    """The files named, and the pictures in the folders and archives named: each once, in a fixed order."""
    listing, wanted = Listing(), {*PICTURE_SUFFIXES, *other_suffixes}
    for place in places:
        first, named = len(listing.files), DataFile.at(place)
        if os.path.isdir(place):  # noqa: PTH112 (`Path.is_dir` raises on an over-long name)
            for file in _walk(place.resolve(), listing):
                _add(file, wanted, listing)
        elif named.suffix in ARCHIVE_SUFFIXES:
            _add(named, wanted, listing)
        else:
            listing.files.append(named)
        listing.files[first:] = sorted(listing.files[first:], key=lambda file: file.path)
    listing.files = list({Path(file.path).absolute(): file for file in listing.files}.values())
    return listing


def pictures_under(root: Path, other_suffixes: Collection[str] = ()) -> list[DataFile]:
    if not root.exists():
        raise InputError(f"{root} does not exist; check the path")
    return find_pictures([root], other_suffixes).whole()


def _walk(root: Path, listing: Listing) -> Iterator[DataFile]:
    def report(error: OSError) -> None:
        message = f"{error.filename} cannot be listed ({error.strerror}); allow reading it, or move it away"
        listing.failures.append(InputError(message))

    visited = set()
    for name, subfolders, names in os.walk(root, onerror=report, followlinks=True):
        folder = Path(name)
        visited.add(folder.resolve())
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if _is_shown(folder, name, listing) and (folder / name).resolve() not in visited
        ]
        folders = tuple(part.lower() for part in (root.name, *folder.relative_to(root).parts))
        for name in sorted(names):
            if _is_shown(folder, name, listing):
                yield DataFile.at(folder / name, folders)


def _is_shown(folder: PurePath, name: str, listing: Listing) -> bool:
    parts = PurePath(name).parts
    if any(part in LITTER or part.startswith("._") for part in parts):
        return False
    if hidden := any(part.startswith(".") for part in parts):
        listing.passed_over.append(folder / name)
    return not hidden


def _add(file: DataFile, wanted: Collection[str], listing: Listing) -> None:
    if file.suffix in ARCHIVE_SUFFIXES:
        try:
            for member in _unpacked(file, listing):
                _add(member, wanted, listing)
        except InputError as error:
            listing.failures.append(error)
    elif file.suffix in wanted or _holds_picture(file):
        listing.files.append(file)
    else:
        listing.passed_over.append(file.path)


def _holds_picture(file: DataFile) -> bool:
    if file.suffix not in NEVER_PICTURES and not Path(file.path).is_fifo():
        with suppress(Exception), file.open_stored() as stream:
            return is_picture(stream)
    return False


def _unpacked(archive: DataFile, listing: Listing) -> Iterator[DataFile]:
    members = _zip_members(archive) if archive.suffix == ".zip" else _tar_members(archive)
    for name, read in members.items():
        inner = PurePath(name.lstrip("/"))
        if _is_shown(archive.path, str(inner), listing):
            if DataFile.at(Path(inner)).suffix in ARCHIVE_SUFFIXES:
                read = cache(read)  # or it would be unpacked again for each file in it
            folders = (*archive.folders, *map(str.lower, (archive.path.name, *inner.parts[:-1])))
            yield DataFile(archive.path / inner, folders, partial(_as_stream, read))


def _as_stream(read: Callable[[], bytes]) -> io.BytesIO:
    return io.BytesIO(read())


def _zip_members(archive: DataFile) -> Members:
    def read(name: str) -> bytes:
        with archive.open() as stream:
            return zipfile.ZipFile(stream).read(name)

    with archive.open() as stream:
        return {name: partial(read, name) for name in zipfile.ZipFile(stream).namelist() if name[-1] != "/"}


def _tar_members(archive: DataFile) -> Members:
    @cache
    def contents() -> dict[str, bytes]:
        """All in one pass, since a compressed tar can only be read from its start."""
        with archive.open() as stream, tarfile.open(fileobj=stream) as tar:
            return {member.name: file.read() for member in tar if (file := tar.extractfile(member))}

    def read(name: str) -> bytes:
        return contents()[name]

    with archive.open() as stream, tarfile.open(fileobj=stream) as tar:
        return {member.name: partial(read, member.name) for member in tar if member.isfile()}
