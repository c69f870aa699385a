"""The same statistics on real photographs and on synthetic ones from the same kind of camera."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from benchmarks_seg.data.cases import Case
from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.inputs import LOG_INTENSITY, resize, soft_mask
from benchmarks_seg.report.tables import NO_FIGURE, Table
from benchmarks_seg.tasks.vessels import VESSELS
from synth_fundus.files.errors import InputError
from synth_fundus.files.field import field_diameter_px
from synth_fundus.files.finding import pictures_under

SYNTHETIC_COUNT = 20
LARGEST_FIELD_PX = 1080
UNITS_PER_FIELD = 540  # lengths are in these, which are DRIVE's pixels
CALIBRES = {"under 2": (0, 2), "2 to 4": (2, 4), "over 4": (4, np.inf)}
BAND_SIGMAS = (1, 2, 4, 8)
BOX_UNITS = (4, 8, 16, 32, 64)
SHORTEST_RUN_UNITS = 15  # of the runs between forks whose tortuosity counts


def realism_table(root: Path) -> Table:
    """Medians over each set's tuning images, since the table guides the generator."""
    files, columns = pictures_under(root), {}
    for public in VESSELS.sets:
        if public.tuning and (loaders := public.cases(files, "tuning").loaders):
            columns[public.title] = _medians(load() for load in loaders.values())
            synthetic = SyntheticCases(VESSELS.label_of, public.key, split="test")
            columns[f"preset {public.key}"] = _medians(map(synthetic.case, range(SYNTHETIC_COUNT)))
    if not columns:
        raise InputError(f"{root} holds no tuning images of DRIVE, CHASE_DB1 or HRF; check the path")
    rows = [
        [
            name,
            *(NO_FIGURE if np.isnan(column[name]) else f"{column[name]:.3g}" for column in columns.values()),
        ]
        for name in next(iter(columns.values()))
    ]
    return Table(f"Medians over images; lengths in {UNITS_PER_FIELD}ths of the field", ["", *columns], rows)


def _medians(cases: Iterable[Case]) -> dict[str, float]:
    measured = [statistics(case) for case in cases]
    return {name: _median(np.array([each[name] for each in measured])) for name in measured[0]}


def _median(values: np.ndarray) -> float:
    values = values[~np.isnan(values)]
    return float(np.median(values)) if len(values) else np.nan


def statistics(case: Case) -> dict[str, float]:
    scale = min(1.0, LARGEST_FIELD_PX / field_diameter_px(case.fov))
    shape = round(case.fov.shape[0] * scale), round(case.fov.shape[1] * scale)
    image, cover, fov = (
        resize(case.image, shape),
        soft_mask(case.labels.values, shape),
        soft_mask(case.fov, shape) > 127,
    )
    unit = field_diameter_px(fov) / UNITS_PER_FIELD
    vessels = (cover > 100) & fov
    centreline = skeletonize(vessels)
    area = float(fov.sum()) / unit**2
    forks = centreline & (ndimage.convolve(centreline.view(np.uint8), np.ones((3, 3), np.uint8)) > 3)
    window = (2 * round(4 * unit) + 1,) * 2
    widths = cv2.blur(cover / 255, window) / np.maximum(cv2.blur(centreline * 1.0, window), 1e-9) / unit

    inner = cv2.erode(fov.view(np.uint8), np.ones((1 + round(24 * unit),) * 2)) > 0
    tissue = inner & (cv2.dilate(cover, np.ones((1 + round(4 * unit),) * 2)) == 0)
    green = LOG_INTENSITY[image[..., 1]]
    levels = [green, *(_blur_within(green, tissue, sigma * unit) for sigma in BAND_SIGMAS)]
    classes = {
        name: centreline & inner & (widths >= low) & (widths < high) for name, (low, high) in CALIBRES.items()
    }
    return {
        "vessel share, %": 100 * float(np.mean(case.labels.values[case.fov])),
        "centreline per 100 of area": 100 * float(centreline.sum()) / unit / area,
        **{
            f"centreline of calibre {name}, %": 100 * each.sum() / (centreline & inner).sum()
            for name, each in classes.items()
        },
        "fractal dimension": _box_dimension(centreline, unit),
        "tortuosity, % over the chord": 100 * (_tortuosity(centreline & ~forks, unit) - 1),
        "forks and crossings per 10,000 of area": 1e4 * ndimage.label(forks, np.ones((3, 3)))[1] / area,
        **{
            f"green contrast at calibre {name}": _median((levels[-1] - green)[each])
            for name, each in classes.items()
        },
        **dict(zip(("red", "green", "blue"), np.median(image[fov], axis=0).tolist(), strict=True)),
        **{
            f"green detail, octave up to σ = {sigma}": float((finer - coarser)[tissue].std())
            for sigma, finer, coarser in zip(BAND_SIGMAS, levels, levels[1:], strict=False)
        },
    }


def _blur_within(plane: np.ndarray, mask: np.ndarray, sigma: float) -> np.ndarray:
    weight = mask.astype(np.float32)
    return cv2.GaussianBlur(plane * weight, (0, 0), sigma) / (cv2.GaussianBlur(weight, (0, 0), sigma) + 1e-6)


def _box_dimension(centreline: np.ndarray, unit: float) -> float:
    rows, columns = np.nonzero(centreline)
    counts = [len(np.unique(rows // (box * unit) * 1e5 + columns // (box * unit))) for box in BOX_UNITS]
    return float(-np.polyfit(np.log(BOX_UNITS), np.log(counts), 1)[0])


def _tortuosity(runs: np.ndarray, unit: float) -> float:
    """Length over chord, pooled over the runs between forks. Polygons take out the pixels' staircase."""
    length = chord = 0.0
    for outline in cv2.findContours(runs.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        if len(outline) > 2 * SHORTEST_RUN_UNITS * unit:  # an outline goes there and back
            length += cv2.arcLength(cv2.approxPolyDP(outline, unit, True), True) / 2
            chord += 2 * cv2.minEnclosingCircle(outline)[1]
    return length / chord if chord else np.nan
