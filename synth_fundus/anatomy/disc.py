"""The shape and the look of the optic disc.

A range that is written at its field has that field's unit (see `scene/tissue.py`). These ranges, and the
constants without a source, are fitted to the tuning images.
"""

from collections.abc import Mapping

from ..kernels.streams import Stream
from ..scene.tissue import Disc, DiscLook

DISC_TO_FOVEA_MM = (4.76, 0.3)  # mean and deviation; PMC4577126
DISC_HEIGHT_OVER_WIDTH = (1.88 / 1.77, 0.05)  # the mean is from Quigley 1990
# A nerve that enters at a slant looks narrow, and leans.
TILTED_SHARE, TILTED_NARROWING, TILTED_SHEAR = 0.12, (0.05, 0.25), 0.2
# Glaucoma takes the rim at one pole first, most often the lower. As shares of the rim.
NOTCHED_CUPS, NOTCH_CHANCE, LOWER_NOTCH_SHARE, NOTCH_DEPTH = (0.5, 0.7), 0.45, 0.7, (0.3, 0.7)

# The rim's brightness against the fundus, in log intensity: the disc is the same in a blond and a dark eye.
RIM_RED, RIM_RED_IN_DARK_EYE = (0.1, 0.4), (0.25, 0.7)
RIM_GREEN_OVER_RED, RIM_GREEN_PLAY, RIM_BLUE_OVER_GREEN = (0.5, 1.1), (-0.02, 0.2), (0.7, 1.4)
CUP_GREEN, CUP_RED_OVER_GREEN, CUP_BLUE_OVER_GREEN = (0.2, 0.6), (0.2, 0.55), (1.0, 1.9)
PALE_SHARE, PALE_RIM_GREEN = 0.08, (0.15, 0.35)  # a nerve that has withered
# A disc with hardly any cup is crowded, and may be swollen: its margin is lost, and its glow is wide.
CROWDED_CUP, SWOLLEN_SHARE, SWOLLEN_SOFTNESS, SWOLLEN_GLOW = 0.25, 0.35, 0.45, 0.35


def _mostly_low(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * stream.uniform() * stream.uniform()


def draw_disc(drawn: Mapping[str, float], stream: Stream) -> Disc:
    half_width, ratio = drawn["disc_diameter_mm"] / 2, drawn["cup_disc_ratio"]
    x, tilted = stream.normal(*DISC_TO_FOVEA_MM), stream.chance(TILTED_SHARE)
    least, full = NOTCHED_CUPS
    notch = stream.uniform(*NOTCH_DEPTH) * min(max((ratio - least) / (full - least), 0), 1)
    notch *= stream.chance(NOTCH_CHANCE) * (1 if stream.chance(LOWER_NOTCH_SHARE) else -1)
    height_over_width = stream.normal(*DISC_HEIGHT_OVER_WIDTH) + tilted * stream.uniform(*TILTED_NARROWING)
    return Disc(
        x=x,
        half_width=half_width,
        half_height=half_width * height_over_width,
        shear=stream.normal(0, 0.05) + tilted * stream.play(TILTED_SHEAR),
        cup_ratio=ratio,
        # The rim is most often thinnest on the temporal side.
        cup_x=(1 - ratio) * stream.uniform(-0.3, 0.12),
        cup_y=(1 - ratio) * (stream.play(0.22) + notch),
        unevenness=stream.uniform(0.015, 0.06),
        key=stream.key(),
        cup_widening=stream.uniform(-0.22, 0.28) - abs(notch) / 3,
        notch=notch / 2,
    )


def draw_disc_look(drawn: Mapping[str, float], stream: Stream) -> DiscLook:
    pigmentation, ratio = drawn["pigmentation"], drawn["cup_disc_ratio"]
    rim_red = stream.uniform(*RIM_RED) + stream.uniform(*RIM_RED_IN_DARK_EYE) * pigmentation
    rim_green = rim_red * stream.uniform(*RIM_GREEN_OVER_RED) + stream.uniform(*RIM_GREEN_PLAY)
    rim_green += stream.uniform(*PALE_RIM_GREEN) * stream.chance(PALE_SHARE)
    swelling = stream.uniform() * (stream.chance(SWOLLEN_SHARE) and ratio < CROWDED_CUP)
    cup_green = stream.uniform(*CUP_GREEN) * (1 - swelling / 2)
    zone, pale_zone = stream.often_zero(-0.05, 0.33), stream.often_zero(-0.3, 0.3)
    return DiscLook(
        edge_softness=_mostly_low(stream, 0.08, 0.45) + SWOLLEN_SOFTNESS * swelling,
        nasal_softness=_mostly_low(stream, 1, 3.5),
        rim=(rim_red, rim_green, rim_green * stream.uniform(*RIM_BLUE_OVER_GREEN)),
        cup=(
            cup_green * stream.uniform(*CUP_RED_OVER_GREEN),
            cup_green,
            cup_green * stream.uniform(*CUP_BLUE_OVER_GREEN),
        ),
        temporal_pallor=stream.uniform(0, 0.3),
        wall_width=_mostly_low(stream, 0.15, 0.9) + 0.25 * (1 - ratio),
        wall_share=stream.uniform(0.1, 0.55),
        wall_shade=stream.often_zero(-0.05, 0.07),
        pores=stream.often_zero(-0.6, 1.4) * ratio,
        blotches=stream.uniform(0.4, 1.3),
        blush=stream.uniform(0, 0.35),
        cup_fading=stream.uniform(-0.1, 0.45),
        glow=_mostly_low(stream, 0.05, 0.65) + SWOLLEN_GLOW * swelling,
        scleral_ring=stream.often_zero(-0.08, 0.24) * (1 - swelling),
        zone=(
            zone * stream.uniform(-1, 0.3) + pale_zone * stream.uniform(0.2, 0.7),
            zone * stream.uniform(-0.4, 0.2) + pale_zone,
            pale_zone,
        ),
        zone_width=stream.uniform(0.08, 0.4),
        pigment_crescent=max(0.0, _mostly_low(stream, -0.08, 0.5)) * (1 - swelling),
        crescent_x=stream.uniform(-0.7, 0.2),
        crescent_y=stream.uniform(-0.35, 0.4),
    )
