"""A shard: one Parquet file of consecutive samples, which any worker can make on its own."""

import hashlib
import io
import socket
import uuid
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from ... import version
from ...cards.statistics import tally
from ...labels.table import PICTURES
from ...workers.processes import WorkerError
from ..arrow import schema, to_row
from .manifest import Entry, file_entry
from .recipe import Recipe

# A writer or a streaming reader holds one group of rows, whatever the size of the shard.
GROUP_PIXELS, MAX_GROUP_ROWS = 5_300_000, 100


@dataclass(frozen=True)
class Shard:
    path: str
    split: str
    indices: range


def plan_shards(recipe: Recipe) -> Iterator[Shard]:
    for split, count in recipe.splits.items():
        starts = range(0, count, recipe.shard_samples)
        for number, start in enumerate(starts):
            path = f"data/{split}-{number:05d}-of-{len(starts):05d}.parquet"
            yield Shard(path, split, range(start, min(start + recipe.shard_samples, count)))


def check_worker(generator_version: int, scratch: Path) -> None:
    worker = f"a worker on {socket.gethostname()}"
    if generator_version != version.GENERATOR_VERSION:
        raise WorkerError(
            f"{worker} has generator version {version.GENERATOR_VERSION}, not {generator_version}: "
            "install the same synth-fundus on every node, then run the same command"
        )
    if not scratch.is_dir():
        raise WorkerError(f"{worker} cannot see {scratch.parent}: build in a folder that all nodes share")


def make_shard(recipe: Recipe, shard: Shard, scratch: Path) -> tuple[Path, Entry]:
    """Writes a draft under a name of its own, so that a repeated or orphaned task can spoil nothing."""
    check_worker(recipe.generator_version, scratch)
    draft = scratch / f"{uuid.uuid4().hex}.draft"
    source, pixels, counts = recipe.source(shard.split), hashlib.sha256(), Counter[str]()
    height, width = recipe.config.size
    step = min(max(GROUP_PIXELS // (height * width), 1), MAX_GROUP_ROWS)

    def row(index: int) -> pa.Table:
        sample = source.sample(index)
        for name in recipe.columns:
            if name in PICTURES:
                pixels.update(np.ascontiguousarray(getattr(sample, name)).data)
        counts.update(tally(sample, recipe.labels))
        return to_row(sample, compress=True, columns=recipe.columns)

    options = {"use_dictionary": False, "write_statistics": False, "write_page_index": True}
    with (
        draft.open("wb") as file,
        pq.ParquetWriter(file, schema(recipe.preset, recipe.columns), **options) as writer,
    ):
        for start in range(0, len(shard.indices), step):
            writer.write_table(pa.concat_tables(map(row, shard.indices[start : start + step])))
    return draft, {
        **{"split": shard.split, "start": shard.indices.start, "samples": len(shard.indices)},
        **file_entry(draft),
        "pixels_sha256": pixels.hexdigest(),
        "tally": dict(sorted(counts.items())),
    }


def stored_rows(path: Path) -> Iterator[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, use_threads=False).to_pylist()


def decode_pictures(row: dict[str, Any]) -> dict[str, np.ndarray]:
    return {name: np.asarray(Image.open(io.BytesIO(row[name]["bytes"]))) for name in PICTURES if name in row}
