"""Sets an eye before a camera. Only here does either affect the other."""

from typing import NamedTuple

from ..scene.camera import Camera, Framing, Lighting, Optics, Sensor
from ..scene.colour import GREEN, Colour
from ..scene.eye import Eye
from ..scene.sphere import stretches
from ..scene.tissue import Disc, Tissue
from .view import View, view_of

MAX_HAZE = 0.85
# Fitted to the tuning images. A camera that shows the fundus deep red has little room left in that channel.
SATURATED_DISC = (-0.6, 0.7, 0.7)  # how saturation changes the disc's contrast in each channel
SATURATED_VESSEL_RED_LOSS = 0.8
STARVED_CUP_BLUE = 2.0  # blue that was subtracted comes back where the eye is white
HAZY_GLOW, HAZY_EDGE = 0.6, 0.5  # what full haze adds to them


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
    haze = min(lighting.haze + lighting.murk + cataract.haze, MAX_HAZE)
    red, green, blue = lighting.gain

    def scattered(colour: Colour) -> Colour:
        return fundus * colour[0], fundus * colour[1], fundus * colour[2] * cataract.blue_share

    lighting = lighting._replace(
        gain=(red, green, blue * cataract.blue_share),
        haze=haze,
        glare=lighting.glare * haze,
        veil_colour=scattered(lighting.veil_colour),
        glare_colour=scattered(lighting.glare_colour),
    )
    optics = camera.optics._replace(blur=camera.optics.blur + cataract.blur)
    stretch = stretches(eye.curvature, eye.disc.x, 0.0)
    disc = eye.disc._replace(
        half_width=eye.disc.half_width * stretch, half_height=eye.disc.half_height * stretch
    )
    return Scene(
        eye, camera, Instrument(camera.framing, lighting, optics, camera.sensor), view_of(eye, camera), disc
    )


def as_seen_by(instrument: Instrument, tissue: Tissue) -> Tissue:
    """Colour processing mixes a camera's channels, and haze spreads the light of the disc."""
    look, sensor, haze = tissue.disc, instrument.sensor, instrument.lighting.haze
    cup_red, cup_green, cup_blue = _saturated(look.cup, sensor.saturation)
    return tissue._replace(
        vessel_red=tissue.vessel_red * (1 - SATURATED_VESSEL_RED_LOSS * sensor.saturation),
        vessel_blue=tissue.vessel_blue - sensor.blue_starvation,
        disc=look._replace(
            rim=_saturated(look.rim, sensor.saturation),
            cup=(cup_red, cup_green, cup_blue * (1 + STARVED_CUP_BLUE * sensor.blue_starvation)),
            glow=look.glow + (1 - look.glow) * HAZY_GLOW * haze,
            edge_softness=look.edge_softness + HAZY_EDGE * haze * haze,
        ),
    )


def _saturated(tint: Colour, saturation: float) -> Colour:
    red, green, blue = (
        value * (1 + gain * saturation) for value, gain in zip(tint, SATURATED_DISC, strict=True)
    )
    return red, green, blue
