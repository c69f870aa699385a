"""A photograph with its labels."""

import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .files.png import same_picture
from .files.whole import write_whole
from .labels.geometry import Graph
from .labels.pictures import LABELS, PICTURES, encode_grey, encode_label, encode_photograph, panel

FILE_NAMES = (*(f"{name}.png" for name in PICTURES), "graph.npz")


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    image: np.ndarray
    vessels: np.ndarray
    fov: np.ndarray
    artery_vein: np.ndarray
    disc_cup: np.ndarray
    lesions: np.ndarray
    disc_xy: tuple[float, float]
    fovea_xy: tuple[float, float]
    graph: Graph
    metadata: dict[str, Any]

    def __repr__(self) -> str:
        identity = ", ".join(f"{key}={self.metadata[key]!r}" for key in ("seed", "split", "index", "preset"))
        return f"Sample({identity}, size={self.fov.shape})"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return encode_photograph(panel(vars(self), 600))

    def record(self) -> dict[str, Any]:
        """The metadata with the two landmarks: everything that is not an array."""
        return {**self.metadata, "disc_xy": list(self.disc_xy), "fovea_xy": list(self.fovea_xy)}

    def encode(self, palette: bool = True) -> dict[str, bytes]:
        """The arrays as files, by file name. Without a `palette`, a mask's classes are its grey levels."""
        graph = io.BytesIO()
        np.savez(graph, **self.graph)
        masks = (
            encode_label(label, getattr(self, label)) if palette else encode_grey(getattr(self, label))
            for label in LABELS
        )
        return dict(zip(FILE_NAMES, (encode_photograph(self.image), *masks, graph.getvalue()), strict=True))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a PNG for the image and each label, graph.npz and metadata.json, replacing no other file."""
        contents = {**self.encode(), "metadata.json": json.dumps(self.record(), indent=2).encode()}
        files = {Path(folder, name): content for name, content in contents.items()}
        for path, content in files.items():
            stored = path.read_bytes() if path.exists() else b""
            if stored and stored != content and not same_picture(stored, content):
                raise FileExistsError(f"{path} holds something else: save to another folder")
        for path, content in files.items():
            write_whole(path, content)
