"""The camera's field of view: deriving it from a photograph, and measuring it."""

import cv2
import numpy as np

WORKING_SIZE_PX = 1024
CORNER_SHARE = 0.1  # of the frame's shorter side
# The threshold stays close to the surround, because the rim of an unevenly lit field is far darker
# than its middle. Scanned film has a grey surround that brightens towards the field.
SURROUND_MARGIN = 1.4
RETINA_SHARE = 0.08


def derive_fov(image: np.ndarray) -> np.ndarray:
    """The convex hull of the largest region that is brighter than the frame's corners.

    A photograph without dark corners is all field.
    """
    height, width = image.shape[:2]
    shrink = min(1.0, WORKING_SIZE_PX / max(height, width))
    small = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    brightest_channel = np.argmax(cv2.mean(small))
    brightness = cv2.medianBlur(small[..., brightest_channel], 5)
    side = max(2, round(CORNER_SHARE * min(brightness.shape)))
    ends = (slice(side), slice(-side, None))
    surround = np.median([np.percentile(brightness[rows, columns], 75) for rows in ends for columns in ends])
    retina = np.percentile(brightness, 90)
    if surround > 0.5 * retina:
        return np.ones((height, width), bool)
    lit = (brightness > SURROUND_MARGIN * surround + RETINA_SHARE * retina).astype(np.uint8)
    # Opening cuts off captions and the orientation tab that many cameras add to the rim.
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((side // 2 | 1,) * 2, np.uint8))
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    field = np.zeros_like(lit)
    if outlines:
        cv2.fillConvexPoly(field, cv2.convexHull(max(outlines, key=cv2.contourArea)), 255)
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_LINEAR) > 127


def field_diameter_px(fov: np.ndarray) -> int:
    """The field's longer extent, since frames often cut it at the top and bottom."""
    return max(cv2.boundingRect(fov.view(np.uint8))[2:])
