"""The manifest: what a release was built from, and digests of all that it holds."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypedDict

from msgspec import Meta

from ...files.formats import StoredFormat

MANIFEST, CARD, GALLERY, RECIPE = "manifest.json", "README.md", "gallery.jpg", "recipe.toml"
UNFINISHED = ".unfinished"  # the folder that holds work in progress

Entry = dict[str, Any]  # of one file
Manifest = dict[str, Any]

# Only a release's own names pass, so stored paths are safe to read, upload and delete.
DocumentPath = Annotated[str, Meta(pattern=r"\A(README\.md|gallery\.jpg|recipe\.toml)\Z")]
ShardPath = Annotated[str, Meta(pattern=r"\Adata/[a-z]+-\d{5}-of-\d{5}\.parquet\Z")]


class ReleaseError(OSError):
    """A release that cannot be read, checked or published. The message says why, and what to do."""


class _File(TypedDict):
    bytes: int
    sha256: str


class _Shard(_File):
    split: str
    start: int
    samples: int
    pixels_sha256: str
    tally: dict[str, int]


class _Recipe(TypedDict):
    name: str
    version: str
    license: str
    splits: dict[str, int]
    labels: list[str]


class _Manifest(TypedDict):
    recipe: _Recipe
    config: dict[str, Any]
    pixels_sha256: str
    files: Annotated[dict[DocumentPath, _File], Meta(min_length=3)]
    shards: dict[ShardPath, _Shard]


MANIFEST_FORMAT = StoredFormat(
    "a release's manifest", ReleaseError, "restore it, or start elsewhere", schema=_Manifest
)


def read_manifest(folder: Path) -> Manifest:
    if (folder / MANIFEST).is_file():
        return MANIFEST_FORMAT.read_json((folder / MANIFEST).read_bytes(), folder / MANIFEST)
    if (folder / UNFINISHED).is_dir():
        raise ReleaseError(f"{folder} holds an unfinished build: run the same `build` command to finish it")
    raise ReleaseError(f"{folder} has no {MANIFEST}: give the folder that `build` wrote")


def listed_files(manifest: Manifest) -> dict[str, Entry]:
    """Every file of the release but the manifest itself."""
    return manifest["files"] | manifest["shards"]


def file_entry(path: Path) -> Entry:
    with path.open("rb") as file:
        return {"bytes": path.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def content_entry(content: bytes) -> Entry:
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


def fault(path: Path, entry: Entry) -> str | None:
    """How the file differs from its entry, if it does."""
    if not path.is_file():
        return "missing"
    if (size := path.stat().st_size) < entry["bytes"]:
        return f"cut to {size} of {entry['bytes']} bytes"
    return None if file_entry(path)["sha256"] == entry["sha256"] else "altered"


def release_digest(shards: Iterable[Entry]) -> str:
    return hashlib.sha256("".join(shard["pixels_sha256"] for shard in shards).encode()).hexdigest()
