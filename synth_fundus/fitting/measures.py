"""What a photograph shows without labels. Most measures are named after the setting that drives them."""

import cv2
import numpy as np

from ..files.field import field_diameter_px
from .landmarks import find_landmarks

WORKING_DIAMETER_PX = 540
NOISE_PIXELS = 1_000_000  # a band of so many across the field tells as much as the whole
OFFSET = 10  # levels added before a logarithm, to tame the noise near black


def aperture(fov: np.ndarray) -> tuple[float, float, float]:
    """The circle (x, y, radius) round the field, which the frame may cut."""
    outline = max(
        cv2.findContours(fov.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len
    )
    (x, y), radius = cv2.minEnclosingCircle(outline)
    return x, y, radius


def measure(image: np.ndarray, fov: np.ndarray) -> dict[str, float] | None:
    """Logarithms, so that differences compare across cameras. None if no lit field is found."""
    if fov.mean() < 0.15:
        return None
    x, y, radius = aperture(fov)
    scale = WORKING_DIAMETER_PX / max(2 * radius, field_diameter_px(fov))
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)
    rows, columns = np.indices(small.shape[:2])
    from_centre = np.hypot(columns / scale - x, rows / scale - y) / radius
    field = cv2.resize(fov.view(np.uint8), small.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    inner = (cv2.erode(field, np.ones((31, 31))) > 0) & (from_centre < 0.9)
    if not (inner & (from_centre < 0.6)).any() or not (inner & (from_centre > 0.7)).any():
        return None
    red, green, blue = np.log(np.median(small[inner], axis=0) + 1)
    middle, rim = (
        np.median((small[..., 0] + small[..., 1])[inner & zone])
        for zone in (from_centre < 0.6, from_centre > 0.7)
    )
    log_colour = np.log(small + OFFSET)
    log_green = np.ascontiguousarray(log_colour[..., 1])
    fine, medium = (_ridge_strength(log_green, sigma, inner) for sigma in (1.0, 2.2))
    return {
        "aperture_fill": np.log(2 * radius / np.sqrt(fov.size)),
        "exposure": red,
        "green_gain": green - red,
        "blue_gain": blue - green,
        "vignetting": np.log((middle + 1) / (rim + 1)),
        "noise_levels": _noise(image[..., 1], fov),
        "vessel_contrast": medium,
        "blur_um": medium - fine,
        "texture": np.log(np.percentile(np.abs(_band(log_green, 1.2, 2.4)[inner]), 30) + 1e-5),
        **_rulers(log_colour, field, scale * complex(x, y), scale * radius),
    }


def _rulers(log_colour: np.ndarray, field: np.ndarray, centre: complex, radius: float) -> dict[str, float]:
    """Those that can be seen, against the aperture's radius."""
    if (found := find_landmarks(log_colour, field, centre, radius)) is None:
        return {}
    rulers = {"disc_from_centre": abs(found.disc), "disc_size": np.log(found.disc_radius)}
    return (
        rulers if found.fovea is None else rulers | {"fovea_distance": np.log(abs(found.fovea - found.disc))}
    )


def _band(plane: np.ndarray, finest: float, coarsest: float) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), finest) - cv2.GaussianBlur(plane, (0, 0), coarsest)


def _ridge_strength(log_green: np.ndarray, sigma: float, inner: np.ndarray) -> float:
    """How sharply the darkest lines of a width stand out. They are the vessels."""
    smooth = cv2.GaussianBlur(log_green, (0, 0), sigma)
    xx, yy, xy = (cv2.Sobel(smooth, cv2.CV_32F, *order) for order in ((2, 0), (0, 2), (1, 1)))
    across = (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
    return float(np.log(max(np.percentile(across[inner], 98.5), 1e-6)))


def _noise(green: np.ndarray, fov: np.ndarray) -> float:
    """The quieter half of the finest detail, which vessels do not reach."""
    middle, reach = int(np.flatnonzero(fov.any(axis=1)).mean()), NOISE_PIXELS // (2 * fov.shape[1])
    band = slice(max(0, middle - reach), middle + reach)
    green, fov = green[band], fov[band]
    detail = np.abs(_band(green.astype(np.float32), 0.6, 1.0))
    return float(np.log(np.median(detail[::2, ::2][fov[::2, ::2]]) + 0.01))
