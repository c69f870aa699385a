"""The time to the first sample, and of each further one."""

import io
import statistics
import tempfile
import timeit
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PIL import Image

from .. import generate
from ..labels.table import PICTURES, STORED
from .process import Rows, measure

WORKLOADS = (  # preset, size, samples
    ("realistic", (128, 128), 100),
    ("realistic", (584, 565), 100),
    ("realistic", (1168, 1752), 16),
    ("realistic", (2336, 3504), 8),
    ("paper", (584, 565), 30),
)
ASKED = {"image and vessels": ("image", "vessels"), "image and all masks": PICTURES, "every field": STORED}


def start_table() -> Rows:
    yield "a fresh process", "takes"
    first = "import synth_fundus; synth_fundus.generate().vessels"
    yield "imports", str(measure("-c", "import synth_fundus"))
    yield "imports and makes a sample", str(measure("-c", first))
    with tempfile.TemporaryDirectory() as cache:
        yield "does so for the first time, and compiles", str(measure("-c", first, NUMBA_CACHE_DIR=cache))


def _make(preset: str, size: tuple[int, int], index: int, fields: Iterable[str]) -> list[Any]:
    sample = generate(1, index, preset=preset, size=size)
    return [getattr(sample, name) for name in fields]


def _against_png(preset: str, size: tuple[int, int], index: int) -> list[float]:
    """Seconds for Pillow to decode a sample's image from a default Pillow PNG, and to make each of ASKED."""
    make, png = partial(_make, preset, size, index), io.BytesIO()
    Image.fromarray(make(STORED)[0]).save(png, "PNG")  # also loads the kernels that this sample needs
    jobs: list[Callable[[], Any]] = [
        lambda: Image.open(png).load(),
        *(partial(make, fields) for fields in ASKED.values()),
    ]
    return [timeit.timeit(job, number=1) for job in jobs]


def sample_table() -> Rows:
    yield "preset", "size", "a PNG decode", *ASKED
    for preset, size, count in WORKLOADS:
        rows = [_against_png(preset, size, index) for index in range(count)]
        decoding, *makings = (statistics.fmean(times) for times in zip(*rows, strict=True))
        cells = (f"{1000 * making:.1f} ms, {making / decoding:.1f}×" for making in makings)
        yield f"`{preset}`", f"{size[0]}×{size[1]}", f"{1000 * decoding:.1f} ms", *cells
