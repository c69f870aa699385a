"""What a vessel label tells of its tracer. Each measure is named after the setting that drives it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..files.masks import IGNORED
from .measures import OFFSET, WORKING_DIAMETER_PX, aperture
from .sections import MARKED, Sections, cut_sections

# Lengths are in pixels of a field that is WORKING_DIAMETER_PX across.
FINEST_PX = 0.5  # larger photographs are reduced to this
RIM_PX = 15
CLEAR = 8  # a clarity that the tissue alone seldom reaches
LEAST_SECTIONS, LEAST_CLEAR_SHARE = 100, 0.3  # of a label that lies on vessels
# Of the apparent widths. Blur makes all thin vessels look alike, so the wide ones are compared.
COMPARED_PERCENTILES = (65, 98)
LEAST_COMPARED = 10


class Tracing(NamedTuple):
    sections: Sections  # the clearer half
    outline: float  # the length of the label's outline, for each square pixel of the field


def read_tracing(image: np.ndarray, fov: np.ndarray, label: np.ndarray) -> Tracing | None:
    """`label` is 0, 1 or IGNORED, and of any size. None if it does not follow the photograph's vessels."""
    pixel = WORKING_DIAMETER_PX / (2 * aperture(fov)[2])
    scale = min(1.0, pixel / FINEST_PX)
    # JPEG blurs colour, and with it each channel, but spares the luma.
    luma = cv2.resize(
        cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
    )
    size, pixel = luma.shape[::-1], pixel / scale
    field, nearest = (
        cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT) for mask in (fov.view(np.uint8), label)
    )
    rim = np.ones((2 * round(RIM_PX / pixel) + 1,) * 2, np.uint8)
    counted = (cv2.erode(field, rim, borderValue=0) > 0) & (nearest != IGNORED)
    marked = (label == 1).view(np.uint8) * np.uint8(255)
    share = cv2.resize(marked, size, interpolation=cv2.INTER_AREA) / np.float32(255)
    outlines, _ = cv2.findContours((share > MARKED).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    sections = cut_sections(np.log(luma + np.float32(OFFSET)), share, outlines, counted, pixel)
    clear = sections.clarity > CLEAR
    if clear.sum() < max(LEAST_SECTIONS, LEAST_CLEAR_SHARE * len(clear)):
        return None
    clear = sections.clarity > np.median(sections.clarity)
    x, y = np.concatenate(outlines)[:, 0].T
    return Tracing(Sections(*(each[clear] for each in sections)), counted[y, x].sum() / counted.sum() / pixel)


def compared_widths(tracings: Sequence[Tracing]) -> tuple[float, float]:
    """Labels are compared round vessels that look equally wide, so that an eye's calibres do not count."""
    widths = np.concatenate([tracing.sections.apparent_width for tracing in tracings])
    narrowest, widest = np.percentile(widths, COMPARED_PERCENTILES)
    return narrowest, widest


def measure_tracing(tracing: Tracing, widths: tuple[float, float]) -> dict[str, float]:
    """Logarithms. `widths` are the apparent ones of the vessels that count."""
    sections, measures = tracing.sections, {"tracer_detail": np.log(tracing.outline)}
    chosen = (sections.apparent_width >= widths[0]) & (sections.apparent_width <= widths[1])
    if chosen.sum() >= LEAST_COMPARED:
        measures["tracer_width"] = np.log(
            np.median(sections.label_width[chosen] / sections.apparent_width[chosen])
        )
        measures["edge_softness"] = np.log(np.median(sections.softness[chosen]))
    return measures
