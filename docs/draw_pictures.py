"""Draws the README's pictures into docs/pictures. Run `make pictures`."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from PIL import Image

import benchmarks_seg
import synth_fundus
from benchmarks_seg.model.outputs import draw_findings
from benchmarks_seg.tasks import TASKS
from synth_fundus.labels.panels import panel
from synth_fundus.torch import SynthPatches

FOLDER = Path(__file__).with_name("pictures")
WIDTH_PX, JPEG_QUALITY = 1000, 82
WHITE, CYAN = (255, 255, 255), (0, 255, 255)
MATCHED_POINTS_APART_PX = 100


def side_by_side(pictures: Sequence[np.ndarray], width: int = WIDTH_PX) -> np.ndarray:
    row = np.hstack(pictures)
    return cv2.resize(row, (width, round(len(row) * width / row.shape[1])), interpolation=cv2.INTER_AREA)


def photographs() -> np.ndarray:
    samples = [synth_fundus.generate(seed=1, index=index) for index in range(4)]
    pairs = [np.hsplit(panel(sample.pictures(), max(sample.fov.shape)), 2) for sample in samples]
    return np.vstack([side_by_side(row) for row in zip(*pairs, strict=True)])


def grades() -> np.ndarray:
    samples = [synth_fundus.generate(seed=4, retinopathy_grade=grade) for grade in (0, 2, 4)]
    return side_by_side([sample.image for sample in samples])


def shots() -> np.ndarray:
    first, second = (synth_fundus.generate(seed=8, shot=shot, overlap=0.6) for shot in (0, 1))
    xy, both = synth_fundus.correspondence(first, second), np.hstack([first.image, second.image])
    rows, columns = (range(0, side, MATCHED_POINTS_APART_PX) for side in first.fov.shape)
    starts = [(x, y) for y in rows for x in columns if np.isfinite(xy[y, x]).all()]
    for number, (x, y) in enumerate(starts, 1):
        end = round(xy[y, x, 0]) + first.fov.shape[1], round(xy[y, x, 1])
        for point in ((x, y), end):
            cv2.circle(both, point, 4, CYAN, cv2.FILLED, cv2.LINE_AA)
            label_at = point[0] + 7, point[1] + 6
            cv2.putText(both, str(number), label_at, cv2.FONT_HERSHEY_SIMPLEX, 0.6, WHITE, 1, cv2.LINE_AA)
    return side_by_side([both], 2 * WIDTH_PX // 3)


def patches() -> np.ndarray:
    images, masks = zip(*islice(SynthPatches(128, label_style="traced"), 8), strict=True)
    photographed = side_by_side([image.permute(1, 2, 0).numpy() for image in images])
    return np.vstack([photographed, side_by_side([np.dstack([255 * mask.numpy()] * 3) for mask in masks])])


def predicted() -> np.ndarray:
    """scikit-image's retina is the one real photograph whose licence, CC0, lets us show it."""
    retina = skimage.data.retina()
    overlay = draw_findings(retina.copy(), benchmarks_seg.predict(retina), TASKS)
    return side_by_side([retina, overlay], 2 * WIDTH_PX // 3)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for draw in (photographs, grades, shots, patches, predicted):
        # Subsampled colour would grey the thin vessels of the labels.
        Image.fromarray(draw()).save(FOLDER / f"{draw.__name__}.jpg", quality=JPEG_QUALITY, subsampling=0)
