"""The field of view of a photograph: on a dark or painted surround, on a page, and beside burnt-in text."""

from typing import NamedTuple

import cv2
import numpy as np

from .page import RECTANGLE_FILL, Window, frame_on_page
from .photographs import reduced

WORKING_SIZE_PX = 1024
CORNER_SHARE = 0.1  # of the frame's shorter side
# The threshold stays close to the surround, because the rim of an unevenly lit field is far darker
# than its middle. Scanned film has a grey surround that brightens towards the field.
SURROUND_MARGIN = 1.4
RETINA_SHARE = 0.08
DIM_SHARE, BLACK_SHARE = 0.5, 0.25  # of the retina's brightness
TEXT_LEVELS = 60  # what is this much brighter than the darker part of a corner is writing
SWEEPING_SHARE = 0.6  # of the field's radius: a disc of this size reaches all of a field, but no label
LONGEST_TAB = 0.15  # of the field's radius: what sticks out farther is no orientation tab
LIGHTEST_SURROUND = 45  # of a camera's or a scanner's own, of 255
LEAST_RIM_SHARE = 0.1  # of a whole field's outline; the frame may cut off the rest
ROUND_WITHIN = 0.02  # of its radius, most of a rim follows a circle
LEAST_SPAN = 0.75  # of the aperture's diameter, which a whole field spans in at least one direction
MAX_NESTING = 3  # margins round margins


class Field(NamedTuple):
    mask: np.ndarray  # bool H×W
    frame: Window  # the camera's own picture, without the margins of a page


def find_field(image: np.ndarray, nesting: int = MAX_NESTING) -> Field:
    """A photograph without a surround is all field."""
    frame, page = frame_on_page(image)
    framed = image[frame]
    if page is not None:
        inside = _lit_region(cv2.copyTo(framed, (~page).view(np.uint8))) & ~page
        return Field(pasted(inside, frame, image.shape), frame)
    if framed.shape == image.shape or not nesting:
        inside = _lit_region(framed)
        left, top, width, height = cv2.boundingRect(inside.view(np.uint8))
        if not (nesting and 0 < RECTANGLE_FILL * width * height <= np.count_nonzero(inside) < inside.size):
            return Field(pasted(inside, frame, image.shape), frame)
        frame = np.s_[top : top + height, left : left + width]
    # A rectangle is another picture, which may have a surround of its own.
    inner = find_field(image[frame], nesting - 1)
    return Field(pasted(inner.mask, frame, image.shape), _within(frame, inner.frame))


def derive_fov(image: np.ndarray) -> np.ndarray:
    return find_field(image).mask


def on_black(image: np.ndarray, fov: np.ndarray) -> np.ndarray:
    """Blackens a light surround, which would bleed into the field when the image is resized or blurred."""
    if max(cv2.mean(image, (~fov).view(np.uint8))) <= LIGHTEST_SURROUND:
        return image
    return cv2.copyTo(image, fov.view(np.uint8))


def is_whole_field(fov: np.ndarray) -> bool:
    """Whether the rim shows, and belongs to a circle not much larger than what the frame holds of it."""
    small = (reduced(fov.view(np.uint8), WORKING_SIZE_PX) > 0).view(np.uint8)
    outlines, _ = cv2.findContours(small, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    points = max(outlines, key=len)[:, 0]
    rim = points[((points > 0) & (points < np.subtract(small.shape[::-1], 1))).all(axis=1)].astype(float)
    if len(rim) < LEAST_RIM_SHARE * len(points):
        return False
    arc = rim
    for _ in range(3):  # straight cuts lie inside the circle, and are dropped in turn
        # On a circle, x² + y² is linear in x and y.
        centre = np.linalg.lstsq(np.column_stack([2 * arc, np.ones(len(arc))]), (arc**2).sum(axis=1))[0][:2]
        radius = np.linalg.norm(arc - centre, axis=1).mean()
        errors = np.linalg.norm(rim - centre, axis=1) / radius - 1
        arc = rim[errors > -ROUND_WITHIN]
    is_round = np.mean(np.abs(errors) < ROUND_WITHIN) > 0.5
    return bool(is_round and field_diameter_px(small) >= LEAST_SPAN * 2 * radius)


def pasted(part: np.ndarray, window: Window, shape: tuple[int, ...]) -> np.ndarray:
    """A map of the whole picture, which is zero outside the window."""
    if part.shape == shape[:2]:
        return part
    whole = np.zeros(shape[:2], part.dtype)
    whole[window] = part
    return whole


def _within(outer: Window, inner: Window) -> Window:
    rows, columns = (slice(a.start + b.start, a.start + b.stop) for a, b in zip(outer, inner, strict=True))
    return rows, columns


def _lit_region(image: np.ndarray) -> np.ndarray:
    """The largest region that is brighter than the frame's corners, with its holes and dents filled."""
    height, width = image.shape[:2]
    small = reduced(image, WORKING_SIZE_PX)
    brightest_channel = np.argmax(cv2.mean(small))
    brightness = cv2.medianBlur(small[..., brightest_channel], 5)
    side = max(2, round(CORNER_SHARE * min(brightness.shape)))
    ends = (slice(side), slice(-side, None))
    corners = np.array([_corner_level(brightness[rows, columns]) for rows in ends for columns in ends])
    retina = np.percentile(brightness, 90)
    if corners.max() > DIM_SHARE * retina:  # the field fills some corners, and only black ones are surround
        corners = corners[corners < BLACK_SHARE * retina]
    if not len(corners):
        return np.ones((height, width), bool)
    surround = np.median(corners)
    lit = (brightness > SURROUND_MARGIN * surround + RETINA_SHARE * retina).astype(np.uint8)
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((side // 2 | 1,) * 2, np.uint8))  # cuts off captions
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    field = np.zeros_like(lit)
    if outlines:
        outline = max(outlines, key=cv2.contourArea)
        cv2.fillPoly(field, [outline], 255)
        if cv2.countNonZero(field) < RECTANGLE_FILL * np.prod(cv2.boundingRect(outline)[2:]):
            _round_off(field)
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_LINEAR) > 127


def _corner_level(corner: np.ndarray) -> float:
    return float(np.percentile(corner[corner <= np.percentile(corner, 25) + TEXT_LEVELS], 75))


def _round_off(field: np.ndarray) -> None:
    """Adds the convex hull of what a large disc can sweep, and drops labels that stick far out of it.

    The hull takes in shadows at the rim. That of the whole field would also add black wedges beside the
    orientation tab that many cameras have.
    """
    depth = _distance_to_zero(field)
    radius = SWEEPING_SHARE * depth.max()
    swept = _distance_to_zero((depth <= radius).view(np.uint8)) <= radius
    outlines, _ = cv2.findContours(swept.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.fillConvexPoly(np.zeros_like(field), cv2.convexHull(np.vstack(outlines)), 255)
    field |= hull
    beyond = _distance_to_zero(~hull) * (field > 0)
    if beyond.max() > LONGEST_TAB * depth.max():
        _, parts = cv2.connectedComponents((beyond > 2).view(np.uint8))
        field[np.isin(parts, np.unique(parts[beyond > LONGEST_TAB * depth.max()]))] = 0


def _distance_to_zero(mask: np.ndarray) -> np.ndarray:
    return cv2.distanceTransform(mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


def field_diameter_px(fov: np.ndarray) -> int:
    """The field's longer extent, since frames often cut it at the top and bottom."""
    return max(cv2.boundingRect(fov.view(np.uint8))[2:])
