"""The disc, and the colours and textures of the fundus.

A range that is written at its field has that field's unit (see `scene/tissue.py`). These ranges, and the
constants without a source, are fitted to the tuning images.
"""

import math
from collections.abc import Mapping

from ..kernels.streams import Stream
from ..scene.colour import blend
from ..scene.tissue import Disc, DiscLook, Tissue

DISC_TO_FOVEA_MM = (4.76, 0.3)  # mean and deviation; PMC4577126
DISC_HEIGHT_OVER_WIDTH = 1.88 / 1.77  # Quigley 1990

BLOND, DARK = (1.0, 0.53, 0.27), (0.66, 0.30, 0.15)
# A blond choroid is red vessels on pale sclera; a dark one is orange vessels between brown pigment.
BLOND_CHOROID, DARK_CHOROID = (-0.03, -0.3, -0.07), (0.15, 0.035, 0.0)
CHOROID_DARKENING = 1.7  # how much sooner than the fundus the choroid has turned dark


def draw_disc(drawn: Mapping[str, float], stream: Stream) -> Disc:
    half_width = drawn["disc_diameter_mm"] / 2
    rim_width = 1 - drawn["cup_disc_ratio"]
    return Disc(
        x=stream.normal(*DISC_TO_FOVEA_MM),
        half_width=half_width,
        half_height=half_width * stream.normal(DISC_HEIGHT_OVER_WIDTH, 0.05),
        shear=stream.normal(0, 0.05),
        cup_ratio=drawn["cup_disc_ratio"],
        # The rim is most often thinnest on the temporal side and thickest below.
        cup_x=rim_width * stream.uniform(-0.3, 0.05),
        cup_y=rim_width * stream.uniform(-0.25, 0.2),
        unevenness=0.035,
        key=stream.key(),
    )


def _draw_disc_look(drawn: Mapping[str, float], stream: Stream) -> DiscLook:
    return DiscLook(
        edge_softness=0.05 + 0.3 * stream.uniform() * stream.uniform(),
        nasal_softness=1 + 2.5 * stream.uniform() * stream.uniform(),
        floor_ratio=stream.uniform(0.45, 0.75) + 0.2 * drawn["cup_disc_ratio"],
        rim_redness=stream.uniform(0.65, 1.05) + 0.25 * drawn["pigmentation"],
        rim_pallor=stream.uniform(0.04, 0.35) + stream.uniform(0.1, 0.55) * drawn["pigmentation"],
        temporal_pallor=stream.uniform(0, 0.18),
        cup_pallor=stream.uniform(0.3, 0.65),
        halo=stream.uniform(-0.03, 0.16) - stream.uniform(0, 0.2) * drawn["pigmentation"],
        scleral_ring=stream.often_zero(-0.08, 0.25),
        pigment_crescent=stream.often_zero(-0.15, 0.35),
    )


def draw_tissue(drawn: Mapping[str, float], stream: Stream) -> Tissue:
    pigmentation = drawn["pigmentation"]
    choroid = blend(BLOND_CHOROID, DARK_CHOROID, min(1.0, CHOROID_DARKENING * pigmentation))
    showing = drawn["choroid_contrast"]
    return Tissue(
        colour=blend(BLOND, DARK, pigmentation),
        choroid_tint=blend((0.0, 0.0, 0.0), choroid, showing * showing),
        choroid_width=stream.uniform(0.15, 0.32),
        choroid_softness=stream.uniform() * (0.4 + 0.6 * pigmentation),
        mottle=math.sqrt(drawn["texture"]) * stream.uniform(0.7, 1.3),
        grain=drawn["texture"] * stream.uniform(0.7, 1.3),
        fibre_sheen=drawn["fibre_sheen"] * (0.6 + 0.8 * pigmentation),
        macula_contrast=drawn["macula_contrast"],
        macula_radius=stream.uniform(0.85, 1.35),
        vessel_contrast=drawn["vessel_contrast"],
        artery_contrast=stream.uniform(0.6, 0.92),
        vessel_red=stream.uniform(0.18, 0.48) + 0.2 * pigmentation,
        vessel_blue=stream.uniform(0.4, 0.8),
        central_reflex=drawn["central_reflex"],
        reflex_width=stream.uniform(0.22, 0.5),
        roundness=stream.uniform(0.7, 1.0),
        scatter=stream.uniform(0.002, 0.022),
        disc=_draw_disc_look(drawn, stream),
        key=stream.key(),
    )
