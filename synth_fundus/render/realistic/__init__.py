"""The realistic appearance: layers that add in log intensity."""

import numpy as np

from ...kernels.numerics import f32
from ...scene import Scene, Tissue
from ..background import Background
from ..vessels import Section
from ..view import View
from .blood import ink_blood
from .choroid import paint_choroid
from .detail import shade_retina
from .disc import paint_disc
from .tissue import paint_tissue


def tint_background(scene: Scene[Tissue], background: Background) -> None:
    paint_choroid(scene.tissue, background.grid, background.planes[0])
    paint_tissue(scene.tissue, scene.disc, background.grid, background.planes)


def vessel_section(scene: Scene[Tissue], view: View) -> Section:
    return Section(scene.tissue.roundness, scene.tissue.reflex_width, scene.tissue.scatter / view.mm_per_px)


def ink_vessels(scene: Scene[Tissue], nodes: np.ndarray) -> None:
    ink_blood(scene.vessels, scene.tissue, scene.disc, nodes)


def shade(scene: Scene[Tissue], view: View, background: np.ndarray, step: float, planes: np.ndarray) -> None:
    shade_retina(scene.tissue, scene.disc.x, view, background, step, planes, np.empty((5, view.width), f32))
    paint_disc(scene.disc, scene.tissue.disc, view, planes)
