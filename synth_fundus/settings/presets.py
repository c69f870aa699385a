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
            "exposure": (0.82, 1.22),
            "green_gain": (0.95, 1.18),
            "blue_gain": (0.8, 1.3),
            "noise_levels": (1.4, 2.2),
            "blur_um": (13, 21),
            "vessel_contrast": (0.95, 1.45),
            "texture": (1.4, 3.2),
            "tracer_width": 1.1,
            "tracer_detail": 1.4,
            "artery_diameter_um": (160, 205),
            "vein_diameter_um": (225, 290),
            "tortuosity": (0.5, 1.6),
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
            "green_gain": (0.55, 0.7),
            "exposure": (1.05, 1.45),
            "blue_gain": (0.05, 0.3),
            "haze": (0.02, 0.1),
            "noise_levels": (1.2, 2.0),
            "texture": (3.5, 6.5),
            "fibre_sheen": (1.2, 2.4),
            "choroid_contrast": (0.5, 1.1),
            "vignetting": (0.8, 1.3),
            "central_reflex": (0.9, 1.7),
            "blur_um": (6, 12),
            "vessel_contrast": (1.35, 1.95),
            "tracer_width": 0.88,
            "tracer_detail": 0.7,
            "vessel_density": (0.8, 1.2),
            "tortuosity": (0.8, 2),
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
            "green_gain": (0.53, 0.69),
            "blue_gain": (0.75, 1.15),
            "vignetting": (0.15, 0.7),
            "blur_um": (8, 14),
            "central_reflex": (0.9, 1.7),
            "fringe_um": (0, 8),
            "vessel_contrast": (1.75, 2.5),
            "tracer_width": 0.85,
            "tracer_detail": 0.9,
            "tortuosity": (0.3, 1.1),
            "texture": (1.2, 3),
            "jpeg_share": 1,
            "disease_share": 0.67,
            "artefact_share": 0.05,
        },
    ),
}
