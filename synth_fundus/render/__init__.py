"""A scene and its tissue in, a photograph out. Nothing is chosen here, and layers add in log intensity."""

import numpy as np

from ..kernels.numerics import f32
from ..scene import Scene
from ..scene.colour import CHANNELS
from ..scene.eye import Tissue
from .background import SHEEN, Background, empty_background, light_background, widen
from .blood import fill_with_blood
from .choroid import paint_choroid
from .clarity import measure_clarity
from .detail import shade_retina
from .disc import paint_disc
from .photograph import Photograph, capture
from .planes import zeroed_planes
from .tissue import paint_tissue
from .vessels import Section, paint_vessels, project_vessels
from .view import View, view_of


def render(scene: Scene, tissue: Tissue, size: tuple[int, int]) -> Photograph:
    view = view_of(scene.camera.framing, size)
    background = _background(scene, tissue, view)
    vessels = project_vessels(scene.vessels, view)
    fill_with_blood(scene.vessels, tissue, scene.disc, vessels.nodes)
    measure_clarity(scene.camera, view, background, vessels.nodes)

    planes, wide = zeroed_planes(*size), widen(background, view.width)
    section = Section(tissue.roundness, tissue.reflex_width, tissue.scatter / view.mm_per_px)
    paint_vessels(vessels, section, planes)
    shade_retina(tissue, scene.disc.x, view, wide, planes)
    paint_disc(scene.disc, tissue.disc, view, planes)
    return capture(scene, view, vessels, wide, planes)


def _background(scene: Scene, tissue: Tissue, view: View) -> Background:
    background, grid = empty_background(view)
    choroid = np.zeros((grid.height, grid.width), f32)
    tint = np.empty((len(CHANNELS), *choroid.shape), f32)
    paint_choroid(tissue, grid, choroid)
    paint_tissue(tissue, scene.disc, grid, choroid, tint, background.planes[SHEEN])
    light_background(tissue.colour, tint, scene.camera.lighting, grid, background.planes)
    return background
