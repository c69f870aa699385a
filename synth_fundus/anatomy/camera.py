"""Draws a camera, and how it falls short.

A range that is written at its field has that field's unit (see `scene/camera.py`). These ranges, and the
constants without a source, are fitted to the tuning images.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..kernels.numerics import RADIANS_PER_DEGREE, UM_PER_MM, direction
from ..kernels.streams import Stream
from ..scene.camera import Camera, Framing, Lighting, Optics, Patch, Sensor, TracerHabits
from ..scene.spots import Spots
from ..settings.config import Config
from .gaze import any_way, first_gaze, further_gaze
from .reflections import dust

MM_PER_DEGREE = 0.29  # on the retina of an average eye
APERTURE_OFFSET = 0.008  # deviation, in aperture radii
TAB_BEARING_DEG, TAB_RADIUS, TAB_CHANCE = (-50, -35), (0.035, 0.06), 0.5

# From the aperture's centre, in its radii.
BRIGHTEST_SPOT_OFFSET, PUPIL_OFFSET = (0, 0.4), (0.1, 0.35)
# Against its green. Murky media and glare have colours of their own, which no white balance foresees.
VEIL_RED, VEIL_BLUE = (0.7, 1.5), (0.6, 1.2)
MURK_RED, MURK_BLUE = (0.3, 1.7), (0.15, 1.2)
GLARE_RED, GLARE_BLUE = (0.6, 1.7), (0.2, 1.5)
MURK, MURK_BLUR_MM = (0.15, 0.5), 0.035  # the blur is that of full murk
# A camera that starves blue makes the fundus orange, not yellow: its green yields by up to this share.
STARVED_GREEN_LOSS, YELLOW_GREEN_GAINS = 0.3, (0.7, 1.2)


class PatchRanges(NamedTuple):
    offset: tuple[float, float]
    radius: tuple[float, float]
    strength: tuple[float, float]


FLARE = PatchRanges(offset=(0.1, 1.15), radius=(0.1, 0.55), strength=(0.15, 0.8))
SHADOW = PatchRanges(offset=(0.4, 1.3), radius=(0.35, 1.0), strength=(0.5, 2.0))

DEFOCUS_MM = (0.015, 0.04)
SIDEWAYS_FRINGE = (0, 0.7)  # against the setting
RED_APERTURE_SHIFT = (-0.3, 0.8)  # in aperture radii for each millimetre of fringe
# Blue is noisier than green, and the more so the further its gain is below STARVED_BLUE_GAIN.
BLUE_NOISE, STARVED_BLUE_NOISE, STARVED_BLUE_GAIN = 1.2, 3, 0.7
# Below these gains, a camera saturates its colour, and subtracts green from its blue.
UNSATURATED_GREEN_GAIN, UNSTARVED_BLUE_GAIN, BLUE_SUBTRACTION = 1.1, 0.8, (0, 1.2)
TRACER_HABIT_PX = 0.08  # one tracer draws up to this much wider or narrower than the rest
LOOSEST_FOV = 0.013  # of its radius

ARTEFACTS = ("dust", "flare", "shadow", "defocus", "murk", "caption")
# Estimates. In a further shot, these move by a share of the way to a new draw from their range.
SHOT_SETTINGS, SHOT_PLAY = ("exposure", "vignetting", "haze", "blur_um"), 0.35
MAGNIFICATION_PLAY = 0.04  # it changes with the focus and the working distance


def draw_camera(config: Config, drawn: dict[str, float], stream: Stream) -> Camera:
    """Every shot has the same instrument, and its own gaze, light, noise and flaws.

    `drawn` comes as the instrument's settings, and is left as they are in this shot.
    """
    instrument, shot = stream.branch("camera"), stream.branch(f"shot {config.shot}")
    gaze = first_gaze(config.centre, drawn["field_deg"] * MM_PER_DEGREE / 2, stream)
    if config.shot:
        for name in SHOT_SETTINGS:
            drawn[name] += SHOT_PLAY * (shot.branch(name).uniform(*getattr(config, name)) - drawn[name])
        drawn["overlap"] = shot.branch("overlap").uniform(*config.overlap)
        gaze = further_gaze(
            gaze, drawn["overlap"], drawn["field_deg"] * MM_PER_DEGREE / 2, shot.branch("gaze")
        )
        drawn["field_deg"] *= 1 + shot.branch("magnification").play(MAGNIFICATION_PLAY)
    else:
        drawn["overlap"] = 1.0
    chances = shot.branch("artefacts")
    artefacts = [name for name in ARTEFACTS if chances.chance(drawn.get("artefact_share", 0))]
    if not instrument.branch("jpeg").chance(drawn["jpeg_share"]):
        drawn["jpeg_quality"] = 0.0
    lighting = _draw_lighting(drawn, artefacts, shot.branch("lighting"))
    optics = _draw_optics(drawn, artefacts, instrument.branch("optics"), shot.branch("focus"))
    return Camera(
        gaze=gaze,
        framing=_draw_framing(drawn, instrument.branch("framing")),
        lighting=lighting,
        optics=optics._replace(blur=optics.blur + MURK_BLUR_MM * lighting.murk),
        sensor=_draw_sensor(drawn, instrument.branch("sensor"), shot.branch("noise").key()),
        tracer=_draw_tracer(drawn, shot.branch("tracing")),
        size=config.size,
        label_style=config.label_style,
        dust=dust(shot.branch("dust")) if "dust" in artefacts else Spots(),
        caption=_draw_caption(shot.branch("caption")) if "caption" in artefacts else "",
    )


def _draw_caption(stream: Stream) -> str:
    """A number and a time of day. It names no side, since a camera knows nothing of the eye."""
    return f"ID {stream.below(100_000):05}\n{8 + stream.below(10):02}:{stream.below(60):02}"


def _draw_tracer(drawn: Mapping[str, float], stream: Stream) -> TracerHabits:
    return TracerHabits(
        widening_px=stream.play(TRACER_HABIT_PX),
        fov_margin=stream.uniform(0, LOOSEST_FOV),
        key=stream.key(),
        width=drawn["tracer_width"],
        detail=drawn["tracer_detail"],
    )


def _draw_framing(drawn: Mapping[str, float], stream: Stream) -> Framing:
    tab_x, tab_y = direction(stream.uniform(*TAB_BEARING_DEG) * RADIANS_PER_DEGREE)
    return Framing(
        field_radius=drawn["field_deg"] * MM_PER_DEGREE / 2,
        aperture_fill=drawn["aperture_fill"],
        offset_x=stream.normal(0, APERTURE_OFFSET),
        offset_y=stream.normal(0, APERTURE_OFFSET),
        tab_x=tab_x,
        tab_y=tab_y,
        tab_radius=stream.uniform(*TAB_RADIUS) * stream.chance(TAB_CHANCE),
    )


def _starvation(drawn: Mapping[str, float]) -> float:
    return max(0.0, UNSTARVED_BLUE_GAIN - drawn["blue_gain"])


def _draw_patch(ranges: PatchRanges, present: bool, stream: Stream) -> Patch:
    x, y = any_way(stream, stream.uniform(*ranges.offset))
    return Patch(x, y, stream.uniform(*ranges.radius), stream.uniform(*ranges.strength) * present)


def _draw_lighting(drawn: Mapping[str, float], artefacts: Collection[str], stream: Stream) -> Lighting:
    red = drawn["exposure"]
    least, most = YELLOW_GREEN_GAINS
    yellowness = min(max((drawn["green_gain"] - least) / (most - least), 0), 1) * _starvation(drawn)
    green = red * drawn["green_gain"] * (1 - STARVED_GREEN_LOSS * yellowness)
    blue = green * drawn["blue_gain"]
    veil = red * stream.uniform(*VEIL_RED), green, blue * stream.uniform(*VEIL_BLUE)
    murk = green * stream.uniform(*MURK_RED), green, green * stream.uniform(*MURK_BLUE)
    centre_x, centre_y = any_way(stream, stream.uniform(*BRIGHTEST_SPOT_OFFSET))
    glare_x, glare_y = any_way(stream, stream.uniform(*PUPIL_OFFSET))
    return Lighting(
        gain=(red, green, blue),
        vignetting=drawn["vignetting"],
        red_vignetting=stream.uniform(0.9, 1.7),
        rim_shadow=drawn["vignetting"] * stream.often_zero(-0.6, 0.7),
        centre_x=centre_x,
        centre_y=centre_y,
        haze=drawn["haze"],
        rim_haze=stream.uniform(-0.3, 0.8),
        murk=stream.uniform(*MURK) * ("murk" in artefacts),
        veil_colour=murk if "murk" in artefacts else veil,
        glare_colour=(green * stream.uniform(*GLARE_RED), green, green * stream.uniform(*GLARE_BLUE)),
        glare=stream.often_zero(-3, 5),
        glare_x=glare_x,
        glare_y=glare_y,
        flare=_draw_patch(FLARE, "flare" in artefacts, stream),
        shadow=_draw_patch(SHADOW, "shadow" in artefacts, stream),
        key=stream.key(),
    )


def _draw_optics(
    drawn: Mapping[str, float], artefacts: Collection[str], stream: Stream, focus: Stream
) -> Optics:
    fringe = drawn["fringe_um"] / UM_PER_MM
    fringe_x, fringe_y = any_way(stream, fringe * stream.uniform(*SIDEWAYS_FRINGE))
    aperture_x, aperture_y = any_way(stream, fringe * stream.often_zero(*RED_APERTURE_SHIFT))
    defocus_x, defocus_y = any_way(focus, focus.uniform(*DEFOCUS_MM) * ("defocus" in artefacts))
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


def _draw_sensor(drawn: Mapping[str, float], stream: Stream, key: int) -> Sensor:
    return Sensor(
        noise=drawn["noise_levels"],
        colour_noise=stream.uniform(0.3, 1.3),
        blue_noise=BLUE_NOISE + STARVED_BLUE_NOISE * max(0.0, STARVED_BLUE_GAIN - drawn["blue_gain"]),
        streak=stream.uniform(0, 0.7),
        black=stream.often_zero(-4, 10),
        saturation=max(0.0, UNSATURATED_GREEN_GAIN - drawn["green_gain"]),
        blue_starvation=stream.uniform(*BLUE_SUBTRACTION) * _starvation(drawn),
        sharpening=drawn["sharpening"],
        tone_contrast=drawn["tone_contrast"],
        shoulder=stream.uniform(0.6, 0.92),
        jpeg_quality=round(drawn["jpeg_quality"]),
        key=key,
    )
