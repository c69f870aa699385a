"""The manifest: what a release was built from, and digests of all that it holds."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
MANIFEST, CARD, GALLERY, RECIPE = "manifest.json", "README.md", "gallery.jpg", "recipe.toml"
UNFINISHED = ".unfinished"  # the folder that holds a build's work in progress

Entry = dict[str, Any]  # of one file
Manifest = dict[str, Any]

_SHARD_PATH = re.compile(r"data/[a-z]+-\d{5}-of-\d{5}\.parquet")
_FILE = {"bytes": int, "sha256": str}
_SHARD = {**_FILE, "split": str, "start": int, "samples": int, "pixels_sha256": str, "tally": dict}
_RECIPE = {"name": str, "version": str, "splits": dict, "labels": list}
_TOP = {"recipe": dict, "config": dict, "pixels_sha256": str, "files": dict, "shards": dict}


class ReleaseError(OSError):
    """A release that cannot be read, checked or published. The message says why, and what to do."""


def read_manifest(folder: Path) -> Manifest:
    if (folder / MANIFEST).is_file():
        return parse_manifest((folder / MANIFEST).read_bytes(), str(folder / MANIFEST))
    if (folder / UNFINISHED).is_dir():
        raise ReleaseError(f"{folder} holds an unfinished build: run the same `build` command to finish it")
    raise ReleaseError(f"{folder} has no {MANIFEST}: give the folder that `build` wrote")


def parse_manifest(content: bytes, where: str) -> Manifest:
    """Its paths are safe to read, upload and delete: only a release's own names pass."""
    try:
        manifest = json.loads(content)
    except ValueError:
        manifest = None
    if _has(manifest, {"format_version": int}) and manifest["format_version"] > FORMAT_VERSION:
        raise ReleaseError(
            f"{where} has format_version {manifest['format_version']}, and this package reads "
            f"{FORMAT_VERSION}: upgrade synth-fundus"
        )
    if not (
        _has(manifest, {"format_version": int, **_TOP})
        and _has(manifest["recipe"], _RECIPE)
        and set(manifest["files"]) == {CARD, GALLERY, RECIPE}
        and all(_has(entry, _FILE) for entry in manifest["files"].values())
        and all(_SHARD_PATH.fullmatch(path) for path in manifest["shards"])
        and all(_has(entry, _SHARD) for entry in manifest["shards"].values())
    ):
        raise ReleaseError(f"{where} is damaged, or not a release's manifest: restore it, or start elsewhere")
    return manifest


def _has(value: object, types: Mapping[str, type]) -> bool:
    return isinstance(value, dict) and all(isinstance(value.get(key), kind) for key, kind in types.items())


def listed_files(manifest: Manifest) -> dict[str, Entry]:
    """Every file of the release but the manifest itself."""
    return manifest["files"] | manifest["shards"]


def file_entry(path: Path) -> Entry:
    with path.open("rb") as file:
        return {"bytes": path.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def fault(path: Path, entry: Entry) -> str | None:
    """How the file differs from its entry, if it does."""
    if not path.is_file():
        return "missing"
    if (size := path.stat().st_size) < entry["bytes"]:
        return f"cut to {size} of {entry['bytes']} bytes"
    return None if file_entry(path)["sha256"] == entry["sha256"] else "altered"


def release_digest(shards: Iterable[Entry]) -> str:
    return hashlib.sha256("".join(shard["pixels_sha256"] for shard in shards).encode()).hexdigest()
