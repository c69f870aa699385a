"""Where the camera points, and how it falls short.

A range that is written at its field has that field's unit (see `scene/camera.py`). These ranges, and the
constants without a source, are fitted to the tuning images.
"""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..kernels.numerics import RADIANS_PER_DEGREE, UM_PER_MM, direction
from ..kernels.streams import Stream
from ..scene.camera import Camera, Framing, Lighting, Optics, Patch, Sensor
from ..scene.colour import GREEN, Colour
from ..scene.eye import Disc

MM_PER_DEGREE = 0.29  # on the retina of an average eye
FOVEA_BELOW_DISC_DEG = (7.8, 3.6)  # mean and deviation; PMID 26545259

# Photographers aim a little to the inside of the fovea or the disc, and miss by these deviations.
AIM_PAST_FOVEA_MM, AIM_SHORT_OF_DISC_MM = 0.15, 0.2
AIM_ERROR_X_MM, AIM_ERROR_Y_MM = 0.3, 0.25
# With a narrow field they aim between the two, to keep this much beyond the disc's centre in view.
PAST_DISC_MM = 0.7
FARTHEST_MACULA_AIM = 0.35  # of the way to the disc
APERTURE_OFFSET = 0.008  # deviation, in aperture radii
TAB_BEARING_DEG, TAB_RADIUS, TAB_CHANCE = (-50, -35), (0.035, 0.06), 0.5

# From the aperture's centre, in its radii.
BRIGHTEST_SPOT_OFFSET, PUPIL_OFFSET = (0, 0.4), (0.1, 0.35)
VEIL_RED, VEIL_BLUE = (1.0, 1.4), (0.6, 1.0)  # against its green


class PatchRanges(NamedTuple):
    offset: tuple[float, float]
    radius: tuple[float, float]
    strength: tuple[float, float]


FLARE = PatchRanges(offset=(0, 0.9), radius=(0.1, 0.5), strength=(0.15, 0.6))
SHADOW = PatchRanges(offset=(0, 1.2), radius=(0.3, 0.7), strength=(0.4, 1.3))

DEFOCUS_MM = (0.015, 0.04)
SIDEWAYS_FRINGE = (0, 0.7)  # against the setting
RED_APERTURE_SHIFT = (-0.3, 0.8)  # in aperture radii for each millimetre of fringe
# Blue is noisier than green, and the more so the further its gain is below STARVED_BLUE_GAIN.
BLUE_NOISE, STARVED_BLUE_NOISE, STARVED_BLUE_GAIN = 1.2, 3, 0.7


def draw_camera(
    drawn: Mapping[str, float],
    eye: str,
    centre: str,
    disc: Disc,
    colour: Colour,
    stream: Stream,
    artefacts: Collection[str] = (),
) -> Camera:
    return Camera(
        _draw_framing(drawn, eye, centre, disc, stream.branch("framing")),
        _draw_lighting(drawn, colour, artefacts, stream.branch("lighting")),
        _draw_optics(drawn, artefacts, stream.branch("optics")),
        _draw_sensor(drawn, stream.branch("sensor")),
    )


def _any_way(stream: Stream, distance: float) -> tuple[float, float]:
    x, y = direction(stream.uniform(-math.pi, math.pi))
    return x * distance, y * distance


def _draw_framing(drawn: Mapping[str, float], eye: str, centre: str, disc: Disc, stream: Stream) -> Framing:
    field_radius = drawn["field_deg"] * MM_PER_DEGREE / 2
    macula_aim = min(max(0.0, disc.x + PAST_DISC_MM - field_radius), FARTHEST_MACULA_AIM * disc.x)
    aim = disc.x - AIM_SHORT_OF_DISC_MM if centre == "disc" else macula_aim + AIM_PAST_FOVEA_MM
    tab_x, tab_y = direction(stream.uniform(*TAB_BEARING_DEG) * RADIANS_PER_DEGREE)
    return Framing(
        aim_x=stream.normal(aim, AIM_ERROR_X_MM),
        aim_y=stream.normal(0, AIM_ERROR_Y_MM),
        field_radius=field_radius,
        roll=stream.normal(*FOVEA_BELOW_DISC_DEG) * RADIANS_PER_DEGREE,
        mirrored=eye == "left",
        aperture_fill=drawn["aperture_fill"],
        offset_x=stream.normal(0, APERTURE_OFFSET),
        offset_y=stream.normal(0, APERTURE_OFFSET),
        tab_x=tab_x,
        tab_y=tab_y,
        tab_radius=stream.uniform(*TAB_RADIUS) * stream.chance(TAB_CHANCE),
    )


def _draw_patch(ranges: PatchRanges, present: bool, stream: Stream) -> Patch:
    x, y = _any_way(stream, stream.uniform(*ranges.offset))
    return Patch(x, y, stream.uniform(*ranges.radius), stream.uniform(*ranges.strength) * present)


def _draw_lighting(
    drawn: Mapping[str, float], colour: Colour, artefacts: Collection[str], stream: Stream
) -> Lighting:
    red = drawn["exposure"]
    green = red * drawn["green_gain"]
    blue = green * drawn["blue_gain"]
    veil = colour[GREEN]
    centre_x, centre_y = _any_way(stream, stream.uniform(*BRIGHTEST_SPOT_OFFSET))
    glare_x, glare_y = _any_way(stream, stream.uniform(*PUPIL_OFFSET))
    return Lighting(
        gain=(red, green, blue),
        vignetting=drawn["vignetting"],
        red_vignetting=stream.uniform(1.0, 1.5),
        rim_shadow=drawn["vignetting"] * stream.often_zero(-0.6, 0.7),
        centre_x=centre_x,
        centre_y=centre_y,
        haze=drawn["haze"],
        veil_colour=(
            red * veil * stream.uniform(*VEIL_RED),
            green * veil,
            blue * veil * stream.uniform(*VEIL_BLUE),
        ),
        glare=drawn["haze"] * stream.often_zero(-3, 5),
        glare_x=glare_x,
        glare_y=glare_y,
        flare=_draw_patch(FLARE, "flare" in artefacts, stream),
        shadow=_draw_patch(SHADOW, "shadow" in artefacts, stream),
        key=stream.key(),
    )


def _draw_optics(drawn: Mapping[str, float], artefacts: Collection[str], stream: Stream) -> Optics:
    fringe = drawn["fringe_um"] / UM_PER_MM
    fringe_x, fringe_y = _any_way(stream, fringe * stream.uniform(*SIDEWAYS_FRINGE))
    aperture_x, aperture_y = _any_way(stream, fringe * stream.often_zero(*RED_APERTURE_SHIFT))
    defocus_x, defocus_y = _any_way(stream, stream.uniform(*DEFOCUS_MM) * ("defocus" in artefacts))
    return Optics(
        blur=drawn["blur_um"] / UM_PER_MM,
        defocus_x=defocus_x,
        defocus_y=defocus_y,
        fringe_x=fringe_x,
        fringe_y=fringe_y,
        fringe_radial=fringe * stream.uniform(-1, 1),
        blue_fringe=-0.6,
        aperture_softness=stream.uniform(0.002, 0.01),
        red_aperture_x=aperture_x,
        red_aperture_y=aperture_y,
    )


def _draw_sensor(drawn: Mapping[str, float], stream: Stream) -> Sensor:
    return Sensor(
        noise=drawn["noise_levels"],
        colour_noise=stream.uniform(0.3, 1.3),
        blue_noise=BLUE_NOISE + STARVED_BLUE_NOISE * max(0.0, STARVED_BLUE_GAIN - drawn["blue_gain"]),
        streak=stream.uniform(0, 0.7),
        black=stream.often_zero(-4, 10),
        sharpening=drawn["sharpening"],
        tone_contrast=drawn["tone_contrast"],
        shoulder=0.82,
        jpeg_quality=round(drawn["jpeg_quality"]) if stream.chance(drawn["jpeg_share"]) else 0,
        key=stream.key(),
    )
