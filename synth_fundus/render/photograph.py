"""The end of rendering: the light from the retina goes through the camera."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .background import Background
from .marks import paint_dust, paint_spots
from .optics import defocus, lit_spans
from .sensor import develop
from .staging import Scene
from .vessels import ProjectedVessels
from .view import View


class VesselRules(NamedTuple):
    """Which vessels are labelled, and how wide."""

    least_clarity: float  # contrast over noise
    thinnest_radius: float
    faint_widening_px: float  # these two: what a tracer adds to a radius, at DRIVE's scale
    clear_widening_px: float


@dataclass(frozen=True, eq=False, repr=False)
class Photograph:
    """An image, and all that its labels are computed from. It shares no memory with another."""

    image: np.ndarray  # uint8 RGB
    scene: Scene
    vessels: ProjectedVessels
    rules: VesselRules
    background: Background
    # uint16: 1 + the index of the lesion that shows at each pixel. None for an eye without lesions.
    owners: np.ndarray | None

    @property
    def view(self) -> View:
        return self.scene.view


def capture(scene: Scene, background: Background, light: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Lay the spots over the planes of `light` and photograph them: the image, and its `owners`.

    That uses the planes up.
    """
    owners, spans = paint_spots(scene, background, light), lit_spans(scene)
    defocus(scene.instrument.optics, scene.view, spans, light)
    paint_dust(scene, background, light)
    return develop(scene.instrument, scene.view, background, spans, light), owners
