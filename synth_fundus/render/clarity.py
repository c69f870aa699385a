"""How clearly each vessel shows: its contrast in green over all that hides it.

Constants are fitted to the tuning images' labels.
"""

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.numerics import Real, length
from ..scene.camera import Camera, Optics
from ..scene.colour import GREEN
from .background import VEIL, Background
from .optics import blur_at
from .sensor import SHOT_NOISE, WHITE, noise_variance
from .strokes import CLARITY, GREEN_ABSORBANCE, RADIUS, X, Y
from .view import View, to_aperture

PIXEL_BLUR_PX = 0.3  # the deviation of a pixel's own square
RADIUS_PER_BLUR = 1.4  # of the vessel that a blurred line looks like
LEAST_AVERAGED_PX = 0.7
TISSUE_CLUTTER = 0.008  # in log intensity: texture hides vessels as noise does
ROUNDING_NOISE = 0.3 / WHITE  # the deviation of rounding to whole levels
FITTED_SHOT_NOISE = round(SHOT_NOISE, 1)  # the exact value would change labels, and so the generator version


@inline
def _apparent_radius(optics: Optics, view: View, u: Real, v: Real, radius: Real) -> float:
    blur = 0.5 * (blur_at(optics.blur, optics.defocus_x, u) + blur_at(optics.blur, optics.defocus_y, v))
    return length(radius, RADIUS_PER_BLUR * length(blur / view.mm_per_px, PIXEL_BLUR_PX))


@inline
def _masking(noise_levels: float, light: Real, veil: float, apparent_radius: float) -> float:
    """The deviation of all that hides a vessel. A viewer averages the sensor's noise over its width."""
    variance = noise_variance(light + veil, FITTED_SHOT_NOISE) / max(apparent_radius, LEAST_AVERAGED_PX)
    return length(noise_levels / WHITE * np.sqrt(variance), length(TISSUE_CLUTTER * light, ROUNDING_NOISE))


@kernel
def measure_clarity(camera: Camera, view: View, background: Background, nodes: np.ndarray) -> None:
    """Fill in each node's clarity, against a background that is not widened."""
    grid, step = background
    for node in range(len(nodes)):
        x, y, radius = nodes[node, X], nodes[node, Y], nodes[node, RADIUS]
        row = min(max(int(y / step), 0), grid.shape[1] - 1)
        column = min(max(int(x / step), 0), grid.shape[2] - 1)
        light, veil = grid[GREEN, row, column], grid[VEIL, row, column] * camera.lighting.veil_colour[GREEN]
        u, v = to_aperture(view, x, y)
        apparent_radius = _apparent_radius(camera.optics, view, u, v, radius)
        contrast = light * nodes[node, GREEN_ABSORBANCE] * radius / apparent_radius
        nodes[node, CLARITY] = contrast / _masking(camera.sensor.noise, light, veil, apparent_radius)
