"""How fast the generator is on this machine: `python -m synth_fundus.speed`."""

import io
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import islice

from PIL import Image

from . import generate

Row = tuple[str, str]
SIZES = ((128, 128), (584, 565), (1168, 1752), (2336, 3504))


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _rate(items: Iterable[object], count: int) -> str:
    iterator = iter(items)
    next(iterator)
    return f"{count / _seconds(lambda: sum(1 for _ in islice(iterator, count))):.0f} a second"


def _python(*arguments: str, **environment: str) -> str:
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, check=True, capture_output=True, text=True
    ).stdout


def peak_megabytes(size: tuple[int, int], count: int) -> int:
    """Of this process, after making `count` samples."""
    for index in range(count):
        generate(1, index, size=size)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (
        2**20 if sys.platform == "darwin" else 2**10
    )


def _fresh_processes() -> Iterator[Row]:
    """First, while this process is small: a child's peak memory starts from its parent's."""
    first = "import synth_fundus; synth_fundus.generate()"
    with tempfile.TemporaryDirectory() as cache:
        yield (
            "first sample ever, compiling",
            f"{_seconds(lambda: _python('-c', first, NUMBA_CACHE_DIR=cache)):.1f} s",
        )
    _python("-c", first)
    yield ("start Python, import", f"{_seconds(lambda: _python('-c', 'import synth_fundus')):.2f} s")
    yield ("start Python, import, first sample", f"{_seconds(lambda: _python('-c', first)):.2f} s")
    for size, count in ((SIZES[1], 50), (SIZES[1], 500), (SIZES[3], 3)):
        peak = _python("-c", f"from synth_fundus.speed import *; print(peak_megabytes({size}, {count}))")
        yield (f"peak memory, {count} samples of {size[0]}×{size[1]}", f"{peak.strip()} MB")


def _against_png(size: tuple[int, int], index: int) -> tuple[float, float]:
    """Seconds to make a sample, and for Pillow to decode its image from a default Pillow PNG."""
    start = time.perf_counter()
    image = generate(1, index, size=size).image
    making, png = time.perf_counter() - start, io.BytesIO()
    Image.fromarray(image).save(png, "PNG")
    return making, _seconds(lambda: Image.open(png).load())


def _samples() -> Iterator[Row]:
    generate()
    for size, count in zip(SIZES, (60, 60, 8, 4), strict=True):
        pairs = [_against_png(size, index) for index in range(count)]
        making, decoding = (statistics.fmean(times) for times in zip(*pairs, strict=True))
        yield (
            f"generate, {size[0]}×{size[1]}",
            f"{1000 * making:.1f} ms, {making / decoding:.2f}× a PNG decode",
        )


def _paper() -> Iterator[Row]:
    generate(preset="paper")
    seconds = statistics.fmean(_seconds(partial(generate, 1, index, preset="paper")) for index in range(40))
    yield "generate, preset paper", f"{1000 * seconds:.0f} ms"


def _interfaces() -> Iterator[Row]:
    import datasets

    datasets.disable_progress_bars()
    yield (
        "load_dataset, streaming",
        _rate(datasets.load_dataset("synth_fundus", split="train", streaming=True), 200),
    )
    with tempfile.TemporaryDirectory() as cache:
        seconds = _seconds(lambda: datasets.load_dataset("synth_fundus", cache_dir=cache))
        yield "load_dataset, defaults, all cores", f"{seconds:.0f} s"
    with tempfile.TemporaryDirectory() as out:
        seconds = _seconds(lambda: _python("-m", "synth_fundus", "generate", out, "--count", "500"))
        yield "synth-fundus generate, 500 samples, all cores", f"{seconds:.1f} s"
    if find_spec("torchvision"):
        from .torch import SynthFundus, SynthPatches

        yield "SynthFundus", _rate(map(SynthFundus().__getitem__, range(201)), 200)
        yield "SynthPatches, 128×128", _rate(SynthPatches(), 5120)


def main() -> None:
    print("| what | measured |\n| --- | --- |")
    for rows in (_fresh_processes, _samples, _paper, _interfaces):
        for what, measured in rows():
            print(f"| {what} | {measured} |", flush=True)


if __name__ == "__main__":
    main()
