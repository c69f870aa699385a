"""Lesions as COCO instances: a box and a run-length mask for each."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..files.claims import FolderInUseError
from ..files.encoding import encode_photograph
from ..files.whole import whole_file, write_whole
from ..labels.table import CLASSES
from ..sample import Sample
from ..version import GENERATOR_VERSION

ANNOTATIONS = "annotations.json"
WRITTEN = ".annotations.sha256"  # of the last two that we wrote, to tell them from a user's edit
IDS_PER_IMAGE = 2**16  # more than an eye has lesions, so that an annotation keeps its id as the export grows


class _Part(msgspec.Struct):
    """Its rows stay as text, since the joining is work that one process does alone."""

    images: list[msgspec.Raw]
    annotations: list[msgspec.Raw]


class CocoLayout:
    """Each sample has a part of its own, so that an export can resume. They are joined at the end."""

    def paths(self, index: int) -> list[str]:
        return [f"images/{index:06d}.png", f"parts/{index:06d}.json"]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        index, (height, width) = sample.metadata["index"], sample.image.shape[:2]
        image = {"id": index, "file_name": f"{index:06d}.png", "width": width, "height": height}
        part = {"images": [image], "annotations": list(_annotations(sample))}
        return encode_photograph(sample.image), json.dumps(part, separators=(",", ":")).encode()

    @contextmanager
    def filling(self, folder: Path) -> Iterator[None]:
        path, written = folder / ANNOTATIONS, folder / WRITTEN
        ours = written.read_text().split() if written.exists() else []
        if path.exists() and path.stat().st_size and _digest(path) not in ours:
            raise FolderInUseError(f"{path} was changed: move it away, and it is written again")
        yield
        draft = folder / f".{ANNOTATIONS}"
        with whole_file(draft) as file:
            file.writelines(text.encode() for text in _joined(sorted(folder.glob("parts/[0-9]*.json"))))
        write_whole(written, " ".join([*ours[-1:], _digest(draft)]).encode())
        draft.replace(path)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _annotations(sample: Sample) -> Iterator[dict[str, Any]]:
    if not len(sample.instances["kind"]):
        return
    ids, index = sample.lesion_ids, sample.metadata["index"]
    columns = (sample.instances[name].astype(int).tolist() for name in ("kind", "box_xyxy", "area_px"))
    for lesion, kind, box, area in zip(np.unique(ids[ids > 0]).tolist(), *columns, strict=True):
        left, top, right, bottom = box
        across, down = np.nonzero(lesion == ids[top:bottom, left:right].T)
        yield {
            "id": index * IDS_PER_IMAGE + lesion,
            "image_id": index,
            "category_id": kind,
            "bbox": [left, top, right - left, bottom - top],
            "area": area,
            "iscrowd": 0,
            "segmentation": {
                "size": ids.shape,
                "counts": _runs((left + across) * len(ids) + top + down, ids.size),
            },
        }


def _runs(places: np.ndarray, size: int) -> list[int]:
    """The lengths of the unmarked and marked runs in turn, from the marked places in rising order."""
    breaks = np.flatnonzero(np.diff(places) > 1)
    starts, ends = np.append(places[0], places[breaks + 1]), np.append(places[breaks], places[-1]) + 1
    return np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=size).tolist()


def _joined(parts: list[Path]) -> Iterator[str]:
    """One part at a time, since a million of them would not fit in memory."""
    head = {
        "info": {
            "description": f"Synthetic retinal photographs of synth_fundus, generator {GENERATOR_VERSION}"
        },
        "licenses": [],
        "categories": [{"id": kind, "name": name} for kind, name in enumerate(CLASSES["lesions"]) if kind],
    }
    yield json.dumps(head).removesuffix("}")
    for key in ("images", "annotations"):
        yield f',\n"{key}": ['
        rows = (row for part in parts for row in getattr(_read_part(part), key))
        yield from ("," * (number > 0) + "\n" + str(row, "utf-8") for number, row in enumerate(rows))
        yield "]"
    yield "}\n"


def _read_part(path: Path) -> _Part:
    try:
        return msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=_Part)
    except msgspec.DecodeError:
        raise FolderInUseError(f"{path} is damaged: delete it, and run the same command") from None
