"""Fetches the sets that need no registration."""

from pathlib import Path

import pooch

from benchmarks_seg.data.public import PublicSet
from synth_fundus.files.errors import InputError


def download_set(public: PublicSet, root: Path) -> list[Path]:
    """Saves the set's archives under `root`, where the benchmark reads them without unpacking."""
    paths = []
    for address, sha256 in public.downloads.items():
        path = root / public.title / address.rsplit("/", 1)[1]
        if path.exists() and pooch.file_hash(str(path)) != sha256:  # pooch would replace it
            raise InputError(f"{path} is not the published file; move it away and download again")
        try:
            pooch.retrieve(address, f"sha256:{sha256}", path.name, path.parent, progressbar=True)
        except ValueError as error:
            raise InputError(f"{address} sent a file with the wrong checksum; try again later") from error
        except OSError as error:
            raise InputError(
                f"{address} could not be fetched ({type(error).__name__}); "
                f"check the connection, or save the file as {path}"
            ) from error
        paths.append(path)
    return paths
