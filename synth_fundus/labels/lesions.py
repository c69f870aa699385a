"""The lesions that can be seen: as a mask of their kinds, as a map of which is where, and one by one."""

import numpy as np

from ..kernels.compiled import kernel
from ..render.photograph import Photograph
from ..scene.spots import KIND
from .once import once_per_photograph
from .regions import aperture

LEFT, TOP, RIGHT, BOTTOM, AREA = range(5)  # columns of the table of extents


def lesion_ids(photograph: Photograph) -> np.ndarray:
    """uint16: 0 for none, or 1 + the lesion's index in its eye."""
    if photograph.owners is None:
        return np.zeros(photograph.image.shape[:2], np.uint16)
    return photograph.owners * aperture(photograph)


def lesions(photograph: Photograph) -> np.ndarray:
    kinds = np.zeros(photograph.image.shape[:2], np.uint8)  # pages of zeros cost nothing until they are read
    if photograph.owners is not None:
        _fill_kinds(photograph.owners, aperture(photograph), _kinds_by_id(photograph), kinds)
    return kinds


def behind_blood(photograph: Photograph) -> np.ndarray | None:
    """Where blood in front of the retina hides it. None for an eye that has no such blood."""
    is_opaque = np.append(False, photograph.scene.eye.lesions.are(["preretinal_haemorrhage"]))
    return is_opaque[lesion_ids(photograph)] if is_opaque.any() else None


def instances(photograph: Photograph) -> dict[str, np.ndarray]:
    """In the order of their ids. A box holds its pixels whole, so its right and bottom are one past them."""
    shown = labelled(photograph)
    extents = _extents(photograph)[shown]
    return {
        "kind": _kinds_by_id(photograph)[shown],
        "box_xyxy": extents[:, :AREA].astype(np.float32),
        "area_px": extents[:, AREA].copy(),
    }


def labelled(photograph: Photograph) -> np.ndarray:
    """The ids of the lesions that have a pixel."""
    return np.flatnonzero(_extents(photograph)[:, AREA])


def extents_of(ids: np.ndarray, count: int) -> np.ndarray:
    """For each id below `count`, its box and its area, which is 0 if it has no pixel."""
    extents = np.zeros((count, AREA + 1), np.int32)
    _fill_extents(np.ascontiguousarray(ids, np.uint16), extents)
    return extents


@once_per_photograph
def _extents(photograph: Photograph) -> np.ndarray:
    if photograph.owners is None:
        return np.zeros((1, AREA + 1), np.int32)
    return extents_of(lesion_ids(photograph), 1 + len(photograph.scene.eye.lesions))


def _kinds_by_id(photograph: Photograph) -> np.ndarray:
    return np.append(0, photograph.scene.eye.lesions.table[:, KIND]).astype(np.uint8)


@kernel
def _fill_kinds(owners: np.ndarray, seen: np.ndarray, kinds_by_id: np.ndarray, kinds: np.ndarray) -> None:
    for row in range(len(owners)):
        for column in range(owners.shape[1]):
            if owners[row, column]:
                kinds[row, column] = kinds_by_id[owners[row, column]] * seen[row, column]


@kernel
def _fill_extents(ids: np.ndarray, extents: np.ndarray) -> None:
    for row in range(len(ids)):
        for column in range(ids.shape[1]):
            if 0 < ids[row, column] < len(extents):
                extent = extents[ids[row, column]]
                if not extent[AREA]:
                    extent[LEFT], extent[TOP] = column, row
                extent[LEFT], extent[RIGHT] = min(extent[LEFT], column), max(extent[RIGHT], column + 1)
                extent[BOTTOM] = row + 1
                extent[AREA] += 1
