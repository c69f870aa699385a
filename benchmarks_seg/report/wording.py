"""What the reports call each task's figures and colours."""

from dataclasses import dataclass, field
from typing import Any

# Orange and blue stay apart for colour-blind readers.
OUTCOME_COLOURS = {
    "background": (0, 0, 0),
    "marked wrongly": (255, 140, 0),
    "missed": (40, 150, 255),
    "found": (255, 255, 255),
}
LABEL_COLOUR, ANSWER_COLOUR = (255, 255, 255), (40, 150, 255)
Colour = tuple[int, int, int]
_OUTLINES = {"label": LABEL_COLOUR, "prediction": ANSWER_COLOUR}


@dataclass(frozen=True)
class Wording:
    title: str
    protocol: str  # a template for the run's settings
    legend: dict[str, Colour]  # of the pictures
    columns: dict[str, str] = field(default_factory=dict)  # by score; vessels have tables of their own


WORDINGS = {
    "vessels": Wording(
        "Vessel segmentation benchmark",
        "Pixels are pooled over images at the labels' resolution, with threshold {threshold}. "
        "A set that ships no field-of-view mask gets a derived one. "
        "AP is average precision; Thin is the recall of thin vessels' centrelines.",
        OUTCOME_COLOURS,
    ),
    "artery-vein": Wording(
        "Artery and vein benchmark",
        "Every pixel that is labelled artery or vein is classified, whether or not a vessel would be found "
        "there. Pixels are pooled over images; crossings and uncertain pixels are left out.",
        {
            "vein called artery": OUTCOME_COLOURS["marked wrongly"],
            "artery called vein": OUTCOME_COLOURS["missed"],
            "right": OUTCOME_COLOURS["found"],
        },
        {"balanced_accuracy": "Balanced accuracy", "artery_recall": "Arteries", "vein_recall": "Veins"},
    ),
    "disc-cup": Wording(
        "Optic disc and cup benchmark",
        "The whole photograph goes in. Figures are means over images at the labels' resolution, with "
        "threshold {threshold}. The ratio is the cup's height over the disc's, and its error is absolute.",
        _OUTLINES,
        {"disc_dice": "Disc Dice", "cup_dice": "Cup Dice", "ratio_error": "Ratio error"},
    ),
    "landmarks": Wording(
        "Disc and fovea localisation benchmark",
        "The whole photograph goes in. A centre is found if it lies within one disc radius of its label. "
        "Errors are means over images, in the photograph's own pixels.",
        _OUTLINES,
        {
            "disc_within_radius": "Disc found",
            "disc_error_px": "Disc error, px",
            "fovea_within_radius": "Fovea found",
            "fovea_error_px": "Fovea error, px",
        },
    ),
}


def wording_of(results: dict[str, Any]) -> Wording:
    return WORDINGS[results["settings"]["recipe"].get("task", "vessels")]
