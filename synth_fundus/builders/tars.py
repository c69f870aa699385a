"""Samples as WebDataset shards. Running the same export again finishes it."""

import io
import json
import tarfile
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..files.whole import whole_file
from ..generator import Source
from ..labels.pictures import LABELS, encode_grey, encode_photograph
from ..sample import Sample
from ..workers.threads import ordered_map

SHARD_PIXELS = 66_000_000  # 200 samples, or 90 MB, at the default size
MAX_SHARD_SAMPLES = 1000


def fill_tars(source: Source, folder: Path, count: int, workers: int) -> int:
    height, width = source.config.size
    step = min(SHARD_PIXELS // (height * width), MAX_SHARD_SAMPLES)
    shards = {
        folder / f"{source.split}-{start // step:06d}.tar": range(start, min(start + step, count))
        for start in range(0, count, step)
    }
    wanted = {path: indices for path, indices in shards.items() if _samples_in(path) < len(indices)}
    missing = sum(map(len, wanted.values()))
    made = ordered_map(lambda index: _members(source.sample(index)), chain(*wanted.values()), workers)
    with tqdm(initial=count - missing, total=count, unit="sample", delay=0.3) as progress:
        for path, indices in wanted.items():
            with whole_file(path) as file, tarfile.open(fileobj=file, mode="w") as tar:
                for members in islice(made, len(indices)):
                    for name, content in members.items():
                        header = tarfile.TarInfo(name)
                        header.size = len(content)
                        tar.addfile(header, io.BytesIO(content))
                    progress.update()
    return missing


def _members(sample: Sample) -> dict[str, bytes]:
    graph = io.BytesIO()
    np.savez(graph, **sample.graph)
    contents = {
        "image.png": encode_photograph(sample.image),
        **{f"{label}.png": encode_grey(getattr(sample, label)) for label in LABELS},
        "graph.npz": graph.getvalue(),
        "json": json.dumps(sample.record()).encode(),
    }
    key = "{split}-{index:06d}".format_map(sample.metadata)
    return {f"{key}.{suffix}": content for suffix, content in contents.items()}


def _samples_in(path: Path) -> int:
    """A sample's record is its last member. A shard that was cut inside a member counts for nothing."""
    try:
        with tarfile.open(path) as tar:
            return sum(name.endswith(".json") for name in tar.getnames())
    except (FileNotFoundError, tarfile.ReadError):
        return 0
