"""The colours and textures of the fundus.

A range that is written at its field has that field's unit (see `scene/tissue.py`). These ranges, and the
constants without a source, are fitted to the tuning images.
"""

import math
from collections.abc import Mapping

from ..kernels.streams import Stream
from ..scene.colour import blend
from ..scene.tissue import Tissue
from .disc import draw_disc_look

BLOND, DARK = (1.0, 0.53, 0.27), (0.56, 0.27, 0.14)
# A blond choroid is red vessels on pale sclera; a dark one is orange vessels between brown pigment.
BLOND_CHOROID, DARK_CHOROID = (-0.02, -0.24, -0.07), (0.24, 0.05, 0.0)
CHOROID_DARKENING = 2.6  # how much sooner than the fundus the choroid has turned dark


def draw_tissue(drawn: Mapping[str, float], stream: Stream) -> Tissue:
    pigmentation = drawn["pigmentation"]
    choroid = blend(BLOND_CHOROID, DARK_CHOROID, min(1.0, CHOROID_DARKENING * pigmentation))
    showing = drawn["choroid_contrast"]
    return Tissue(
        colour=blend(BLOND, DARK, pigmentation),
        choroid_tint=blend((0.0, 0.0, 0.0), choroid, showing * showing * stream.uniform(0.35, 1)),
        choroid_width=stream.uniform(0.17, 0.34),
        choroid_softness=stream.uniform(0.15, 1),
        blotches=(0.3 + showing) * (0.5 + pigmentation) * stream.uniform(0.3, 1.5),
        mottle=math.sqrt(drawn["texture"]) * stream.uniform(0.7, 1.3),
        grain=drawn["texture"] * stream.uniform(0.7, 1.3),
        fibre_sheen=drawn["fibre_sheen"] * (0.6 + 0.8 * pigmentation),
        macula_contrast=drawn["macula_contrast"],
        macula_radius=stream.uniform(0.8, 1.45),
        macula_redness=stream.uniform(),
        macula_surround=stream.uniform(0, 0.9),
        foveal_reflex=stream.often_zero(-1.5, 1.2),
        vessel_contrast=drawn["vessel_contrast"],
        artery_contrast=stream.uniform(0.6, 0.92),
        vessel_red=stream.uniform(0.24, 0.58) + 0.1 * pigmentation,
        vessel_blue=stream.uniform(0.4, 0.8),
        artery_red=stream.uniform(0.56, 0.76),
        central_reflex=drawn["central_reflex"],
        reflex_width=stream.uniform(0.18, 0.42),
        roundness=stream.uniform(0.7, 1.0),
        scatter=stream.uniform(0.004, 0.026),
        disc=draw_disc_look(drawn, stream.branch("disc")),
        key=stream.key(),
    )
