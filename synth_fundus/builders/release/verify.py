"""`verify`: does a release hold what its manifest lists, and what its recipe makes?"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from tqdm import tqdm

from ...files.claims import is_litter
from ...sample import Sample
from ...settings.config_file import read_toml
from ...workers.threads import ordered_map
from .manifest import (
    MANIFEST,
    RECIPE,
    Manifest,
    ReleaseError,
    fault,
    listed_files,
    read_manifest,
    release_digest,
)
from .recipe import RECIPE_FORMAT, Recipe
from .shards import decode_pictures, stored_rows


def verify(folder: Path, workers: int, pixels: bool = False, regenerate: int = 0) -> Manifest:
    """Returns the manifest of a sound release, and names every fault of any other."""
    manifest = read_manifest(folder)
    # Only regenerating needs this generator; all else works on a release of any.
    recipe = Recipe.checked(manifest["recipe"]) if regenerate else None
    if recipe:
        recipe.check_generator()
    files, chosen = listed_files(manifest), _spread(manifest, regenerate)

    def check(path: str) -> str | None:
        found = fault(folder / path, files[path])
        if found or path not in manifest["shards"]:
            return found
        try:
            if pixels and _pixels_digest(folder / path) != files[path]["pixels_sha256"]:
                return "its pixels are not those that the manifest records"
            if recipe and chosen[path]:
                return _regenerated_fault(recipe, folder / path, files[path]["split"], chosen[path])
        except (pa.ArrowException, OSError, KeyError, TypeError):
            return "cannot be decoded"
        return None

    checked = tqdm(ordered_map(check, files, workers), total=len(files), unit="file", delay=1)
    faults = {path: found for path, found in zip(files, checked, strict=True) if found}
    if not _adds_up(manifest) or (RECIPE not in faults and not _same_recipe(folder, manifest)):
        faults[MANIFEST] = "altered"
    faults |= dict.fromkeys(_strays(folder, manifest), "stray")
    if faults:
        listing = "".join(f"\n  {path}: {found}" for path, found in faults.items())
        raise ReleaseError(
            f"{folder} is not as it was built. Move stray files away, and copy or `build` it again:{listing}"
        )
    return manifest


def _adds_up(manifest: Manifest) -> bool:
    """The shards follow each other without a gap, to the ends of the recipe's splits."""
    ends: dict[str, int] = {}
    for shard in manifest["shards"].values():
        if shard["start"] != ends.get(shard["split"], 0):
            return False
        ends[shard["split"]] = shard["start"] + shard["samples"]
    digest = release_digest(manifest["shards"].values())
    return ends == manifest["recipe"]["splits"] and digest == manifest["pixels_sha256"]


def _same_recipe(folder: Path, manifest: Manifest) -> bool:
    written = read_toml("recipe", folder / RECIPE, RECIPE_FORMAT)
    return all(written.get(key) == value for key, value in manifest["recipe"].items())


def _strays(folder: Path, manifest: Manifest) -> Iterator[str]:
    """What might be taken for data. Notes, and the hidden files of git and the Hub, are no fault."""
    for path in sorted({*folder.glob("data/**/*"), *folder.rglob("*.parquet")}):
        relative = path.relative_to(folder)
        hidden = any(map(is_litter, relative.parts))
        if path.is_file() and not hidden and relative.as_posix() not in manifest["shards"]:
            yield relative.as_posix()


def _pixels_digest(path: Path) -> str:
    digest = hashlib.sha256()
    for row in stored_rows(path):
        for picture in decode_pictures(row).values():
            digest.update(picture.data)
    return digest.hexdigest()


def _spread(manifest: Manifest, count: int) -> dict[str, dict[int, int]]:
    """`count` samples, evenly from the first to the last: for each shard, their indices by row."""
    total = sum(shard["samples"] for shard in manifest["shards"].values())
    places = set(np.linspace(0, total - 1, min(count, total)).round().astype(int).tolist())
    chosen, first = {}, 0
    for path, shard in manifest["shards"].items():
        chosen[path] = {row: shard["start"] + row for row in range(shard["samples"]) if first + row in places}
        first += shard["samples"]
    return chosen


def _regenerated_fault(recipe: Recipe, path: Path, split: str, indices: dict[int, int]) -> str | None:
    left = dict(indices)
    for number, row in enumerate(stored_rows(path)):
        if (index := left.pop(number, None)) is None:
            continue
        if column := _differing_column(row, recipe.source(split).sample(index), recipe.columns):
            return f"{column} of {split} sample {index} is not what the recipe makes"
        if not left:
            return None
    return "holds too few samples"


def _differing_column(row: dict[str, Any], sample: Sample, columns: tuple[str, ...]) -> str | None:
    stored = row | decode_pictures(row)
    return next((name for name in columns if not _equal(stored[name], getattr(sample, name))), None)


def _equal(stored: Any, made: Any) -> bool:
    """What a later package adds to the metadata is no fault of an earlier release."""
    if isinstance(stored, dict):
        return all(key in made and _equal(value, made[key]) for key, value in stored.items())
    return np.array_equal(np.ravel(stored), np.ravel(made))
