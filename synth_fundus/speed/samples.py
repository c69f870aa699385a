"""The time to the first sample, and of each further one."""

import io
import statistics
import tempfile
import timeit
from functools import partial

from PIL import Image

from .. import generate
from .process import Rows, measure

WORKLOADS = (  # preset, size, samples
    ("realistic", (128, 128), 100),
    ("realistic", (584, 565), 100),
    ("realistic", (1168, 1752), 16),
    ("realistic", (2336, 3504), 8),
    ("paper", (584, 565), 30),
)


def start_table() -> Rows:
    yield "a fresh process", "takes"
    first = "import synth_fundus; synth_fundus.generate()"
    yield "imports", str(measure("-c", "import synth_fundus"))
    yield "imports and makes a sample", str(measure("-c", first))
    with tempfile.TemporaryDirectory() as cache:
        yield "does so for the first time, and compiles", str(measure("-c", first, NUMBA_CACHE_DIR=cache))


def _against_png(preset: str, size: tuple[int, int], index: int) -> tuple[float, float]:
    """Seconds to make a sample, and for Pillow to decode its image from a default Pillow PNG."""
    make, png = partial(generate, 1, index, preset=preset, size=size), io.BytesIO()
    Image.fromarray(make().image).save(png, "PNG")  # also loads the kernels that this sample needs
    return timeit.timeit(make, number=1), timeit.timeit(lambda: Image.open(png).load(), number=1)


def sample_table() -> Rows:
    yield "preset", "size", "a sample", "against a PNG decode"
    for preset, size, count in WORKLOADS:
        pairs = [_against_png(preset, size, index) for index in range(count)]
        making, decoding = (statistics.fmean(times) for times in zip(*pairs, strict=True))
        yield f"`{preset}`", f"{size[0]}×{size[1]}", f"{1000 * making:.1f} ms", f"{making / decoding:.2f}×"
