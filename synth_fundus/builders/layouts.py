"""Which files a sample becomes: in our own folders, for nnU-Net v2 and for mmsegmentation."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ..files.whole import write_whole
from ..labels.pictures import LABELS, PICTURES, encode_grey, encode_label, encode_photograph
from ..sample import Sample

DESCRIPTION = "dataset.json"


class Layout(Protocol):
    def paths(self, index: int) -> list[str]:
        """Of a sample's files, the photograph first."""

    def encode(self, sample: Sample) -> Iterable[bytes]:
        """The contents of those files."""

    def finish(self, folder: Path, count: int) -> None:
        """Writes what describes the whole."""


class FolderLayout:
    def paths(self, index: int) -> list[str]:
        return [*(f"{name}/{index:06d}.png" for name in PICTURES), f"graph/{index:06d}.npz"]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        return sample.encode().values()

    def finish(self, folder: Path, count: int) -> None:
        """The records describe it already."""


@dataclass(frozen=True)
class NnUnetLayout:
    label: str

    @staticmethod
    def place(out: Path) -> Path:
        """nnU-Net finds a data set only by a name like this, so any other folder is taken as its parent."""
        return out if re.fullmatch(r"Dataset\d{3}_.+", out.resolve().name) else out / "Dataset501_SynthFundus"

    def paths(self, index: int) -> list[str]:
        return [f"imagesTr/fundus_{index:06d}_0000.png", f"labelsTr/fundus_{index:06d}.png"]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        return encode_photograph(sample.image), encode_grey(getattr(sample, self.label))

    def finish(self, folder: Path, count: int) -> None:
        ours = {
            "channel_names": {"0": "R", "1": "G", "2": "B"},
            "labels": {name: index for index, name in enumerate(_classes(self.label))},
            "file_ending": ".png",
        }
        _describe(folder, ours, numTraining=count)


@dataclass(frozen=True)
class MmsegLayout:
    label: str

    def paths(self, index: int) -> list[str]:
        return [f"img_dir/{index:06d}.png", f"ann_dir/{index:06d}.png"]

    def encode(self, sample: Sample) -> Iterable[bytes]:
        return encode_photograph(sample.image), encode_label(self.label, getattr(sample, self.label))

    def finish(self, folder: Path, count: int) -> None:
        ours = {
            "type": "BaseSegDataset",
            "data_prefix": {"img_path": "img_dir", "seg_map_path": "ann_dir"},
            "img_suffix": ".png",
            "seg_map_suffix": ".png",
            "reduce_zero_label": False,
            "metainfo": {"classes": _classes(self.label), "palette": list(LABELS[self.label].values())},
        }
        _describe(folder, ours)


def _classes(label: str) -> list[str]:
    """Both trainers call class 0 the background."""
    return ["background", *list(LABELS[label])[1:]]


def _describe(folder: Path, ours: dict[str, object], **current: int) -> None:
    """People tune this file, so an existing one keeps all but what must be `current`."""
    path = folder / DESCRIPTION
    try:
        kept = dict(json.loads(path.read_bytes())) if path.exists() else ours
    except (ValueError, TypeError):
        raise FileExistsError(f"{path} is not a JSON object: correct or remove it, and run again") from None
    write_whole(path, json.dumps(kept | current, indent=2).encode())
