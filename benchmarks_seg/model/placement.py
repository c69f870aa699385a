"""The networks see the camera's frame at a limited size. This lays what they find on the whole photograph."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

import cv2
import numpy as np

from benchmarks_seg.inputs import rescale_points
from benchmarks_seg.tasks.prediction import Prediction
from synth_fundus.files.field import Field, pasted


@dataclass(frozen=True)
class Placement:
    field: Field
    working_shape: tuple[int, ...]

    def placed(self, found: Prediction, image: np.ndarray) -> Prediction:
        """`found` is of the working copy of `image`."""
        names = [each.name for each in fields(found) if each.name not in ("image", "fov", "probabilities")]
        moved = {name: self._moved(getattr(found, name)) for name in names}
        probabilities = Probabilities(found.probabilities, self)
        return Prediction(image, self.field.mask.view(np.uint8), probabilities=probabilities, **moved)

    def whole_map(self, values: np.ndarray) -> np.ndarray:
        """Without blending, so that a mask stays just where its probability is high."""
        frame = self.field.mask[self.field.frame]
        if values.shape != frame.shape:
            values = cv2.resize(values, frame.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
            values *= frame
        return pasted(values, self.field.frame, self.field.mask.shape)

    def _moved(self, finding: Any) -> Any:
        if isinstance(finding, np.ndarray):
            return self.whole_map(finding)
        if not isinstance(finding, tuple):
            return finding
        rows, columns = self.field.frame
        x, y = rescale_points(np.array(finding), self.working_shape, self.field.mask[rows, columns].shape)
        return float(x + columns.start), float(y + rows.start)


@dataclass(frozen=True, eq=False)
class Probabilities(Mapping[str, np.ndarray]):
    """Each map gets the photograph's size when it is asked for. Together they could take gigabytes."""

    working: Mapping[str, np.ndarray]
    placement: Placement

    def __getitem__(self, name: str) -> np.ndarray:
        return self.placement.whole_map(self.working[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self.working)

    def __len__(self) -> int:
        return len(self.working)

    def levels(self, name: str) -> np.ndarray:
        """uint8, from 0 to 255."""
        return self.placement.whole_map(cv2.convertScaleAbs(self.working[name], alpha=255))
