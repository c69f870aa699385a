"""The appearance of Magnusson et al. 2021: background, disc and vessels, each composited over the last."""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.numerics import Real, clamp01, f32
from ...render.background import Background, empty_background, light_background, read_row, widen
from ...render.photograph import Photograph, capture
from ...render.planes import vessel_planes, zeroed_planes
from ...render.strokes import GREEN_ABSORBANCE, RED_ABSORBANCE, REFLEX
from ...render.vessels import Section, paint_vessels, project_vessels
from ...render.view import View, to_retina, view_of
from ...scene import Scene
from ...scene.graph import ARTERY, VEIN
from ..disc_model import UNITS_PER_WIDTH, disc_colour, plateau, rippled_square
from ..tissue import PaperTissue
from .background import WIDTH_MM, fovea_factor, texture_row

ARTERY_COLOUR, VEIN_COLOUR = ((150 / 255, 30 / 255, 10 / 255), (110 / 255, 10 / 255, 5 / 255))
CORE_LIGHTENING = 0.3  # the share of a vessel's opacity that its core gives back
CORE_WIDTH = 0.3  # against that of the vessel
BRIGHTNESS_PLAY = 0.2  # of the second texture
BRIGHTNESS_KEY = 100  # past the keys of the first texture's octaves
DISC_OPACITY = 0.6
DISC_REACH_UNITS = 50  # beyond this the disc is clear
UNIT_MM = WIDTH_MM / UNITS_PER_WIDTH
# The rasteriser paints any two values across a vessel and a third along its middle. Here they are these.
ARTERY_OPACITY, VEIN_OPACITY, CORE = RED_ABSORBANCE, GREEN_ABSORBANCE, REFLEX
SECTION = Section(roundness=0.0, reflex_width=CORE_WIDTH, scatter_px=0.0)


def render(scene: Scene, tissue: PaperTissue, size: tuple[int, int]) -> Photograph:
    """The vessels' clarity stays 0, as the paper labels them all."""
    view = view_of(scene.camera.framing, size)
    # The paper's texture is too fine for the coarse grid, which so carries only the camera's light.
    background, grid = empty_background(view)
    no_tint = np.zeros((3, grid.height, grid.width), f32)
    light_background(tissue.colour, no_tint, scene.camera.lighting, grid, background.planes)
    vessels = project_vessels(scene.vessels, view)
    vessels.nodes[:, ARTERY_OPACITY] = tissue.opacity * (scene.vessels.kind == ARTERY)
    vessels.nodes[:, VEIN_OPACITY] = tissue.opacity * (scene.vessels.kind == VEIN)
    vessels.nodes[:, CORE] = CORE_LIGHTENING

    planes, wide = zeroed_planes(*size), widen(background, view.width)
    paint_vessels(vessels, SECTION, planes)
    _compose(tissue, scene.disc.x, view, wide, planes, np.empty((6, view.width), f32))
    return capture(scene, view, vessels, wide, planes)


@inline
def over(colour: Real, opacity: Real, beneath: Real) -> Real:
    """Porter and Duff's "over", on an opaque ground."""
    return opacity * colour + (f32(1) - opacity) * beneath


@inline
def _lay_disc(tissue: PaperTissue, disc_x: float, view: View, row: int, colours: np.ndarray) -> None:
    red = tissue.disc.red
    floor, top = red.z - 1 / red.a, plateau(red, 0.0)
    for column in range(view.width):
        x, y = to_retina(view, column, row)
        u, v = (x - disc_x) / UNIT_MM, y / UNIT_MM
        if u * u + v * v < DISC_REACH_UNITS * DISC_REACH_UNITS:
            opacity = DISC_OPACITY * (plateau(red, rippled_square(tissue.disc, u, v)) - floor) / (top - floor)
            levels = disc_colour(tissue.disc, u, v)
            for channel in range(3):
                colours[channel, column] = over(
                    clamp01(levels[channel] / 255), opacity, colours[channel, column]
                )


@kernel
def _compose(
    tissue: PaperTissue,
    disc_x: float,
    view: View,
    wide: Background,
    planes: np.ndarray,
    rows: np.ndarray,
) -> None:
    hue, brightness, lit = rows[3], rows[4], rows[5]
    artery_opacity, vein_opacity, cores = vessel_planes(planes)
    for row in range(view.height):
        texture_row(tissue.key, view, row, hue)
        texture_row(tissue.key + BRIGHTNESS_KEY, view, row, brightness)
        arteries, veins, core = artery_opacity[row], vein_opacity[row], cores[row]
        for column in range(view.width):
            x, y = to_retina(view, column, row)
            brightness[column] = (f32(1) + f32(BRIGHTNESS_PLAY) * brightness[column]) * fovea_factor(x, y)
        for channel in range(3):
            line, middle, ramp = (rows[channel], f32(tissue.colour[channel]), f32(tissue.ramp[channel]))
            for column in range(view.width):
                line[column] = (middle + ramp * hue[column]) * brightness[column]
        _lay_disc(tissue, disc_x, view, row, rows)
        for channel in range(3):
            line, artery, vein = (rows[channel], f32(ARTERY_COLOUR[channel]), f32(VEIN_COLOUR[channel]))
            for column in range(view.width):
                solid = f32(1) - core[column]
                line[column] = over(
                    artery, solid * arteries[column], over(vein, solid * veins[column], line[column])
                )
        for channel in range(3):
            read_row(wide, channel, row, lit)
            line, target, even_light = (rows[channel], planes[channel, row], f32(tissue.colour[channel]))
            for column in range(view.width):
                target[column] = line[column] * lit[column] / even_light
