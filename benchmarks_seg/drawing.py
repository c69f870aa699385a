"""Labels and answers drawn for people to look at."""

from collections.abc import Sequence

import cv2
import numpy as np

from benchmarks_seg.inputs import resize, soft_mask

Colour = tuple[int, int, int]

THUMBNAIL_WIDTH_PX = 700
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
ORANGE, BLUE = (255, 140, 0), (40, 150, 255)  # they stay apart for colour-blind readers
LABEL_COLOUR, ANSWER_COLOUR = WHITE, BLUE
OUTLINE_LEGEND = {"label": LABEL_COLOUR, "prediction": ANSWER_COLOUR}


def thumbnail(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    if width <= THUMBNAIL_WIDTH_PX:
        return picture
    return resize(picture, (round(height * THUMBNAIL_WIDTH_PX / width), THUMBNAIL_WIDTH_PX))


def outcome_map(outcomes: np.ndarray) -> np.ndarray:
    """A thumbnail in which 1 is marked wrongly, 2 is missed and 3 is right."""
    return thumbnail(np.array([BLACK, ORANGE, BLUE, WHITE], np.uint8)[outcomes])


def draw_classes(picture: np.ndarray, classes: np.ndarray, colours: Sequence[Colour]) -> None:
    """The first colour is that of class 1."""
    for index, colour in enumerate(colours, 1):
        picture.reshape(-1, 3)[np.flatnonzero(classes == index)] = colour


def outlines_of(mask: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]


def draw_outline(picture: np.ndarray, mask: np.ndarray, colour: Colour) -> None:
    """The mask may be larger than the picture."""
    inside = mask if mask.shape == picture.shape[:2] else soft_mask(mask, picture.shape) > 127
    cv2.drawContours(picture, outlines_of(inside), -1, colour, _line_px(picture), cv2.LINE_AA)


def draw_cross(picture: np.ndarray, point: Sequence[float] | np.ndarray, colour: Colour) -> None:
    line = _line_px(picture)
    cv2.drawMarker(picture, (round(point[0]), round(point[1])), colour, cv2.MARKER_CROSS, 16 * line, line)


def _line_px(picture: np.ndarray) -> int:
    return max(1, round(max(picture.shape) / THUMBNAIL_WIDTH_PX))
