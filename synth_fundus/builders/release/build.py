"""`build`: a recipe becomes a release. Running it again finishes or mends one."""

import shutil
from collections.abc import Iterator
from concurrent.futures import as_completed
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ...cards.card import UNFINISHED_CARD
from ...cards.licences import check_licence
from ...files.claims import WORKERS_END_S, check_resumable, claim
from ...files.whole import write_whole
from ...version import GENERATOR_VERSION
from ...workers.processes import dask_cluster, local_processes
from ...workers.threads import ordered_map
from ..spreading import compile_kernels
from .documents import check_unedited, write_documents
from .manifest import CARD, MANIFEST, UNFINISHED, Entry, Manifest, fault, read_manifest
from .notes import read_note, write_note
from .recipe import CARD_KEYS, Recipe
from .shards import Shard, check_worker, make_shard, plan_shards

IDENTITY = "build"  # the note that says what is being built


def build(recipe: Recipe, folder: Path, workers: int, scheduler: str | None = None) -> int:
    """Returns how many samples had to be made. The manifest is written last, and marks the end."""
    with claim(folder, lambda: _check_can_build(folder, recipe), "build", WORKERS_END_S):
        earlier, shards = _finished(folder), list(plan_shards(recipe))
        entries = _intact_shards(folder, shards, earlier, workers)
        if wanted := [shard for shard in shards if shard.path not in entries]:
            recipe.check_generator()
        write_note(folder, IDENTITY, recipe.identity())
        if not earlier:
            write_whole(folder / CARD, UNFINISHED_CARD.encode())
        try:
            entries |= _make_shards(recipe, folder, wanted, workers, scheduler)
        finally:
            for draft in (folder / UNFINISHED).glob("*.draft"):
                draft.unlink(missing_ok=True)
        write_documents(recipe, folder, {shard.path: entries[shard.path] for shard in shards}, earlier)
        shutil.rmtree(folder / UNFINISHED)
    return sum(len(shard.indices) for shard in wanted)


def _finished(folder: Path) -> Manifest | None:
    return read_manifest(folder) if (folder / MANIFEST).exists() else None


def _check_can_build(folder: Path, recipe: Recipe) -> None:
    earlier = _finished(folder)
    if not earlier:
        recipe.check_generator()
    if not earlier or earlier["recipe"]["license"] != recipe.license:
        check_licence(recipe.license)
    stored, wanted = earlier or read_note(folder, IDENTITY), recipe.identity()
    if recipe.generator_version != GENERATOR_VERSION:
        del wanted["config"]  # it holds today's defaults
    check_resumable(folder, "a release", _less_card(stored) if stored else None, _less_card(wanted))
    if earlier:
        check_unedited(folder, earlier, recipe)


def _less_card(identity: dict[str, Any]) -> dict[str, Any]:
    return identity | {
        "recipe": {key: each for key, each in identity["recipe"].items() if key not in CARD_KEYS}
    }


def _intact_shards(
    folder: Path, shards: list[Shard], earlier: Manifest | None, workers: int
) -> dict[str, Entry]:
    def intact(shard: Shard) -> Entry | None:
        entry = read_note(folder, shard.path) or (earlier or {}).get("shards", {}).get(shard.path)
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
    if not scheduler and min(workers, len(shards)) > 1:
        compile_kernels(recipe.source(shards[0].split))
    with (
        dask_cluster(scheduler, partial(check_worker, recipe.generator_version, scratch))
        if scheduler
        else local_processes(min(workers, len(shards)))
    ) as executor:
        tasks = {executor.submit(make_shard, recipe, shard, scratch): shard for shard in shards}
        with tqdm(initial=done, total=total, unit="sample", delay=0.3, smoothing=0) as progress:
            for task in as_completed(tasks):
                shard, (draft, entry) = tasks[task], task.result()
                write_note(folder, shard.path, entry)
                draft.replace(folder / shard.path)
                progress.update(entry["samples"])
                yield shard.path, entry
