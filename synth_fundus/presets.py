"""Named starting points. They are Python, as `datasets` would take a JSON file here for a data set."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    anatomy: str
    settings: Mapping[str, Any]  # what it changes from Config's defaults
    unused: tuple[str, ...] = ()  # settings that its anatomy has no place for


PRESETS = {
    "realistic": Preset("realistic", {}),
    "paper": Preset(
        "paper",
        {
            "centre": "macula",
            "field_deg": 60,  # puts the paper's disc 4.7 mm from its fovea
            "aperture_fill": 0.94,
            "fringe_um": (0, 348),  # up to 4% of the field's radius
            **dict.fromkeys(("exposure", "green_gain", "blue_gain"), 1),
            **dict.fromkeys(("vignetting", "haze", "blur_um", "noise_levels"), 0),
            **dict.fromkeys(("sharpening", "tone_contrast", "jpeg_share"), 0),
        },
        unused=(
            *("disc_diameter_mm", "cup_disc_ratio", "artery_diameter_um", "vein_diameter_um"),
            *("vessel_density", "tortuosity", "pigmentation", "choroid_contrast", "fibre_sheen"),
            *("macula_contrast", "vessel_contrast", "central_reflex"),
        ),
    ),
}
