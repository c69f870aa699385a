"""Where a sample came from, and the settings as they are in it."""

from typing import Any

from ..kernels.numerics import UM_PER_MM
from ..render.photograph import Photograph
from ..render.staging import Scene
from ..scene.origin import Origin
from ..scene.sphere import distances
from ..settings.config import ranged_settings
from ..version import GENERATOR_VERSION
from .geometry import um_per_pixel

DISC_CENTRED_FROM = 0.65  # of the way from the fovea to the disc
CENTRED_WITHIN_MM = 3.2
IDENTITY = ("seed", "split", "index", "preset")
PROJECTION = ("centre_x", "centre_y", "mm_per_px", "aim_x", "aim_y", "cos", "sin", "mirror", "curvature")


def metadata(photograph: Photograph) -> dict[str, Any]:
    """The identity is None unless `generate` makes this very sample from it."""
    scene = photograph.scene
    eye, camera = scene.eye.origin, scene.camera.origin
    is_drawn = eye and camera and _identity(eye) == _identity(camera)
    return {
        **{name: getattr(eye, name) if is_drawn else None for name in IDENTITY},
        "shot": camera.shot if camera else None,
        "generator_version": GENERATOR_VERSION,
        "label_style": scene.camera.label_style,
        "eye": scene.eye.side,
        "centre": _centre(scene),
        "conditions": [*scene.eye.conditions, *scene.camera.artefacts],
        "parameters": _parameters(scene),
        "um_per_pixel": um_per_pixel(photograph),
        "projection": {name: getattr(scene.view, name) for name in PROJECTION},
    }


def _identity(origin: Origin) -> list[object]:
    return [getattr(origin, name) for name in IDENTITY]


def _centre(scene: Scene) -> str:
    view, disc_x = scene.view, scene.disc.x
    name, x = ("disc", disc_x) if view.aim_x > DISC_CENTRED_FROM * disc_x else ("macula", 0.0)
    return (
        name
        if distances(view.curvature, view.aim_x, view.aim_y, x, 0.0) <= CENTRED_WITHIN_MM
        else "periphery"
    )


def _parameters(scene: Scene) -> dict[str, float]:
    """An eye or a camera that was changed has none."""
    origins = [origin for origin in (scene.eye.origin, scene.camera.origin) if origin]
    values = {name: value for origin in origins for name, value in origin.parameters.items()}
    if scene.camera.origin:
        cataract = scene.eye.cataract
        values["haze"] = scene.instrument.lighting.haze
        values["blur_um"] += UM_PER_MM * cataract.blur
        values["blue_gain"] *= cataract.blue_share
    return {name: values[name] for name in ranged_settings("realistic") if name in values}
