"""Which diseases and artefacts a photograph has, and what each of them does."""

from collections.abc import Callable, Mapping

from ...kernels.streams import Stream
from ...scene import Disc, Framing, VesselGraph
from ...scene.marks import Layer
from .degeneration import macular_degeneration, peripapillary_atrophy
from .reflections import dust, young_sheen
from .retinopathy import retinopathy

# Draws from this list give each disease its share of the sick eyes.
DISEASE_MIX = (
    ("retinopathy",) * 4 + ("macular_degeneration",) * 2 + ("glaucoma",) * 2 + ("myopia", "cataract")
)
SECOND_DISEASE_CHANCE = 0.3
ARTEFACTS = ("dust", "flare", "shadow", "defocus")
GLAUCOMATOUS_CUP = (0.66, 0.9)  # cup over disc, from the least severity to the most
MAX_HAZE = 0.85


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
    values["beading"] = (0.2 + 0.35 * severity) * ("beaded_veins" in conditions)
    if "tortuous_vessels" in conditions:
        values["tortuosity"] += 0.6 + 1.2 * severity
    if "young_sheen" in conditions:
        values["central_reflex"] += 0.4
        values["fibre_sheen"] += 0.6
    if "glaucoma" in conditions:
        least, most = GLAUCOMATOUS_CUP
        values["cup_disc_ratio"] = max(values["cup_disc_ratio"], least + (most - least) * severity)
        values["fibre_sheen"] *= 0.7 * (1 - severity)
    if "myopia" in conditions:
        values["choroid_contrast"] += 0.2 + 0.3 * severity
    if "cataract" in conditions:  # a cloudy, yellowed lens
        values["haze"] = min(values["haze"] + 0.12 + 0.33 * severity, MAX_HAZE)
        values["blur_um"] += 4 + 14 * severity
        values["blue_gain"] *= 0.85 - 0.3 * severity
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
        "glaucoma": lambda own: peripapillary_atrophy(0.5 * severity, disc, own) * own.chance(0.6),
        "myopia": lambda own: peripapillary_atrophy(severity, disc, own),
        "macular_degeneration": lambda own: macular_degeneration(severity, own),
        "retinopathy": lambda own: retinopathy(severity, graph, disc, own),
        "young_sheen": lambda own: young_sheen(graph, own),
        "dust": lambda own: dust(framing, own),
    }
    return tuple(
        layer for name, make in makers.items() if name in conditions for layer in make(stream.branch(name))
    )
