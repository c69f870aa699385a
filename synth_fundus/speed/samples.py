"""The time to the first sample, and of each further one."""

import io
import statistics
import tempfile
import timeit
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from PIL import Image

from .. import generate
from ..labels.table import PICTURES, STORED
from .process import Rows, measure

WORKLOADS = (  # preset, size, samples
    ("realistic", (128, 128), 100),
    ("realistic", (224, 224), 100),
    ("realistic", (584, 565), 100),
    ("realistic", (1168, 1752), 16),
    ("realistic", (2336, 3504), 16),
    ("paper", (584, 565), 30),
)
PASSES = 3
ASKED = {"image and vessels": ("image", "vessels"), "image and all masks": PICTURES, "every field": STORED}


def start_table() -> Rows:
    yield "a fresh process", "takes"
    first = "import synth_fundus; synth_fundus.generate().vessels"
    yield "imports", str(measure("-c", "import synth_fundus"))
    yield "imports and makes a sample", str(measure("-c", first))
    with tempfile.TemporaryDirectory() as cache:
        yield "does so for the first time, and compiles", str(measure("-c", first, NUMBA_CACHE_DIR=cache))


def _make(preset: str, size: tuple[int, int], fields: Iterable[str], index: int) -> list[Any]:
    sample = generate(1, index, preset=preset, size=size)
    return [getattr(sample, name) for name in fields]


def _as_png(preset: str, size: tuple[int, int], index: int) -> io.BytesIO:
    """With Pillow's defaults. This also loads the kernels that the sample needs."""
    png = io.BytesIO()
    Image.fromarray(_make(preset, size, STORED, index)[0]).save(png, "PNG")
    return png


def _seconds_each(job: Callable[[Any], object], items: Sequence[Any]) -> float:
    """The median of a few passes over all the items."""

    def one_pass() -> None:
        for item in items:
            job(item)

    return statistics.median(timeit.repeat(one_pass, number=1, repeat=PASSES)) / len(items)


def sample_table() -> Rows:
    yield "preset", "size", "a PNG decode", *ASKED
    for preset, size, count in WORKLOADS:
        pngs = [_as_png(preset, size, index) for index in range(count)]
        decoding = _seconds_each(lambda png: Image.open(png).load(), pngs)
        makings = (
            _seconds_each(partial(_make, preset, size, fields), range(count)) for fields in ASKED.values()
        )
        cells = (f"{1000 * making:.1f} ms, {making / decoding:.1f}×" for making in makings)
        yield f"`{preset}`", f"{size[0]}×{size[1]}", f"{1000 * decoding:.1f} ms", *cells
