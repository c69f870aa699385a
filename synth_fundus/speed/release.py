"""How `build` scales with workers and samples."""

import tempfile
from pathlib import Path

from .process import Cost, Rows, measure


def measure_build(folder: Path, count: int, size: tuple[int, int], *options: object) -> Cost:
    """Builds `folder`/release."""
    recipe = folder / "recipe.toml"
    recipe.write_text(
        f'name = "speed"\nversion = "1"\nsplits.train = {count}\nsettings.size = {list(size)}\n'
    )
    return measure("-m", "synth_fundus", "build", recipe, folder / "release", *options)


def release_table() -> Rows:
    yield "samples", "workers", "a second", "peak memory of a process"
    for count, workers in ((200, 1), (200, 2), (2000, 2)):
        with tempfile.TemporaryDirectory() as folder:
            cost = measure_build(Path(folder), count, (584, 565), "--workers", workers)
        yield f"{count:,}", str(workers), f"{count / cost.seconds:.1f}", f"{cost.megabytes} MB"
