"""A file to read, whether it lies on disk or inside an archive."""

import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

from .errors import InputError

LFS_POINTER = b"version https://git-lfs"
GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class DataFile:
    """The name of an archive counts as a folder in `path`."""

    path: PurePath
    folders: tuple[str, ...]  # in lower case, from the name of the searched folder down
    open_stored: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: Path, folders: tuple[str, ...] = ()) -> "DataFile":
        return cls(path, folders, lambda: path.open("rb"))

    @property
    def stem(self) -> str:
        return self._unzipped.stem if self._has_suffix else self._unzipped.name

    @property
    def suffix(self) -> str:
        return self._unzipped.suffix.lower() if self._has_suffix else ""

    @property
    def _unzipped(self) -> PurePath:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def _has_suffix(self) -> bool:
        """DICOM files are often named by dotted numbers alone."""
        return not self._unzipped.suffix[1:].isdigit()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Yields the content. A failure to decode it inside the block is reported by the file's name."""
        try:
            with self.open_stored() as stream:
                start = stream.read(len(LFS_POINTER))
                stream.seek(0)
                if start == LFS_POINTER:
                    raise InputError(
                        f"{self.path} is a Git LFS pointer, not the file itself; run `git lfs pull` there"
                    )
                yield io.BytesIO(gzip.decompress(stream.read())) if start.startswith(GZIP_MAGIC) else stream
        except (InputError, ImportError, MemoryError):
            raise
        except Exception as error:  # decoders share no base class for their errors
            if isinstance(error, OSError) and error.filename:
                raise InputError(
                    f"{self.path} cannot be opened ({error.strerror}); restore it or remove it"
                ) from error
            raise InputError(f"{self.path} is cut off or damaged; download or copy it again") from error
