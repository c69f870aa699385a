"""Finds the optic disc and the fovea without a network. They are the rulers for the angle of view.

Lengths are in pixels of a field that is DIAMETER_PX across. Constants are fitted to the tuning images.
"""

from typing import NamedTuple

import cv2
import numpy as np

DIAMETER_PX = 180
RIM_PX = 3  # the aperture's own edge
WIDEST_VESSEL_PX = 7
SPOT_PX, SURROUND_PX, VESSELS_WITHIN_PX = 3.5, 12, 9  # Gaussian σ
CANDIDATES, CANDIDATES_APART_PX = 3, 20
RADII_PX = np.arange(6, 37, dtype=np.float32)  # from a small disc at 60° to a large one at 20°
RAYS = np.exp(2j * np.pi * np.arange(24) / 24).astype(np.complex64)
GREEN_WEIGHT = 0.5  # red shows the disc's edge best, unless it is clipped; green shows the cup's too
CLEAR_EDGE = 0.02  # in log intensity per pixel: a steeper edge, such as the cup's, counts little more
LARGER_IS_BETTER = 0.3  # the power of the radius by which the disc's edge wins over the cup's
LEAST_SHOWN = 0.6  # of a circle; the aperture may cut off the rest
LEAST_EDGE = 0.55
SMALLEST_DISC_PX = 7  # a smaller radius is an exudate's

FOVEA_DISTANCE = (3.5, 9)  # from the disc's centre, in its radii
FOVEA_SLOPE = 0.5  # the steepest line between the two
FOVEA_WITHIN = 0.55  # aperture radii from the centre; farther out, shadows look like it
FOVEA_SIZE = 0.4  # Gaussian σ, in disc radii
LEAST_FOVEA_DEPTH = 0.015  # in log intensity


class Circle(NamedTuple):
    centre: complex  # x + iy
    radius: float
    edge: float  # up to 1: how much of it lies on a clear edge that is bright inside


class Landmarks(NamedTuple):
    """In aperture radii, and places as x + iy from the aperture's centre."""

    disc: complex
    disc_radius: float
    fovea: complex | None


def find_landmarks(
    log_colour: np.ndarray, field: np.ndarray, centre: complex, radius: float
) -> Landmarks | None:
    """`centre` and `radius` are the aperture's, in pixels. None if no disc shows."""
    scale = DIAMETER_PX / (2 * radius)
    small = cv2.resize(log_colour, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    inside = cv2.resize(field, small.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    inside = cv2.erode(inside, _round(2 * RIM_PX + 1)).astype(np.float32)
    light = small[..., 0] + GREEN_WEIGHT * small[..., 1]
    light = np.where(inside, light, _local_mean(light, inside, RIM_PX))
    bare = cv2.morphologyEx(light, cv2.MORPH_CLOSE, _round(WIDEST_VESSEL_PX))
    disc = _find_disc(bare, bare - light, inside)
    if disc.edge < LEAST_EDGE or disc.radius < SMALLEST_DISC_PX:
        return None
    centre, radius = centre * scale, radius * scale
    fovea = _find_fovea(bare, inside, disc, centre)
    return Landmarks(
        (disc.centre - centre) / radius,
        disc.radius / radius,
        None if fovea is None else (fovea - centre) / radius,
    )


def _find_disc(bare: np.ndarray, vessels: np.ndarray, inside: np.ndarray) -> Circle:
    """`bare` is the log intensity without the vessels."""
    spots = _local_mean(bare, inside, SPOT_PX) - _local_mean(bare, inside, SURROUND_PX)
    # Exudates and reflections are bright too, but the widest vessels do not meet on them.
    likely = np.maximum(spots, 0) * _local_mean(vessels, inside, VESSELS_WITHIN_PX) * inside
    smooth = cv2.GaussianBlur(bare, (0, 0), 0.8)
    slopes = np.dstack([*(inside * slope for slope in np.gradient(smooth)[::-1]), inside])
    circles = []
    for _ in range(CANDIDATES):
        x, y = cv2.minMaxLoc(likely)[3]
        cv2.circle(likely, (x, y), CANDIDATES_APART_PX, 0, cv2.FILLED)
        circles.append(_best_circle(slopes, complex(x, y), 2.5, 4, RADII_PX))
    rough = max(circles, key=lambda circle: circle.edge * circle.radius**LARGER_IS_BETTER)
    return _best_circle(slopes, rough.centre, 0.75, 2, rough.radius + np.linspace(-2, 2, 33, dtype="f"))


def _best_circle(slopes: np.ndarray, near: complex, step: float, steps: int, radii: np.ndarray) -> Circle:
    """Of those whose centres lie within so many steps of a place.

    The planes of `slopes` are those along x and y, and where the field is.
    """
    shifts = step * np.arange(-steps, steps + 1)
    centres = (near + np.add.outer(shifts, 1j * shifts)).astype(np.complex64).ravel()
    points = np.add.outer(centres, np.outer(radii, RAYS)).reshape(-1, len(RAYS))
    slope = cv2.remap(slopes, points.real.copy(), points.imag.copy(), cv2.INTER_LINEAR)
    inward = -(slope[..., 0] * RAYS.real + slope[..., 1] * RAYS.imag)
    steepness = np.sqrt(slope[..., 0] ** 2 + slope[..., 1] ** 2) + 1e-6
    votes = inward / steepness * np.abs(inward) / (steepness + CLEAR_EDGE)
    shown = np.maximum(slope[..., 2].sum(axis=1), LEAST_SHOWN * len(RAYS))
    edges = (votes.sum(axis=1) / shown).reshape(len(centres), len(radii))
    centre, radius = np.unravel_index(np.argmax(edges * radii**LARGER_IS_BETTER), edges.shape)
    return Circle(complex(centres[centre]), float(radii[radius]), float(edges[centre, radius]))


def _find_fovea(bare: np.ndarray, inside: np.ndarray, disc: Circle, centre: complex) -> complex | None:
    """The deepest round hollow in the light, to the disc's left or right."""
    sigma = FOVEA_SIZE * disc.radius
    smooth = _local_mean(bare, inside, sigma)
    xx, yy, xy = (cv2.Sobel(smooth, cv2.CV_32F, *order, scale=1 / 4) for order in ((2, 0), (0, 2), (1, 1)))
    depth = sigma**2 * ((xx + yy) / 2 - np.hypot((xx - yy) / 2, xy))
    rows, columns = np.indices(bare.shape)
    places = columns + 1j * rows
    away = (places - disc.centre) / disc.radius
    depth *= (
        (np.abs(away) > FOVEA_DISTANCE[0])
        & (np.abs(away) < FOVEA_DISTANCE[1])
        & (np.abs(away.imag) < FOVEA_SLOPE * np.abs(away.real))
        & (np.abs(places - centre) < FOVEA_WITHIN * DIAMETER_PX / 2)
    )
    return complex(places.flat[depth.argmax()]) if depth.max() > LEAST_FOVEA_DEPTH else None


def _local_mean(plane: np.ndarray, inside: np.ndarray, sigma: float) -> np.ndarray:
    total, weight = (cv2.GaussianBlur(each, (0, 0), sigma) for each in (plane * inside, inside))
    return total / (weight + np.float32(1e-9))


def _round(size: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
