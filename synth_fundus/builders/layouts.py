"""Which files a sample becomes: in our own folders, for nnU-Net v2 and for mmsegmentation."""

import json
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from ..files.encoding import encode_grey, encode_photograph
from ..files.whole import write_whole
from ..labels.table import CLASSES, FIELDS, FILE_NAMES
from ..sample import Sample

DESCRIPTION = "dataset.json"
SET_ASIDE = ".dataset.json.aside"


class Layout(Protocol):
    def paths(self, index: int) -> list[str]:
        """Of a sample's files, the photograph first."""

    def encode(self, sample: Sample) -> Iterable[bytes]:
        """The contents of those files."""

    def filling(self, folder: Path) -> AbstractContextManager[None]:
        """Surrounds the writing of samples, and keeps up what describes the whole."""


class FolderLayout:
    def paths(self, index: int) -> list[str]:
        return [f"{name}/{index:06d}{FIELDS[name].form.suffix}" for name in FILE_NAMES]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        return sample.encode().values()

    def filling(self, folder: Path) -> AbstractContextManager[None]:
        return nullcontext()


@dataclass(frozen=True)
class NnUnetLayout:
    label: str

    def paths(self, index: int) -> list[str]:
        return [f"imagesTr/fundus_{index:06d}_0000.png", f"labelsTr/fundus_{index:06d}.png"]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        return encode_photograph(sample.image), encode_grey(getattr(sample, self.label))

    @contextmanager
    def filling(self, folder: Path) -> Iterator[None]:
        """The description is away meanwhile, so that not even a kill leaves one with a wrong count."""
        path, aside = folder / DESCRIPTION, folder / SET_ASIDE
        ours = {
            "channel_names": {"0": "R", "1": "G", "2": "B"},
            "labels": {name: index for index, name in enumerate(_classes(self.label))},
            "file_ending": ".png",
        }
        described = _read_description(path) or _read_description(aside) or ours  # people tune this file
        if path.exists():
            path.replace(aside)
        try:
            yield
        finally:
            images = (folder / "imagesTr").glob("[!.]*.png")
            cases = {image.name.rpartition("_")[0] for image in images}  # less the channel's number
            _write_description(path, described | {"numTraining": len(cases)})
            aside.unlink(missing_ok=True)


@dataclass(frozen=True)
class MmsegLayout:
    label: str

    def paths(self, index: int) -> list[str]:
        return [f"img_dir/{index:06d}.png", f"ann_dir/{index:06d}.png"]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        return encode_photograph(sample.image), FIELDS[self.label].form.encode(getattr(sample, self.label))

    @contextmanager
    def filling(self, folder: Path) -> Iterator[None]:
        ours = {
            "type": "BaseSegDataset",
            "data_prefix": {"img_path": "img_dir", "seg_map_path": "ann_dir"},
            "img_suffix": ".png",
            "seg_map_suffix": ".png",
            "reduce_zero_label": False,
            "metainfo": {"classes": _classes(self.label), "palette": list(CLASSES[self.label].values())},
        }
        yield
        if not _read_description(folder / DESCRIPTION):
            _write_description(folder / DESCRIPTION, ours)


def _classes(label: str) -> list[str]:
    """Both trainers call class 0 the background."""
    return ["background", *list(CLASSES[label])[1:]]


def _read_description(path: Path) -> dict[str, Any]:
    """Empty if it was never written, or was emptied by a power cut."""
    try:
        return dict(json.loads(path.read_bytes() or b"{}")) if path.exists() else {}
    except (ValueError, TypeError):
        raise FileExistsError(f"{path} is not a JSON object: correct or remove it, and run again") from None


def _write_description(path: Path, described: dict[str, Any]) -> None:
    write_whole(path, json.dumps(described, indent=2).encode())
