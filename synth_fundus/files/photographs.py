"""Real photographs: their pixels however they were saved, and their field of view."""

import cv2
import numpy as np
from PIL import Image, ImageOps

WORKING_SIZE_PX = 1024
CORNER_SHARE = 0.1  # of the frame's shorter side
# The threshold stays close to the surround, because the rim of an unevenly lit field is far darker
# than its middle. Scanned film has a grey surround that brightens towards the field.
SURROUND_MARGIN = 1.4
RETINA_SHARE = 0.08


def upright_pixels(picture: Image.Image) -> np.ndarray:
    """H×W or H×W×3, turned as EXIF says, with palettes looked up and transparent pixels black."""
    picture = ImageOps.exif_transpose(picture)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "black"), picture.convert("RGBA"))
    if picture.mode == "1":
        picture = picture.convert("L")
    return np.asarray(picture if picture.mode in ("L", "F", "I", "I;16", "I;16B") else picture.convert("RGB"))


def as_rgb(pixels: np.ndarray) -> np.ndarray:
    """uint8 H×W×3."""
    if pixels.dtype != np.uint8:
        # Cameras put 10 to 16 bits in a 16-bit file, so the type does not give the range.
        pixels = np.rint(pixels * (255 / max(float(pixels.max()), 1e-6))).clip(0, 255).astype(np.uint8)
    return np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels


def derive_fov(image: np.ndarray) -> np.ndarray:
    """The largest region that is brighter than the frame's corners, with its holes and dents filled.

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
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((side // 2 | 1,) * 2, np.uint8))  # cuts off captions
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    field = np.zeros_like(lit)
    if outlines:
        cv2.fillPoly(field, [max(outlines, key=cv2.contourArea)], 255)
        _fill_dents(field)
    return cv2.resize(field, (width, height), interpolation=cv2.INTER_LINEAR) > 127


def _fill_dents(field: np.ndarray) -> None:
    """Adds the convex hull of the part that a large disc can sweep, which takes in shadows at the rim.

    The hull of the whole would add black wedges beside the orientation tab that many cameras have.
    """
    depth = cv2.distanceTransform(field, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    radius = 0.6 * depth.max()
    swept = (
        cv2.distanceTransform((depth <= radius).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= radius
    )
    outlines, _ = cv2.findContours(swept.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.fillConvexPoly(field, cv2.convexHull(np.vstack(outlines)), 255)


def field_diameter_px(fov: np.ndarray) -> int:
    """The field's longer extent, since frames often cut it at the top and bottom."""
    return max(cv2.boundingRect(fov.view(np.uint8))[2:])
