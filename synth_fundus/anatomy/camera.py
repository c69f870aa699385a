"""Where the camera points, and how it falls short."""

import math
from collections.abc import Collection, Mapping

from ..kernels.numerics import RADIANS_PER_DEGREE, direction
from ..kernels.streams import Stream
from ..scene import Camera, Colour, Disc, Framing, Lighting, Optics, Patch, Sensor

MM_PER_DEGREE = 0.29  # on the retina of an average eye
DEFOCUS_MM = (0.015, 0.04)
FOVEA_BELOW_DISC_DEG = (7.8, 3.6)  # mean and deviation; PMID 26545259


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
    # With a narrow field, photographers aim between fovea and disc to get both in.
    macula_aim = min(max(0.0, disc.x + 0.7 - field_radius), 0.35 * disc.x)
    tab_x, tab_y = direction(stream.uniform(-50, -35) * RADIANS_PER_DEGREE)
    return Framing(
        aim_x=stream.normal(disc.x - 0.2 if centre == "disc" else macula_aim + 0.15, 0.3),
        aim_y=stream.normal(0, 0.25),
        field_radius=field_radius,
        roll=stream.normal(*FOVEA_BELOW_DISC_DEG) * RADIANS_PER_DEGREE,
        mirrored=eye == "left",
        aperture_fill=drawn["aperture_fill"],
        offset_x=stream.normal(0, 0.008),
        offset_y=stream.normal(0, 0.008),
        tab_x=tab_x,
        tab_y=tab_y,
        tab_radius=stream.uniform(0.035, 0.06) * stream.chance(0.5),
    )


def _draw_lighting(
    drawn: Mapping[str, float], colour: Colour, artefacts: Collection[str], stream: Stream
) -> Lighting:
    red = drawn["exposure"]
    green = red * drawn["green_gain"]
    blue = green * drawn["blue_gain"]
    veil = colour[1]
    centre_x, centre_y = _any_way(stream, stream.uniform(0, 0.4))
    glare_x, glare_y = _any_way(stream, stream.uniform(0.1, 0.35))
    return Lighting(
        gain=(red, green, blue),
        vignetting=drawn["vignetting"],
        red_vignetting=stream.uniform(1.0, 1.5),
        rim_shadow=drawn["vignetting"] * max(0.0, stream.uniform(-0.6, 0.7)),
        centre_x=centre_x,
        centre_y=centre_y,
        haze=drawn["haze"],
        veil_colour=(
            red * veil * stream.uniform(1.0, 1.4),
            green * veil,
            blue * veil * stream.uniform(0.6, 1.0),
        ),
        glare=drawn["haze"] * max(0.0, stream.uniform(-3, 5)),
        glare_x=glare_x,
        glare_y=glare_y,
        flare=Patch(
            *_any_way(stream, stream.uniform(0, 0.9)),
            stream.uniform(0.1, 0.5),
            stream.uniform(0.15, 0.6) * ("flare" in artefacts),
        ),
        shadow=Patch(
            *_any_way(stream, stream.uniform(0, 1.2)),
            stream.uniform(0.3, 0.7),
            stream.uniform(0.4, 1.3) * ("shadow" in artefacts),
        ),
        key=stream.key(),
    )


def _draw_optics(drawn: Mapping[str, float], artefacts: Collection[str], stream: Stream) -> Optics:
    fringe = drawn["fringe_um"] / 1000
    fringe_x, fringe_y = _any_way(stream, fringe * stream.uniform(0, 0.7))
    aperture_x, aperture_y = _any_way(stream, fringe * max(0.0, stream.uniform(-0.3, 0.8)))
    defocus_x, defocus_y = _any_way(stream, stream.uniform(*DEFOCUS_MM) * ("defocus" in artefacts))
    return Optics(
        blur=drawn["blur_um"] / 1000,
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
        blue_noise=1.2 + 3 * max(0.0, 0.7 - drawn["blue_gain"]),
        streak=stream.uniform(0, 0.7),
        black=max(0.0, stream.uniform(-4, 10)),
        sharpening=drawn["sharpening"],
        tone_contrast=drawn["tone_contrast"],
        shoulder=0.82,
        jpeg_quality=round(drawn["jpeg_quality"]) if stream.chance(drawn["jpeg_share"]) else 0,
        key=stream.key(),
    )
