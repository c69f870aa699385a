"""The settings of preset `paper`: a flawless camera, and none of those that describe an eye."""

from ..settings.presets import Preset

PRESET = Preset(
    {
        "centre": "macula",
        "field_deg": 60,  # puts the paper's disc 4.7 mm from its fovea
        "aperture_fill": 0.94,
        "fringe_um": 80,  # κ r³/h² at the rim for κ = 0.04; each camera takes from -1 to 1 times this
        **dict.fromkeys(("exposure", "green_gain", "blue_gain"), 1),
        **dict.fromkeys(("vignetting", "haze", "blur_um", "noise_levels"), 0),
        **dict.fromkeys(("sharpening", "tone_contrast", "jpeg_share"), 0),
    },
    unused=(
        *("disc_diameter_mm", "cup_disc_ratio", "artery_diameter_um", "vein_diameter_um"),
        *("vessel_density", "tortuosity", "pigmentation", "choroid_contrast", "fibre_sheen"),
        *("texture", "macula_contrast", "vessel_contrast", "central_reflex"),
        *("disease", "disease_share", "severity", "tortuous_share", "beading_share"),
        "retinopathy_grade",
        *("young_share", "artefact_share"),
    ),
)
