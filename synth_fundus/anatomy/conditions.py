"""Which diseases an eye has, and what each of them does."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..kernels.numerics import UM_PER_MM
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, joined
from ..scene.tissue import Cataract, Disc
from .degeneration import macular_degeneration, peripapillary_atrophy
from .retinopathy import GRADE_ONSETS, SEVERE, retinopathy

# Draws from this list give each disease its share of the sick eyes.
DISEASE_MIX = (
    ("retinopathy",) * 4 + ("macular_degeneration",) * 2 + ("glaucoma",) * 2 + ("myopia", "cataract")
)
SECOND_DISEASE_CHANCE = 0.3
OLD_AGE = {"cataract", "macular_degeneration"}  # no such eye has a young sheen
SEVERE_BEADING_CHANCE = 0.5  # that severe retinopathy beads the veins; an estimate


class Severity(NamedTuple):
    """A grade sets that of retinopathy alone, so that the rest of the eye is the same at every grade."""

    retinopathy: float  # and of beaded veins
    others: float


class BySeverity(NamedTuple):
    mildest: float
    growth: float  # from there to the most severe

    def at(self, severity: float) -> float:
        return self.mildest + self.growth * severity


# What the conditions do to the settings, in the settings' units. These are estimates, not measurements.
BEADING = BySeverity(0.2, 0.35)  # as a share of a vein's calibre
ADDED_TORTUOSITY = BySeverity(0.6, 1.2)
YOUNG_ADDED_REFLEX, YOUNG_ADDED_SHEEN = 0.4, 0.6
# The share of its rim that a disc loses, down to the thinnest. With these, the ratio tells glaucoma about as
# well as in Drishti-GS's tuning images, where the area under its ROC curve is 0.91.
GLAUCOMATOUS_RIM_LOSS, WIDEST_CUP = BySeverity(0.15, 0.7), 0.93
GLAUCOMATOUS_SHEEN_LEFT = 0.7  # at the mildest; none at the most severe
GLAUCOMATOUS_ATROPHY_CHANCE, GLAUCOMATOUS_ATROPHY = 0.6, 0.5  # its severity, against that of the glaucoma
MYOPIC_ADDED_CHOROID = BySeverity(0.2, 0.3)
CATARACT_HAZE = BySeverity(0.12, 0.33)
CATARACT_ADDED_BLUR_UM = BySeverity(4, 14)
CATARACT_BLUE_LEFT = BySeverity(0.85, -0.3)


def draw_conditions(
    disease: str, grade: int | None, drawn: Mapping[str, float], stream: Stream
) -> tuple[str, ...]:
    """Every chance is drawn whether it counts or not, so that one share does not move the others."""
    first, second = (DISEASE_MIX[stream.below(len(DISEASE_MIX))] for _ in range(2))
    diseases = [first, second] if stream.chance(SECOND_DISEASE_CHANCE) else [first]
    present = (diseases if disease == "any" else [disease]) * stream.chance(drawn["disease_share"])
    shares = {
        "tortuous_vessels": drawn["tortuous_share"],
        "beaded_veins": drawn["beading_share"],
        "young_sheen": drawn["young_share"],
    }
    present += [name for name, share in shares.items() if stream.chance(share)]
    if OLD_AGE.intersection(present):
        present = [name for name in present if name != "young_sheen"]
    if grade is not None:  # beaded veins would make a milder retinopathy severe
        present = ["retinopathy"] * (grade > 0) + [
            name for name in present if name not in ("retinopathy", "beaded_veins")
        ]
    is_severe = "retinopathy" in present and drawn["severity"] >= GRADE_ONSETS[SEVERE]
    if is_severe and stream.chance(SEVERE_BEADING_CHANCE):
        present.append("beaded_veins")
    return tuple(dict.fromkeys(present))


def under_conditions(
    drawn: Mapping[str, float], conditions: tuple[str, ...], severities: Severity
) -> dict[str, float]:
    """The settings describe a healthy eye; these conditions act on top of them."""
    values, severity = dict(drawn), severities.others
    if not set(conditions) - {"young_sheen"}:
        values["severity"] = 0.0
    values["beading"] = BEADING.at(severities.retinopathy) * ("beaded_veins" in conditions)
    if "tortuous_vessels" in conditions:
        values["tortuosity"] += ADDED_TORTUOSITY.at(severity)
    if "young_sheen" in conditions:
        values["central_reflex"] += YOUNG_ADDED_REFLEX
        values["fibre_sheen"] += YOUNG_ADDED_SHEEN
    if "glaucoma" in conditions:
        values["cup_disc_ratio"] += (WIDEST_CUP - values["cup_disc_ratio"]) * GLAUCOMATOUS_RIM_LOSS.at(
            severity
        )
        values["fibre_sheen"] *= GLAUCOMATOUS_SHEEN_LEFT * (1 - severity)
    if "myopia" in conditions:
        values["choroid_contrast"] += MYOPIC_ADDED_CHOROID.at(severity)
    return values


def cataract_of(conditions: tuple[str, ...], severity: float) -> Cataract:
    if "cataract" not in conditions:
        return Cataract()
    blur = CATARACT_ADDED_BLUR_UM.at(severity) / UM_PER_MM
    return Cataract(CATARACT_HAZE.at(severity), blur, CATARACT_BLUE_LEFT.at(severity))


def draw_lesions(
    conditions: tuple[str, ...], severity: Severity, course: VesselGraph, disc: Disc, stream: Stream
) -> Spots:
    """A higher severity keeps the lesions of a lower one. Only atrophy round the disc grows instead."""
    makers: dict[str, Callable[[Stream], list[Spots]]] = {
        "glaucoma": lambda own: (
            [peripapillary_atrophy(GLAUCOMATOUS_ATROPHY * severity.others, disc, own)]
            * own.chance(GLAUCOMATOUS_ATROPHY_CHANCE)
        ),
        "myopia": lambda own: [peripapillary_atrophy(severity.others, disc, own)],
        "macular_degeneration": lambda own: macular_degeneration(severity.others, own),
        "retinopathy": lambda own: retinopathy(severity.retinopathy, course, disc, own),
    }
    return joined(
        [part for name, make in makers.items() if name in conditions for part in make(stream.branch(name))]
    )
