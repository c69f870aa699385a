"""Every interface as users call it: a whole process, at small and large sizes and counts."""

import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ..fitting.reading import SMALLEST_SIDE
from .process import Cost, Rows, measure
from .release import measure_build

# Size, the number of samples to make, and the number of them to read as a user's photographs.
WORKLOADS = (((128, 128), 30, 3), ((584, 565), 30, 3), ((584, 565), 300, 30), ((2336, 3504), 4, 4))
PATCHES_PER_SAMPLE = 32


def interface_table() -> Rows:
    yield "", *(f"{size[0]}×{size[1]}; {count:,} made, {read} read" for size, count, read in WORKLOADS)
    columns = []
    for size, count, read in WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(
                dict(_making(Path(folder), size, count)) | dict(_reading(Path(folder), size, read))
            )
    for name in max(columns, key=len):
        yield name, *(str(column.get(name, "–")) for column in columns)


def _making(folder: Path, size: tuple[int, int], count: int) -> Iterator[tuple[str, Cost]]:
    def script(imports: str, items: str) -> Cost:
        return measure("-c", f"import itertools, synth_fundus; {imports}\nfor _ in {items}: pass")

    yield (
        "`generate`",
        script("", f"(synth_fundus.generate(0, n, size={size}).pictures() for n in range({count}))"),
    )
    shots = f"(synth_fundus.generate(0, n, size={size}, shot=shot) for shot in (0, 1))"
    pairs = f"(synth_fundus.correspondence(*{shots}) for n in range({count // 2}))"
    yield "as two shots of each eye, with `correspondence`", script("", pairs)
    yield (
        "`findings`",
        script("", f"(synth_fundus.generate(0, n, size={size}).findings for n in range({count}))"),
    )
    if find_spec("torchvision"):
        imports = "from synth_fundus.torch import *"
        yield "`SynthFundus`", script(imports, f"SynthFundus({count}, size={size})")
        side = min(128, size[0] // 4)
        patches = f"itertools.islice(SynthPatches({side}, size={size}), {count * PATCHES_PER_SAMPLE})"
        yield f"`SynthPatches`, {PATCHES_PER_SAMPLE} times as many", script(imports, patches)
    imports = "from datasets import load_dataset"
    load = f"load_dataset('synth_fundus', size={size}, num_samples={{'train': {count}}}"
    yield "`load_dataset`, streamed", script(imports, f"{load}, split='train', streaming=True)")
    yield "`load_dataset`, into the cache", script(imports, f"{load}, cache_dir={str(folder / 'cache')!r})")
    options: tuple[object, ...] = "--count", count, "--size", f"{size[0]}x{size[1]}"
    yield "`synth-fundus generate`", measure("-m", "synth_fundus", "generate", folder / "export", *options)
    options += "--format", "coco"
    yield "with `--format coco`", measure("-m", "synth_fundus", "generate", folder / "coco", *options)
    yield "`build`", measure_build(folder, count, size)
    yield "`verify`", measure("-m", "synth_fundus", "verify", folder / "release")


def _reading(folder: Path, size: tuple[int, int], count: int) -> Iterator[tuple[str, Cost]]:
    own = folder / "own"
    for made, read in (("image", "images"), ("vessels", "labels")):
        (own / read).mkdir(parents=True)
        for path in sorted((folder / "export" / made).glob("*.png"))[:count]:
            path.rename(own / read / path.name)
    if min(size) >= SMALLEST_SIDE:
        yield "`fit`", measure("-m", "synth_fundus", "fit", own / "images", "--out", folder / "camera.toml")
    if find_spec("segmentation_models_pytorch"):
        yield (
            "`predict`, all tasks",
            measure("-m", "benchmarks_seg", "predict", own / "images", "--out", folder / "found"),
        )
        predictions = folder / "found/probability/vessels"
        yield "`score`", measure("-m", "benchmarks_seg", "score", predictions, "--dataset", own)
