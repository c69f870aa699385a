"""Which diseases and artefacts a photograph has, and what each of them does."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..kernels.streams import Stream
from ..scene.camera import Framing
from ..scene.eye import Disc
from ..scene.graph import VesselGraph
from ..scene.marks import Layer
from .degeneration import macular_degeneration, peripapillary_atrophy
from .reflections import dust, young_sheen
from .retinopathy import retinopathy

# Draws from this list give each disease its share of the sick eyes.
DISEASE_MIX = (
    ("retinopathy",) * 4 + ("macular_degeneration",) * 2 + ("glaucoma",) * 2 + ("myopia", "cataract")
)
SECOND_DISEASE_CHANCE = 0.3
ARTEFACTS = ("dust", "flare", "shadow", "defocus")


class BySeverity(NamedTuple):
    mildest: float
    growth: float  # from there to the most severe

    def at(self, severity: float) -> float:
        return self.mildest + self.growth * severity


# What the conditions do to the settings, in the settings' units. These are estimates, not measurements.
BEADING = BySeverity(0.2, 0.35)  # as a share of a vein's calibre
ADDED_TORTUOSITY = BySeverity(0.6, 1.2)
YOUNG_ADDED_REFLEX, YOUNG_ADDED_SHEEN = 0.4, 0.6
GLAUCOMATOUS_CUP = BySeverity(0.66, 0.9 - 0.66)
GLAUCOMATOUS_SHEEN_LEFT = 0.7  # at the mildest; none at the most severe
GLAUCOMATOUS_ATROPHY_CHANCE, GLAUCOMATOUS_ATROPHY = 0.6, 0.5  # its severity, against that of the glaucoma
MYOPIC_ADDED_CHOROID = BySeverity(0.2, 0.3)
CATARACT_HAZE, MAX_HAZE = BySeverity(0.12, 0.33), 0.85
CATARACT_ADDED_BLUR_UM = BySeverity(4, 14)
CATARACT_BLUE_LEFT = BySeverity(0.85, -0.3)


def draw_conditions(disease: str, drawn: Mapping[str, float], stream: Stream) -> tuple[str, ...]:
    """Every chance is drawn whether it counts or not, so that one share does not move the others."""
    first, second = (DISEASE_MIX[stream.below(len(DISEASE_MIX))] for _ in range(2))
    diseases = [first, second] if stream.chance(SECOND_DISEASE_CHANCE) else [first]
    present = (diseases if disease == "any" else [disease]) * stream.chance(drawn["disease_share"])
    shares = {
        "tortuous_vessels": drawn["tortuous_share"],
        "beaded_veins": drawn["beading_share"],
        "young_sheen": drawn["young_share"],
        **dict.fromkeys(ARTEFACTS, drawn["artefact_share"]),
    }
    present += [name for name, share in shares.items() if stream.chance(share)]
    return tuple(dict.fromkeys(present))


def under_conditions(drawn: Mapping[str, float], conditions: tuple[str, ...]) -> dict[str, float]:
    """The settings describe a healthy eye; these conditions act on top of them."""
    values, severity = dict(drawn), drawn["severity"]
    values["beading"] = BEADING.at(severity) * ("beaded_veins" in conditions)
    if "tortuous_vessels" in conditions:
        values["tortuosity"] += ADDED_TORTUOSITY.at(severity)
    if "young_sheen" in conditions:
        values["central_reflex"] += YOUNG_ADDED_REFLEX
        values["fibre_sheen"] += YOUNG_ADDED_SHEEN
    if "glaucoma" in conditions:
        values["cup_disc_ratio"] = max(values["cup_disc_ratio"], GLAUCOMATOUS_CUP.at(severity))
        values["fibre_sheen"] *= GLAUCOMATOUS_SHEEN_LEFT * (1 - severity)
    if "myopia" in conditions:
        values["choroid_contrast"] += MYOPIC_ADDED_CHOROID.at(severity)
    if "cataract" in conditions:  # a cloudy, yellowed lens
        haze = values["haze"] + CATARACT_HAZE.mildest + CATARACT_HAZE.growth * severity
        values["haze"] = min(haze, MAX_HAZE)
        values["blur_um"] += CATARACT_ADDED_BLUR_UM.at(severity)
        values["blue_gain"] *= CATARACT_BLUE_LEFT.at(severity)
    return values


def draw_marks(
    conditions: tuple[str, ...],
    severity: float,
    graph: VesselGraph,
    disc: Disc,
    framing: Framing,
    stream: Stream,
) -> tuple[Layer, ...]:
    """From the deepest to the nearest: a later layer's label covers an earlier one's."""
    makers: dict[str, Callable[[Stream], list[Layer]]] = {
        "glaucoma": lambda own: (
            peripapillary_atrophy(GLAUCOMATOUS_ATROPHY * severity, disc, own)
            * own.chance(GLAUCOMATOUS_ATROPHY_CHANCE)
        ),
        "myopia": lambda own: peripapillary_atrophy(severity, disc, own),
        "macular_degeneration": lambda own: macular_degeneration(severity, own),
        "retinopathy": lambda own: retinopathy(severity, graph, disc, own),
        "young_sheen": lambda own: young_sheen(graph, own),
        "dust": lambda own: dust(framing, own),
    }
    return tuple(
        layer for name, make in makers.items() if name in conditions for layer in make(stream.branch(name))
    )
