"""The appearance of Magnusson et al. 2021: background, disc and vessels, each composited over the last."""

import numpy as np

from ...kernels.compiled import inline, kernel
from ...kernels.lane_access import lane_array, load, store
from ...kernels.lanes import LANES
from ...kernels.numerics import TINY, Real, clamp01, f32
from ...render.background import Background, background_at, empty_background, light_background
from ...render.caption import burn_caption
from ...render.photograph import Photograph, VesselRules, capture
from ...render.planes import vessel_planes, zeroed_planes
from ...render.staging import stage
from ...render.strokes import GREEN_ABSORBANCE, RADIUS, RED_ABSORBANCE
from ...render.vessels import ProjectedVessels, Section, paint_vessels, project_vessels
from ...render.view import View, to_retina
from ...scene.camera import Camera
from ...scene.eye import Eye
from ...scene.graph import ARTERY, VEIN, VesselGraph
from ..disc_model import UNITS_PER_WIDTH, disc_colour, plateau, plateau_reach, rippled_square
from ..tissue import PaperTissue
from ..units import PIXEL_MM
from .background import BRIGHTNESS_AMPLITUDES, HUE_AMPLITUDES, WIDTH_MM, fovea_factor, texture_row
from .fringes import add_fringes

ARTERY_COLOUR, VEIN_COLOUR = ((150 / 255, 30 / 255, 10 / 255), (110 / 255, 10 / 255, 5 / 255))
CORE_WIDTH, CORE_OPACITY = 0.4, 1 / 3  # against those of the vessel
NARROWEST_CORED_MM = 0.625 * PIXEL_MM
LABEL_WIDTH = 1.1  # against that of the vessel
VESSEL_RULES = VesselRules(
    least_clarity=0.0, thinnest_radius=0.6 * PIXEL_MM, faint_widening_px=0.3, clear_widening_px=0.3
)
BRIGHTNESS_KEY = 100  # past the keys of the first texture's octaves
DISC_OPACITY = 0.6
UNIT_MM = WIDTH_MM / UNITS_PER_WIDTH
# The rasteriser paints any two values across a vessel, in the first two planes that it is given.
FIRST_VALUE, SECOND_VALUE = RED_ABSORBANCE, GREEN_ABSORBANCE
FLAT_BAND = Section(roundness=0.0, reflex_width=0.0, scatter_px=0.0)


def render(eye: Eye, camera: Camera) -> Photograph:
    """The vessels' clarity stays 0, as the paper labels them all."""
    scene, tissue = stage(eye, camera), eye.tissue
    view, instrument = scene.view, scene.instrument
    # The paper's texture is too fine for the coarse grid, which so carries only the camera's light.
    background, grid = empty_background(view)
    light_background(tissue.colour, instrument.lighting, grid, background.planes)
    vessels = project_vessels(eye.vessels, view)
    planes = zeroed_planes(*camera.size)
    _paint_opacities(eye.vessels, tissue.opacities(eye.vessels.radius), vessels, planes)
    _compose(tissue, scene.disc.x, view, background, planes, lane_array(5, view.width))

    # The paper's fringes come after the aperture, so they are not left to the lens.
    unfringed = instrument._replace(optics=instrument.optics._replace(fringe_radial=0.0))
    image, owners = capture(scene._replace(instrument=unfringed), background, planes)
    add_fringes(image, view, instrument.optics.fringe_radial)
    burn_caption(camera.caption, view, image)
    return Photograph(image, scene, _widened(vessels, LABEL_WIDTH), VESSEL_RULES, background, owners)


def _widened(vessels: ProjectedVessels, factor: float) -> ProjectedVessels:
    nodes = vessels.nodes.copy()
    nodes[:, RADIUS] *= factor
    return vessels._replace(nodes=nodes)


def _paint_opacities(
    graph: VesselGraph, opacity: np.ndarray, vessels: ProjectedVessels, planes: np.ndarray
) -> None:
    """The three `vessel_planes` get the arteries' opacity, the veins', and what their cores lack of it."""
    whole, cores = _widened(vessels, 1), _widened(vessels, CORE_WIDTH)
    whole.nodes[:, FIRST_VALUE] = opacity * (graph.kind == ARTERY)
    whole.nodes[:, SECOND_VALUE] = opacity * (graph.kind == VEIN)
    paint_vessels(whole, FLAT_BAND, planes)
    cores.nodes[:, SECOND_VALUE] = (1 - CORE_OPACITY) * opacity
    cored = cores.in_frame & (2 * graph.radius >= NARROWEST_CORED_MM)
    paint_vessels(cores._replace(in_frame=cored), FLAT_BAND, planes[1:])


@inline
def over(colour: Real, opacity: Real, beneath: Real) -> Real:
    """Porter and Duff's "over", on an opaque ground."""
    return opacity * colour + (f32(1) - opacity) * beneath


@inline
def _lay_disc(tissue: PaperTissue, disc_x: float, view: View, row: int, colours: np.ndarray) -> None:
    red = tissue.disc.red
    floor, top = red.z - 1 / red.a, plateau(red, 0.0)
    reach = plateau_reach(red)
    for column in range(view.width):
        x, y = to_retina(view, column, row)
        u, v = (x - disc_x) / UNIT_MM, y / UNIT_MM
        if u * u + v * v < reach * reach:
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
    background: Background,
    planes: np.ndarray,
    rows: np.ndarray,
) -> None:
    hue, brightness = rows[3], rows[4]
    artery_opacity, vein_opacity, cores = vessel_planes(planes)
    for row in range(view.height):
        texture_row(tissue.key, HUE_AMPLITUDES, view, row, hue)
        texture_row(tissue.key + BRIGHTNESS_KEY, BRIGHTNESS_AMPLITUDES, view, row, brightness)
        arteries, veins, core = artery_opacity[row], vein_opacity[row], cores[row]
        for column in range(view.width):
            x, y = to_retina(view, column, row)
            brightness[column] = (f32(1) + brightness[column]) * fovea_factor(x, y)
            hue[column] = clamp01(f32(0.5) + f32(0.5) * hue[column]) - f32(0.5)
        for channel in range(3):
            line, middle, ramp = (rows[channel], f32(tissue.colour[channel]), f32(tissue.ramp[channel]))
            for column in range(view.width):
                line[column] = clamp01((middle + ramp * hue[column]) * brightness[column])
        _lay_disc(tissue, disc_x, view, row, rows)
        for channel in range(3):
            line, artery, vein = (rows[channel], f32(ARTERY_COLOUR[channel]), f32(VEIN_COLOUR[channel]))
            for column in range(view.width):
                solid = f32(1) - core[column] / (arteries[column] + veins[column] + f32(TINY))
                line[column] = over(
                    artery, solid * arteries[column], over(vein, solid * veins[column], line[column])
                )
        for channel in range(3):
            line, target, even_light = (rows[channel], planes[channel, row], f32(tissue.colour[channel]))
            for column in range(0, view.width, LANES):
                lit = background_at(background, channel, row, column)
                store(target, column, load(line, column) * lit / even_light)
