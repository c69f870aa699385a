"""Scene and size in, pixels and labels out. Nothing is chosen here."""

from types import ModuleType
from typing import Any

import numpy as np

from ..kernels.numerics import f32
from ..paper import appearance as paper
from ..sample import Graph, Sample
from ..scene import PaperTissue, Scene, Tissue
from . import realistic
from .background import Background, empty_background, light_background, widen
from .disc import label_disc
from .labels import find_visible, label_vessels
from .marks import paint_layer
from .optics import defocus
from .scratch import zeroed_planes
from .sensor import develop, expose, label_fov
from .strokes import RADIUS, X, Y, cut_strokes
from .vessels import paint_vessels, project_vessels
from .view import View, to_pixels, view_of

# An appearance has `tint_background`, `ink_vessels`, `vessel_section` and `shade`; the rest is shared.
APPEARANCES: dict[type, ModuleType] = {Tissue: realistic, PaperTissue: paper}


def render(scene: Scene, size: tuple[int, int], label_style: str, metadata: dict[str, Any]) -> Sample:
    view = view_of(scene.camera.framing, size)
    appearance = APPEARANCES[type(scene.tissue)]
    background = empty_background(view)
    appearance.tint_background(scene, background)
    light_background(scene.tissue.colour, scene.camera.lighting, background.grid, background.planes)
    nodes, in_frame = project_vessels(scene.vessels, view)
    appearance.ink_vessels(scene, nodes)
    image, lesions = _photograph(
        scene, appearance, view, background, cut_strokes(nodes, scene.vessels.parent, in_frame)
    )

    traced = label_style == "traced"
    fov, disc_cup = label_fov(scene.camera.framing, view), np.zeros(size, np.uint8)
    label_disc(scene.disc, view, fov, disc_cup)
    visible = find_visible(scene, view, background, nodes)
    artery_vein = label_vessels(scene, view, nodes, visible & in_frame, fov, traced)
    return Sample(
        image=image,
        vessels=(artery_vein > 0).view(np.uint8),
        fov=label_fov(scene.camera.framing, view, scene.labelling.traced_fov_margin) if traced else fov,
        artery_vein=artery_vein,
        disc_cup=disc_cup,
        lesions=lesions * fov,
        disc_xy=to_pixels(view, scene.disc.x, 0.0),
        fovea_xy=to_pixels(view, 0.0, 0.0),
        graph=Graph(
            x=nodes[:, X].copy(),
            y=nodes[:, Y].copy(),
            parent=scene.vessels.parent.copy(),
            radius=nodes[:, RADIUS].copy(),
            kind=scene.vessels.kind.copy(),
            visible=visible,
        ),
        metadata={**metadata, "um_per_pixel": 1000 * view.mm_per_px},
    )


def _photograph(
    scene: Scene, appearance: ModuleType, view: View, background: Background, strokes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The image, and the label of the lesions that were painted into it."""
    planes = zeroed_planes(view.height, view.width)
    wide = widen(background, view.width)
    paint_vessels(strokes, appearance.vessel_section(scene, view), planes)
    appearance.shade(scene, view, wide, background.step, planes)
    lesions = np.zeros(planes.shape[1:], np.uint8)
    for layer in scene.marks:
        paint_layer(layer, scene.disc, view, planes, lesions)
    defocus(scene.camera.optics, view, planes)
    expose(scene.camera, view, wide, background.step, planes, np.empty((3, view.width + 1), f32))
    return develop(scene.camera.sensor, view, planes), lesions
