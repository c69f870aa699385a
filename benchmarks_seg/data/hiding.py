"""Covers part of a photograph, as glare, a shadow or blood does."""

import cv2
import numpy as np

# These are guesses, wider than real covers vary.
RADII = (1.3, 3)  # of a cover, in radii of the disc
SOFTNESS = (0.02, 0.5)  # of its edge, in its own radii
LOG_SHADES = (-3, 1.5)  # against its surroundings
UNSHADED_SHARE = 0.4


def covered(image: np.ndarray, fov: np.ndarray, spot: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """With an oval of one colour over `spot`: an x, a y and the disc's radius."""
    radii = spot[2] * random.uniform(*RADII) * random.uniform(1, 1.3, 2)
    x, y = spot[:2] + random.uniform(-0.2, 0.2, 2) * radii
    rows, columns = np.ogrid[: fov.shape[0], : fov.shape[1]]
    distance = np.hypot((columns - x) / radii[0], (rows - y) / radii[1])
    colour = np.array(cv2.mean(image, (fov & (distance > 1) & (distance < 1.5)).view(np.uint8))[:3])
    if random.random() > UNSHADED_SHARE:
        colour = (colour + 10) * np.exp(random.uniform(*LOG_SHADES) + random.normal(0, 0.3, 3))
    opacity = (fov * (0.5 + (1 - distance) / random.uniform(*SOFTNESS)).clip(0, 1)).astype(np.float32)
    return cv2.blendLinear(np.full_like(image, colour.clip(0, 255)), image, opacity, 1 - opacity)
