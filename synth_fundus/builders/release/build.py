"""`build`: a recipe becomes a release. Running it again finishes or mends one."""

import json
import platform
import shutil
from collections.abc import Iterator
from concurrent.futures import as_completed
from functools import partial
from importlib.metadata import version
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...cards.card import UNFINISHED_CARD, card_text
from ...cards.gallery import GALLERY_SAMPLES, gallery_jpeg
from ...files.claims import FolderInUseError, check_resumable, claim
from ...files.whole import write_whole
from ...version import __version__
from ...workers.processes import dask_cluster, local_processes
from ...workers.threads import ordered_map
from ..arrow import schema
from .manifest import (
    CARD,
    FORMAT_VERSION,
    GALLERY,
    MANIFEST,
    RECIPE,
    UNFINISHED,
    Entry,
    Manifest,
    fault,
    file_entry,
    read_manifest,
    release_digest,
)
from .recipe import Recipe
from .shards import Shard, check_worker, decode_pictures, make_shard, plan_shards, stored_rows

IDENTITY = f"{UNFINISHED}/build.json"
LIBRARIES = ("datasets", "numba", "numpy", "opencv-python-headless", "pillow", "pyarrow")
LOCK_WAIT_S = 1  # the workers of a killed build may hold its lock for a moment


def build(recipe: Recipe, folder: Path, workers: int, scheduler: str | None = None) -> int:
    """Returns how many samples had to be made. The manifest is written last, and marks the end."""
    with claim(folder, lambda: _check_is_ours(folder, recipe), "build", LOCK_WAIT_S):
        earlier = read_manifest(folder) if (folder / MANIFEST).exists() else None
        write_whole(folder / IDENTITY, _json(recipe.identity()))
        if not earlier:
            write_whole(folder / CARD, UNFINISHED_CARD.encode())
        shards = list(plan_shards(recipe))
        entries = _intact_shards(folder, shards, earlier, workers)
        wanted = [shard for shard in shards if shard.path not in entries]
        try:
            entries |= _make_shards(recipe, folder, wanted, workers, scheduler)
        finally:
            for draft in (folder / UNFINISHED).glob("*.draft"):
                draft.unlink(missing_ok=True)
        entries = {shard.path: entries[shard.path] for shard in shards}
        if not earlier or entries != earlier["shards"] or not _has_documents(folder, earlier):
            _write_documents(recipe, folder, entries)
        shutil.rmtree(folder / UNFINISHED)
    return sum(len(shard.indices) for shard in wanted)


def _check_is_ours(folder: Path, recipe: Recipe) -> None:
    stored = read_manifest(folder) if (folder / MANIFEST).exists() else _read_note(folder / IDENTITY)
    check_resumable(folder, "a release", stored or None, recipe.identity())
    for name, entry in stored.get("files", {}).items():
        if fault(folder / name, entry) not in (None, "missing"):
            raise FolderInUseError(f"{folder / name} was changed: move it away, and it is written again")


def _has_documents(folder: Path, manifest: Manifest) -> bool:
    return all((folder / name).exists() for name in manifest["files"])


def _json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=1).encode() + b"\n"


def _read_note(path: Path) -> dict[str, Any]:
    """Empty if it was never written, or was emptied by a power cut."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _receipt(folder: Path, shard: Shard) -> Path:
    return folder / UNFINISHED / f"{Path(shard.path).stem}.json"


def _intact_shards(
    folder: Path, shards: list[Shard], earlier: Manifest | None, workers: int
) -> dict[str, Entry]:
    def intact(shard: Shard) -> Entry | None:
        entry = _read_note(_receipt(folder, shard)) or (earlier or {}).get("shards", {}).get(shard.path)
        return entry if entry and not fault(folder / shard.path, entry) else None

    found = zip(shards, ordered_map(intact, shards, workers), strict=True)
    return {shard.path: entry for shard, entry in found if entry}


def _make_shards(
    recipe: Recipe, folder: Path, shards: list[Shard], workers: int, scheduler: str | None
) -> Iterator[tuple[str, Entry]]:
    """Workers write drafts. Only this process, which holds the lock, gives one a shard's name."""
    if not shards:
        return
    scratch, total = folder.resolve() / UNFINISHED, sum(recipe.splits.values())
    done = total - sum(len(shard.indices) for shard in shards)
    (folder / "data").mkdir(exist_ok=True)
    with (
        dask_cluster(scheduler, partial(check_worker, recipe.generator_version, scratch))
        if scheduler
        else local_processes(min(workers, len(shards)))
    ) as executor:
        tasks = {executor.submit(make_shard, recipe, shard, scratch): shard for shard in shards}
        with tqdm(initial=done, total=total, unit="sample", delay=0.3, smoothing=0) as progress:
            for task in as_completed(tasks):
                shard, (draft, entry) = tasks[task], task.result()
                write_whole(_receipt(folder, shard), _json(entry))
                draft.replace(folder / shard.path)
                progress.update(entry["samples"])
                yield shard.path, entry


def _write_documents(recipe: Recipe, folder: Path, shards: dict[str, Entry]) -> None:
    manifest = {
        "format_version": FORMAT_VERSION,
        "generator_version": recipe.generator_version,
        "package_version": __version__,
        "libraries": {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
        "pixels_sha256": release_digest(shards.values()),
        **recipe.identity(),
        "shards": shards,
    }
    rows = islice(chain.from_iterable(stored_rows(folder / path) for path in shards), GALLERY_SAMPLES)
    documents = {
        RECIPE: recipe.toml().encode(),
        GALLERY: gallery_jpeg(map(decode_pictures, rows)),
        CARD: card_text(manifest, schema(recipe.preset, recipe.columns)).encode(),
    }
    for name, content in documents.items():
        write_whole(folder / name, content)
    manifest["files"] = {name: file_entry(folder / name) for name in documents}
    write_whole(folder / MANIFEST, _json(manifest))
