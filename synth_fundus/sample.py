"""A photograph with its labels."""

import io
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .files.whole import write_whole
from .labels.geometry import Graph
from .labels.pictures import LABELS, encode_label, encode_photograph, panel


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

    def encode(self) -> dict[str, bytes]:
        """The arrays as files, by file name."""
        graph = io.BytesIO()
        np.savez(graph, **self.graph)
        return {
            "image.png": encode_photograph(self.image),
            **{f"{label}.png": encode_label(label, getattr(self, label)) for label in LABELS},
            "graph.npz": graph.getvalue(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a PNG for the image and each label, graph.npz and metadata.json, replacing no other file."""
        contents = {**self.encode(), "metadata.json": json.dumps(self.record(), indent=2).encode()}
        files = {Path(folder, name): content for name, content in contents.items()}
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise FileExistsError(f"{path} holds something else: save to another folder")
        for path, content in files.items():
            write_whole(path, content)
