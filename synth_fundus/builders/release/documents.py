"""All of a release but its shards: card, gallery, recipe and manifest. Writing them makes no sample."""

import json
import platform
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

import pyarrow.parquet as pq

from ...cards.card import card_text
from ...cards.gallery import GALLERY_SAMPLES, gallery_jpeg
from ...files.claims import FolderInUseError
from ...files.whole import write_whole
from ...settings.checks import SettingError
from ...version import __version__
from .manifest import (
    CARD,
    GALLERY,
    MANIFEST,
    MANIFEST_FORMAT,
    RECIPE,
    Entry,
    Manifest,
    content_entry,
    fault,
    release_digest,
)
from .notes import read_note, write_note
from .recipe import Recipe, read_recipe
from .shards import decode_pictures, stored_rows

# The modules are asked for their versions, since one module comes in packages of several names.
LIBRARIES = {
    "datasets": "datasets",
    "numba": "numba",
    "numpy": "numpy",
    "opencv-python-headless": "cv2",
    "pillow": "PIL",
    "pyarrow": "pyarrow",
}


def check_unedited(folder: Path, earlier: Manifest, recipe: Recipe) -> None:
    """The release's own recipe may be edited, if it is the one that is being built."""
    for name, entry in earlier["files"].items():
        ours = [entry, *filter(None, [read_note(folder, name)])]
        edited = (folder / name).exists() and all(fault(folder / name, each) for each in ours)
        if edited and not (name == RECIPE and _holds(folder / name, recipe)):
            raise FolderInUseError(f"{folder / name} was changed: move it away, and it is written again")


def write_documents(recipe: Recipe, folder: Path, shards: dict[str, Entry], earlier: Manifest | None) -> None:
    """Leaves a release as it is if nothing in it has changed."""
    if earlier and earlier["shards"] == shards:
        manifest = earlier | {"recipe": recipe.identity()["recipe"]}
        sound = not any(fault(folder / name, entry) for name, entry in earlier["files"].items())
        if sound and manifest == earlier:
            return
    else:
        manifest = _new_manifest(recipe, shards)
    rows = islice(chain.from_iterable(stored_rows(folder / path) for path in shards), GALLERY_SAMPLES)
    edited = (folder / RECIPE).read_text("utf-8-sig") if _holds(folder / RECIPE, recipe) else ""
    documents = {
        RECIPE: recipe.toml(edited).encode(),
        GALLERY: gallery_jpeg(map(decode_pictures, rows)),
        CARD: card_text(manifest, pq.read_schema(folder / next(iter(shards)))).encode(),
    }
    manifest["files"] = {name: content_entry(content) for name, content in documents.items()}
    for name, content in documents.items():
        write_note(folder, name, manifest["files"][name])
        write_whole(folder / name, content)
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=1).encode() + b"\n")


def _holds(path: Path, recipe: Recipe) -> bool:
    try:
        return read_recipe(path) == recipe
    except SettingError:
        return False


def _new_manifest(recipe: Recipe, shards: dict[str, Entry]) -> Manifest:
    libraries = {name: import_module(module).__version__ for name, module in LIBRARIES.items()}
    return MANIFEST_FORMAT.stamped(
        {
            "generator_version": recipe.generator_version,
            "package_version": __version__,
            "libraries": {"python": platform.python_version(), **libraries},
            "pixels_sha256": release_digest(shards.values()),
            **recipe.identity(),
            "shards": shards,
        }
    )
