"""The end of rendering: the light from the retina goes through the camera."""

from dataclasses import dataclass

import numpy as np

from ..scene import Scene
from .background import Background
from .marks import paint_layer
from .optics import defocus
from .sensor import develop, expose
from .vessels import ProjectedVessels
from .view import View


@dataclass(frozen=True, eq=False, repr=False)
class Photograph:
    """An image, and all that its labels are computed from. It shares no memory with another."""

    image: np.ndarray  # uint8 RGB
    scene: Scene
    view: View
    vessels: ProjectedVessels
    painted_lesions: np.ndarray  # the class of the lesion at each pixel, beyond the aperture too


def capture(
    scene: Scene, view: View, vessels: ProjectedVessels, wide: Background, light: np.ndarray
) -> Photograph:
    """Lay the scene's marks over the planes of `light`, and photograph them. That uses the planes up."""
    lesions = np.zeros((view.height, view.width), np.uint8)
    for layer in scene.marks:
        paint_layer(layer, scene.disc, view, light, lesions)
    defocus(scene.camera.optics, view, light)
    expose(scene.camera, view, wide, light)
    return Photograph(develop(scene.camera.sensor, view, light), scene, view, vessels, lesions)
