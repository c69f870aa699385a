"""Sets an eye before a camera. Only here does either affect the other."""

from typing import NamedTuple

from ..scene.camera import Camera, Framing, Lighting, Optics, Sensor
from ..scene.colour import GREEN
from ..scene.eye import Eye
from ..scene.sphere import stretches
from ..scene.tissue import Disc, Tissue
from .view import View, view_of

MAX_HAZE = 0.85
# What a camera's saturation adds to the look of the disc. Fitted to the tuning images.
SATURATED_RIM_REDNESS, SATURATED_RIM_PALLOR, SATURATED_CUP_PALLOR = -0.8, 0.35, 0.5


class Instrument(NamedTuple):
    """The camera together with the eye's own lens. Its veil and glare are absolute."""

    framing: Framing
    lighting: Lighting
    optics: Optics
    sensor: Sensor


class Scene(NamedTuple):
    eye: Eye
    camera: Camera
    instrument: Instrument
    view: View
    disc: Disc  # with its sizes on the map


def stage(eye: Eye, camera: Camera) -> Scene:
    lighting, cataract, fundus = camera.lighting, eye.cataract, eye.tissue.colour[GREEN]
    haze = min(lighting.haze + cataract.haze, MAX_HAZE)
    (red, green, blue), (red_veil, green_veil, blue_veil) = lighting.gain, lighting.veil_colour
    lighting = lighting._replace(
        gain=(red, green, blue * cataract.blue_share),
        haze=haze,
        glare=lighting.glare * haze,
        veil_colour=(fundus * red_veil, fundus * green_veil, fundus * blue_veil * cataract.blue_share),
    )
    optics = camera.optics._replace(blur=camera.optics.blur + cataract.blur)
    stretch = stretches(eye.curvature, eye.disc.x, 0.0)
    disc = eye.disc._replace(
        half_width=eye.disc.half_width * stretch, half_height=eye.disc.half_height * stretch
    )
    return Scene(
        eye, camera, Instrument(camera.framing, lighting, optics, camera.sensor), view_of(eye, camera), disc
    )


def in_colours_of(sensor: Sensor, tissue: Tissue) -> Tissue:
    """A camera's colour processing mixes its channels, which changes the disc and the vessels most."""
    look = tissue.disc
    return tissue._replace(
        vessel_blue=tissue.vessel_blue - sensor.blue_starvation,
        disc=look._replace(
            rim_redness=look.rim_redness + SATURATED_RIM_REDNESS * sensor.saturation,
            rim_pallor=look.rim_pallor + SATURATED_RIM_PALLOR * sensor.saturation,
            cup_pallor=look.cup_pallor + SATURATED_CUP_PALLOR * sensor.saturation,
        ),
    )
