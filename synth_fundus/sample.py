"""A photograph with its labels."""

import json
import os
from dataclasses import FrozenInstanceError
from pathlib import Path
from typing import Any

import numpy as np

from .files.encoding import encode_photograph
from .files.whole import write_whole
from .labels.panels import panel
from .labels.table import FIELDS, FILE_NAMES, PICTURES, STORED
from .render.photograph import Photograph

NOTEBOOK_PX = 600


class Sample:
    """A photograph with its labels, as `generate` and `photograph` return it.

    Its attributes, such as `image`, `vessels` and `findings`, are listed in docs/samples.md#fields.
    Each label is computed when it is first read. You cannot assign to an attribute.

    Args:
        photograph: The renderer's result, from which the labels are computed.
        **fields: The values of any fields that are known already, by name.
    """

    def __init__(self, photograph: Photograph | None = None, /, **fields: Any) -> None:
        vars(self).update(fields, _photograph=photograph)

    def __getattr__(self, name: str) -> Any:
        photograph = vars(self).get("_photograph")
        if name not in FIELDS or photograph is None:
            raise AttributeError(f"this Sample has no {name!r}", name=name, obj=self)
        return vars(self).setdefault(name, FIELDS[name].compute(photograph))

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *FIELDS})

    def __getstate__(self) -> dict[str, Any]:
        """Every field, so that a later release opens it without this one's generator."""
        return {name: getattr(self, name) for name in self._names()}

    def __repr__(self) -> str:
        identity = ", ".join(f"{key}={self.metadata[key]!r}" for key in ("seed", "split", "index", "preset"))
        return f"Sample({identity}, size={self.image.shape[:2]})"

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        return encode_photograph(panel(self.pictures(), NOTEBOOK_PX))

    def pictures(self) -> dict[str, np.ndarray]:
        """Collect the image and the masks.

        Returns:
            A dict of uint8 arrays, by field name.
        """
        return {name: getattr(self, name) for name in PICTURES}

    def record(self) -> dict[str, Any]:
        """Collect the fields that are not arrays.

        Returns:
            A dict that can be written as JSON. It has the keys of `metadata`, and also `disc_xy`,
            `fovea_xy` and `findings`.
        """
        others = [name for name in self._names() if name in STORED and name not in (*FILE_NAMES, "metadata")]
        return self.metadata | json.loads(json.dumps({name: getattr(self, name) for name in others}))

    def encode(self, palette: bool = True) -> dict[str, bytes]:
        """Encode the image and the masks as PNG, and `graph` and `instances` as NPZ, without writing them.

        Args:
            palette: Whether masks are palette PNGs, which show in colour. If false, the class indices are
                stored as grey levels.

        Returns:
            A dict of the files' contents, by file name.
        """
        return {
            FILE_NAMES[name]: FIELDS[name].form.encode(getattr(self, name), palette=palette)
            for name in self._names()
            if name in FILE_NAMES
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files of `encode` to a folder, and the result of `record` as `metadata.json`.

        Args:
            folder: The folder to write to. It is created if it does not exist.

        Raises:
            FileExistsError: One of the files exists with other content. Nothing is written in that case.
        """
        contents = {**self.encode(), "metadata.json": json.dumps(self.record(), indent=2).encode()}
        files = {Path(folder, name): content for name, content in contents.items()}
        for path, content in files.items():
            stored = path.read_bytes() if path.exists() else b""
            if stored and stored != content:
                raise FileExistsError(f"{path} holds something else: save to another folder")
        for path, content in files.items():
            write_whole(path, content)

    def _names(self) -> list[str]:
        """A sample that an earlier release pickled lacks the fields that came later."""
        return [name for name in FIELDS if name in vars(self) or vars(self).get("_photograph")]
