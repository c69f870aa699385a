"""Scene and size in, pixels and labels out. Nothing is chosen here."""

from typing import Any

import numpy as np

from ..numerics import f32
from ..sample import Graph, Sample
from ..scene import Scene
from .background import Background, paint_background, widen
from .disc import label_disc, paint_disc
from .labels import find_visible, label_vessels
from .optics import defocus
from .retina import shade_retina
from .sensor import develop, expose, label_fov
from .strokes import RADIUS, X, Y, cut_strokes
from .vessels import paint_vessels, project_vessels
from .view import View, to_pixels, view_of


def render(scene: Scene, size: tuple[int, int], label_style: str, metadata: dict[str, Any]) -> Sample:
    view = view_of(scene.camera.framing, size)
    background = paint_background(scene, view)
    nodes, in_frame = project_vessels(scene.vessels, scene.tissue, scene.disc, view)
    image = _photograph(scene, view, background, cut_strokes(nodes, scene.vessels.parent, in_frame))

    fov, disc_cup = np.empty(size, np.uint8), np.zeros(size, np.uint8)
    label_fov(scene.camera.framing, view, fov)
    label_disc(scene.disc, view, fov, disc_cup)
    visible = find_visible(scene, view, background, nodes)
    artery_vein = label_vessels(scene, view, nodes, visible & in_frame, fov, label_style == "traced")
    return Sample(
        image=image,
        vessels=(artery_vein > 0).view(np.uint8),
        fov=fov,
        artery_vein=artery_vein,
        disc_cup=disc_cup,
        lesions=np.zeros(size, np.uint8),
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


def _photograph(scene: Scene, view: View, background: Background, strokes: np.ndarray) -> np.ndarray:
    # One block for all planes: the allocator then hands the same pages to the next sample.
    planes = np.zeros((4, view.height, view.width), f32)
    wide = widen(background, view.width)
    paint_vessels(strokes, scene.tissue.vessel_red, planes)
    shade_retina(
        scene.tissue, scene.disc.x, view, wide, background.step, planes, np.empty((5, view.width), f32)
    )
    paint_disc(scene.disc, view, planes)
    defocus(scene.camera.optics, view, planes)
    expose(scene.camera, view, wide, background.step, planes, np.empty((3, view.width + 1), f32))
    return develop(scene.camera.sensor, view, planes)
