"""Named starting points. They are Python, as `datasets` would take a JSON file here for a data set."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Preset(NamedTuple):
    settings: Mapping[str, Any]  # what it changes from Config's defaults
    unused: tuple[str, ...] = ("disc_model",)  # settings that its method has no place for


# `generator.py` adds the preset of each other method.
PRESETS = {
    "realistic": Preset({}),
    "drive": Preset(
        {
            "size": (584, 565),
            "field_deg": 45,
            "aperture_fill": 0.94,
            "exposure": (0.78, 1.18),
            "green_gain": (0.95, 1.18),
            "blue_gain": (0.8, 1.3),
            "noise_levels": (1.4, 2.2),
            "blur_um": (13, 21),
            "vessel_contrast": (0.8, 1.25),
            "artery_diameter_um": (160, 205),
            "vein_diameter_um": (225, 290),
            "tortuosity": (0.4, 1.4),
            "disease_share": 0.3,
            "young_share": 0.1,
            "artefact_share": 0.05,
        },
    ),
    # From the published size, angle and share of sick eyes alone.
    "stare": Preset({"size": (605, 700), "field_deg": 35, "aperture_fill": 1.0, "disease_share": 0.5}),
    "chase": Preset(
        {
            "size": (960, 999),
            "centre": "disc",
            "field_deg": 30,
            "aperture_fill": 0.94,
            "pigmentation": (0.5, 1),
            "green_gain": (0.58, 0.74),
            "exposure": (0.95, 1.3),
            "blue_gain": (0.05, 0.3),
            "haze": (0.02, 0.1),
            "noise_levels": (1.2, 2.0),
            "texture": (3, 5.5),
            "fibre_sheen": (1.2, 2.4),
            "choroid_contrast": (0.5, 1.1),
            "vignetting": (0.8, 1.3),
            "central_reflex": (0.9, 1.7),
            "blur_um": (6, 12),
            "vessel_contrast": (1.25, 1.8),
            "vessel_density": (0.8, 1.2),
            "tortuosity": (0.7, 1.8),
            "disease_share": 0,
            "beading_share": 0,
            "young_share": 0.9,
        },
    ),
    "hrf": Preset(
        {
            "size": (2336, 3504),
            "centre": "macula",
            "field_deg": 60,
            "aperture_fill": 1.14,
            "pigmentation": (0.1, 0.6),
            "exposure": (0.8, 1.15),
            "green_gain": (0.5, 0.66),
            "blue_gain": (0.75, 1.15),
            "vignetting": (0.15, 0.7),
            "blur_um": (8, 14),
            "central_reflex": (0.9, 1.7),
            "fringe_um": (0, 8),
            "vessel_contrast": (1.5, 2.1),
            "tortuosity": (0.3, 1.1),
            "texture": (0.5, 1.8),
            "jpeg_share": 1,
            "disease_share": 0.67,
            "artefact_share": 0.05,
        },
    ),
}
