"""Cross-sections of labelled vessels: how wide the label is, and how wide and dark the vessel looks.

Lengths are in pixels of a field that is 540 px across, as DRIVE's is.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

SPACING_PX, MAX_SECTIONS = 5, 3000  # along each edge of a label
ALONG_PX = np.linspace(-3, 3, 7)  # a section is the mean over this stretch of the vessel
LEAST_STRAIGHTNESS = 0.9  # of that stretch of outline: its chord over its count of pixels
STEP_PX, REACH_PX = 0.25, 16
ACROSS_PX = np.arange(-REACH_PX, REACH_PX + STEP_PX / 2, STEP_PX)
MARKED, UNMARKED = 0.2, 0.05  # shares of a reduced pixel: it is part of the label, or a gap in it
FLANK_PX = (2.0, 4.5)  # the tissue beside a vessel, from the edge of its label
MISPLACED_PX = 0.75  # how far a label may lie beside its vessel
# Shares of a vessel's contrast: at its edge, at the foot of that edge, and over which a level fades.
EDGE, FOOT, LEVEL_SPAN = 0.5, 0.2, 0.15
TINY = 1e-6


class Sections(NamedTuple):
    """A value for each section."""

    label_width: np.ndarray
    apparent_width: np.ndarray  # at half the vessel's contrast
    softness: np.ndarray  # from the vessel's edge to the foot of that edge
    clarity: np.ndarray  # the contrast over the unevenness of the tissue


def cut_sections(
    log_luma: np.ndarray,
    share: np.ndarray,
    outlines: Sequence[np.ndarray],
    counted: np.ndarray,
    pixel: float,
) -> Sections:
    """`share` is how much of each pixel the label covers, and `pixel` the length of one.

    Forks, crossings and vessels with a close neighbour are left out.
    """
    nothing = Sections(*np.empty((len(Sections._fields), 0)))
    places, across = _edge_points(outlines, counted, pixel)
    if not len(places):
        return nothing
    middle, _ = _middle_run(_profiles(share, places, across))
    places = places + middle * across
    marks = _profiles(share, places, across)
    _, label_width = _middle_run(marks)
    beyond = np.abs(ACROSS_PX) - label_width[:, None] / 2
    flank = (beyond > FLANK_PX[0]) & (beyond < FLANK_PX[1])
    alone = (label_width > 0) & flank.any(axis=1) & ((marks * flank).max(axis=1) < MARKED)
    if not alone.any():
        return nothing

    light, beyond, flank = _profiles(log_luma, places[alone], across[alone]), beyond[alone], flank[alone]
    dark = _tissue(light, flank) - light
    contrast = np.where(beyond < MISPLACED_PX, dark, TINY).max(axis=1)
    depth = dark * (beyond < FLANK_PX[0]) / contrast[:, None]
    edge, foot = _widths_at(depth, (EDGE, FOOT))
    unevenness = np.median(np.sqrt((dark**2 * flank).sum(axis=1) / flank.sum(axis=1)))
    return Sections(label_width[alone], edge, (foot - edge) / 2, contrast / (unevenness + TINY))


def _edge_points(
    outlines: Sequence[np.ndarray], counted: np.ndarray, pixel: float
) -> tuple[np.ndarray, np.ndarray]:
    """Places along the outlines as x + iy, and at each the step of unit length across the vessel."""
    reach, spacing = (max(2, round(length / pixel)) for length in (ALONG_PX[-1] + 1, SPACING_PX))
    places, headings = [np.empty(0, complex)], [np.empty(0, complex)]
    for outline in outlines:
        x, y = outline[:, 0].T
        points, at = x + 1j * y, np.flatnonzero(counted[y, x])[::spacing]
        heading = points.take(at + reach, mode="wrap") - points.take(at - reach, mode="wrap")
        straight = np.abs(heading) > LEAST_STRAIGHTNESS * 2 * reach
        places.append(points[at][straight])
        headings.append(heading[straight])
    every = 1 + sum(map(len, places)) // MAX_SECTIONS
    heading = np.concatenate(headings)[::every]
    return np.concatenate(places)[::every], -1j * heading / np.abs(heading) / pixel


def _profiles(plane: np.ndarray, places: np.ndarray, across: np.ndarray) -> np.ndarray:
    """[section, step of ACROSS_PX]"""
    places, across = places.astype(np.complex64), across.astype(np.complex64)
    line = places[:, None] + across[:, None] * ACROSS_PX.astype(np.float32)
    total = np.zeros(line.shape, np.float32)
    for along in ALONG_PX.astype(np.float32):
        points = (line + along * 1j * across[:, None]).view(np.float32).reshape(*line.shape, 2)
        total += cv2.remap(plane, points, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return total / len(ALONG_PX)


def _middle_run(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the width of the stretch of label that holds the middle of each profile."""
    gaps, middle = np.cumsum(marks < UNMARKED, axis=1), len(ACROSS_PX) // 2
    run = marks * (gaps == gaps[:, middle, None])
    total = run.sum(axis=1)
    return run @ ACROSS_PX / np.maximum(total, TINY), total * STEP_PX


def _tissue(light: np.ndarray, flank: np.ndarray) -> np.ndarray:
    """The straight line through both flanks, which stands for the light that the vessel hides."""
    level = (light * flank).sum(axis=1) / flank.sum(axis=1)
    slope = (light * flank) @ ACROSS_PX / (flank @ ACROSS_PX**2)
    return level[:, None] + slope[:, None] * ACROSS_PX


def _widths_at(depth: np.ndarray, levels: Sequence[float]) -> list[np.ndarray]:
    """Between the outermost places that are as dark as each level, so that a central reflex is no gap."""
    from_left, from_right = (np.maximum.accumulate(depth[:, ::way], axis=1)[:, ::way] for way in (1, -1))
    hull = np.minimum(from_left, from_right)
    return [STEP_PX * np.clip(0.5 + (hull - level) / LEVEL_SPAN, 0, 1).sum(axis=1) for level in levels]
