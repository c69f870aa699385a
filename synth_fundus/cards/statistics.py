"""What a card says of its data. Tallies are integers, so they add up to the same in any order."""

import math
from collections import Counter
from collections.abc import Collection
from typing import SupportsInt

import cv2
import numpy as np

from ..files.markdown import Markup, table
from ..labels.forms import Classes, Values
from ..labels.table import CLASSES, fields_of
from ..sample import Sample

CHANNELS = ("red", "green", "blue")
GRADED = {
    name: kind for name, kind in fields_of(Values)["findings"].types.items() if isinstance(kind, Classes)
}
UNKNOWN = "cannot be had"
_LEVELS = np.arange(256, dtype=np.int64)


def tally(sample: Sample, labels: Collection[str]) -> dict[str, int]:
    """Keys are `measure/subject`. Colour is measured inside the field of view."""
    metadata = sample.metadata
    traits = [f"{metadata['eye']} eye", f"centred on the {metadata['centre']}", *metadata["conditions"]]
    counts: dict[str, SupportsInt] = {f"trait/{trait}": 1 for trait in traits}
    counts |= {"samples/all": 1, "pixels/all": sample.fov.size, "pixels/field": np.count_nonzero(sample.fov)}
    for number, channel in enumerate(CHANNELS):
        histogram = cv2.calcHist([sample.image], [number], sample.fov, [256], [0, 256]).ravel().astype(int)
        counts |= {f"sum/{channel}": histogram @ _LEVELS, f"squares/{channel}": histogram @ _LEVELS**2}
    for label in CLASSES.keys() & labels:
        classes = getattr(sample, label)
        for index, name in enumerate(list(CLASSES[label])[1 : int(classes.max()) + 1], start=1):
            if pixels := np.count_nonzero(classes == index):
                counts |= {f"pixels/{label}/{name}": pixels, f"samples/{label}/{name}": 1}
    if "findings" in labels:
        for name, kind in GRADED.items():
            index = sample.findings[name]
            counts[f"finding/{name}/{UNKNOWN if index is None else kind.names[index]}"] = 1
    if "instances" in labels:
        counts |= {f"instances/{kind}": n for kind, n in Counter(sample.instances["kind"].tolist()).items()}
    return {key: int(count) for key, count in counts.items()}


def _share(part: int, whole: int) -> str:
    return np.format_float_positional(100 * part / whole, precision=3, fractional=False, trim="-") + "%"


def class_table(counts: Counter[str], labels: Collection[str]) -> str:
    rows = [
        (
            *(Markup(f"`{label}`"), index, name.replace("_", " ")),
            _share(counts[f"pixels/{label}/{name}"], counts["pixels/all"]),
            _share(counts[f"samples/{label}/{name}"], counts["samples/all"]),
        )
        for label in CLASSES
        if label in labels
        for index, name in list(enumerate(CLASSES[label]))[1:]
    ]
    return table(("field", "index", "class", "of all pixels", "photographs with it"), rows) if rows else ""


def findings_table(counts: Counter[str]) -> str:
    rows = [
        (Markup(f"`{name}`"), index, grade, f"{count:,}", _share(count, counts["samples/all"]))
        for name, kind in GRADED.items()
        for index, grade in (*enumerate(kind.names), ("null", UNKNOWN))
        if (count := counts[f"finding/{name}/{grade}"])
    ]
    return table(("finding", "index", "class", "photographs", "share"), rows) if rows else ""


def instance_table(counts: Counter[str]) -> str:
    rows = [
        (name.replace("_", " "), f"{count:,}")
        for kind, name in enumerate(CLASSES["lesions"])
        if (count := counts[f"instances/{kind}"])
    ]
    return table(("lesion", "instances"), rows) if rows else ""


def colour_table(counts: Counter[str]) -> str:
    def moments(channel: str) -> tuple[str, str, str]:
        mean, square = (counts[f"{kind}/{channel}"] / counts["pixels/field"] for kind in ("sum", "squares"))
        return channel, f"{mean:.1f}", f"{math.sqrt(max(square - mean * mean, 0)):.1f}"

    return table(("inside the field of view, of 255", "mean", "standard deviation"), map(moments, CHANNELS))


def trait_table(counts: Counter[str]) -> str:
    rows = [
        (key.removeprefix("trait/").replace("_", " "), f"{count:,}", _share(count, counts["samples/all"]))
        for key, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        if key.startswith("trait/")
    ]
    return table(("trait", "photographs", "share"), rows)
