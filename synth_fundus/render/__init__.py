"""An eye and a camera in, a photograph out. Nothing is chosen here, and layers add in log intensity."""

from ..kernels.lane_access import lane_array
from ..scene.camera import Camera
from ..scene.eye import Eye
from ..scene.tissue import Tissue
from .background import Background, empty_background, light_background
from .blood import fill_with_blood
from .caption import burn_caption
from .choroid import paint_choroid
from .clarity import VISIBLE_CLARITY, measure_clarity
from .detail import shade_retina
from .disc import paint_disc, vessels_over
from .photograph import Photograph, VesselRules, capture
from .planes import zeroed_planes
from .staging import Scene, as_seen_by, stage
from .tissue import paint_tissue
from .vessels import Section, paint_vessels, project_vessels

# Tracers draw the core of a faint vessel. Of a clear one they take in the edge, as far as it is blurred.
# Fitted to the tuning images' labels.
FAINT_WIDENING_PX = -0.18
CLEAR_WIDENING_PX = (-0.35, 0.55)  # in a crisp photograph (HRF) and in a soft one (DRIVE)
CRISP_BLUR_MM, SOFT_BLUR_MM = 0.006, 0.015


def render(eye: Eye, camera: Camera) -> Photograph:
    scene = stage(eye, camera)
    tissue = as_seen_by(scene.instrument, eye.tissue)
    view, background = scene.view, _background(scene, tissue)
    vessels = project_vessels(eye.vessels, view)
    fill_with_blood(eye.vessels, tissue, scene.disc, view, vessels)
    measure_clarity(scene.instrument, view, background, vessels.nodes)

    planes = zeroed_planes(*camera.size)
    section = Section(tissue.roundness, tissue.reflex_width, tissue.scatter / view.mm_per_px)
    paint_vessels(vessels, section, planes)
    over_disc = vessels_over(scene.disc, tissue.vessel_contrast, view, planes)
    shade_retina(scene, tissue, background, planes)
    paint_disc(scene.disc, tissue.disc, view, over_disc, planes)
    image, owners = capture(scene, background, planes)
    burn_caption(camera.caption, view, image)
    return Photograph(image, scene, vessels, _vessel_rules(scene.instrument.optics.blur), background, owners)


def _vessel_rules(blur_mm: float) -> VesselRules:
    softness = min(max((blur_mm - CRISP_BLUR_MM) / (SOFT_BLUR_MM - CRISP_BLUR_MM), 0.0), 1.0)
    crisp, soft = CLEAR_WIDENING_PX
    return VesselRules(VISIBLE_CLARITY, 0.0, FAINT_WIDENING_PX, crisp + (soft - crisp) * softness)


def _background(scene: Scene, tissue: Tissue) -> Background:
    background, grid = empty_background(scene.view)
    choroid = lane_array(grid.height, grid.width)
    paint_choroid(tissue, grid, choroid)
    paint_tissue(tissue, scene.disc, grid, choroid, background.planes)
    light_background(tissue.colour, scene.instrument.lighting, grid, background.planes)
    return background
