"""Lists the image files under a folder, including those inside zip and tar archives."""

import gzip
import io
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePath
from typing import IO

from benchmarks_seg.errors import BenchmarkError

IMAGE_SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".npy", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff"}
ARCHIVE_SUFFIXES = {".tar", ".tgz", ".zip"}
LFS_POINTER = b"version https://git-lfs"
DAMAGE = (OSError, EOFError, SyntaxError, ValueError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class DataFile:
    """A file on disk or in an archive, whose name then counts as a folder in `path`."""

    path: PurePath
    folders: tuple[str, ...]  # lower case, from the searched folder's own name down
    read_stored: Callable[[], bytes]

    @classmethod
    def at(cls, path: Path) -> "DataFile":
        return cls(path, (), path.read_bytes)

    @property
    def stem(self) -> str:
        return _without_gz(self.path).stem

    @property
    def suffix(self) -> str:
        return _suffix(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yields the content; a failure to decode it inside the block is reported by name."""
        with _naming_damage(self.path):
            content = self.read_stored()
            _refuse_lfs_pointer(self.path, content)
            yield io.BytesIO(gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content)


def list_images(root: Path, suffixes: Collection[str] = IMAGE_SUFFIXES) -> list[DataFile]:
    """Every image under `root` (a folder or an archive), in a fixed order and without litter."""
    if not root.exists():
        raise BenchmarkError(f"{root} does not exist; check the path")
    root = root.resolve()
    found: list[DataFile] = []
    for path in _walk(root) if root.is_dir() else [root]:
        found += _images_in(path, root.parent, partial(io.FileIO, path), suffixes)
    return sorted(found, key=lambda file: file.path)


def _walk(root: Path) -> Iterator[Path]:
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        visited.add(Path(folder).resolve())
        subfolders[:] = sorted(
            name
            for name in subfolders
            if not _is_litter(name) and Path(folder, name).resolve() not in visited
        )
        yield from (Path(folder, name) for name in names if not _is_litter(name))


def _images_in(
    path: PurePath, base: Path, open_file: Callable[[], IO[bytes]], suffixes: Collection[str]
) -> Iterator[DataFile]:
    if _suffix(path) in suffixes:
        folders = tuple(part.lower() for part in path.relative_to(base).parts[:-1])
        yield DataFile(path, folders, partial(_read, open_file))
    elif _suffix(path) in ARCHIVE_SUFFIXES:
        with _naming_damage(path):
            with open_file() as stream:
                _refuse_lfs_pointer(path, stream.read(len(LFS_POINTER)))
            members = _zip_members(open_file) if _suffix(path) == ".zip" else _tar_members(open_file)
        for name, read_member in members.items():
            if not any(map(_is_litter, PurePath(name).parts)):
                if _suffix(PurePath(name)) in ARCHIVE_SUFFIXES:
                    read_member = cache(read_member)  # or it would be unpacked again for each file in it
                yield from _images_in(
                    path / name.lstrip("/"), base, partial(_as_stream, read_member), suffixes
                )


def _zip_members(open_file: Callable[[], IO[bytes]]) -> dict[str, Callable[[], bytes]]:
    def read(name: str) -> bytes:
        with open_file() as stream:
            return zipfile.ZipFile(stream).read(name)

    with open_file() as stream:
        return {name: partial(read, name) for name in zipfile.ZipFile(stream).namelist() if name[-1] != "/"}


def _tar_members(open_file: Callable[[], IO[bytes]]) -> dict[str, Callable[[], bytes]]:
    @cache
    def contents() -> dict[str, bytes]:
        """All in one pass, since a compressed tar can only be read from its start."""
        with open_file() as stream, tarfile.open(fileobj=stream) as archive:
            return {member.name: file.read() for member in archive if (file := archive.extractfile(member))}

    def read(name: str) -> bytes:
        return contents()[name]

    with open_file() as stream, tarfile.open(fileobj=stream) as archive:
        return {member.name: partial(read, member.name) for member in archive if member.isfile()}


def _as_stream(read: Callable[[], bytes]) -> IO[bytes]:
    return io.BytesIO(read())


def _read(open_file: Callable[[], IO[bytes]]) -> bytes:
    with open_file() as stream:
        return stream.read()


@contextmanager
def _naming_damage(path: PurePath) -> Iterator[None]:
    try:
        yield
    except BenchmarkError:
        raise
    except (PermissionError, FileNotFoundError) as error:
        raise BenchmarkError(
            f"{path} cannot be opened ({error.strerror}); restore it or remove it"
        ) from error
    except DAMAGE as error:
        raise BenchmarkError(f"{path} is cut off or damaged; download or copy it again") from error


def _refuse_lfs_pointer(path: PurePath, content: bytes) -> None:
    if content.startswith(LFS_POINTER):
        raise BenchmarkError(f"{path} is a Git LFS pointer, not the file itself; run `git lfs pull` there")


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def _without_gz(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _suffix(path: PurePath) -> str:
    return _without_gz(path).suffix.lower()
