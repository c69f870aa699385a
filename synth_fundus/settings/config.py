"""Every setting, defined once for all interfaces."""

from dataclasses import dataclass, field, fields
from typing import Any

from .checks import SettingError, as_pair, check_choice, check_integer, check_names, is_number_within, refusal
from .disc_model import check_disc_model
from .presets import PRESETS

Range = tuple[float, float]

SPLITS = ("train", "validation", "test")
MIN_SIDE, MAX_SIDE = 64, 4096


def _ranged(default: Range, limits: Range, meaning: str) -> Any:
    return field(default=(float(default[0]), float(default[1])), metadata={"limits": limits, "help": meaning})


def _choice(*choices: str, meaning: str) -> Any:
    return field(default=choices[0], metadata={"choices": choices, "help": meaning})


@dataclass(frozen=True)
class Config:
    """The settings from which eyes and cameras are drawn. Each is also a keyword of `generate`.

    For most numeric settings, one number fixes the value, and a pair (low, high) is a range from which each
    sample draws uniformly. The limits and defaults are in docs/settings.md.
    """

    size: tuple[int, int] = field(
        default=(584, 565), metadata={"help": f"Height and width in pixels, {MIN_SIDE} to {MAX_SIDE} each"}
    )
    label_style: str = _choice(
        "exact", "traced", meaning="Whether labels follow the true outline or imitate a person's tracing"
    )
    eye: str = _choice("either", "left", "right", meaning="Which eye")
    centre: str = _choice(
        "either",
        "macula",
        "disc",
        meaning="Where the camera points; either chooses at random, more often the macula",
    )

    disc_diameter_mm: Range = _ranged((1.45, 2.05), (1, 3), "Width of the optic disc")
    cup_disc_ratio: Range = _ranged(
        (0.15, 0.76), (0.05, 0.9), "Cup diameter over disc diameter, without glaucoma"
    )
    artery_diameter_um: Range = _ranged((145, 200), (60, 300), "Calibre of the central artery")
    vein_diameter_um: Range = _ranged((200, 275), (80, 400), "Calibre of the central vein")
    vessel_density: Range = _ranged((0.95, 1.5), (0.3, 2), "Length of vessel per area, relative")
    tortuosity: Range = _ranged((0.4, 1.6), (0, 3), "How much vessels wind, relative")

    pigmentation: Range = _ranged((0, 1), (0, 1), "0 is a blond fundus, 1 a dark one")
    choroid_contrast: Range = _ranged(
        (0.1, 1.1), (0, 1.5), "How much the choroid shows through; 1 is a tessellated fundus"
    )
    fibre_sheen: Range = _ranged((0.1, 1.7), (0, 3), "Sheen of the nerve fibres, relative")
    texture: Range = _ranged((0.5, 2.8), (0, 8), "Mottling and grain of the pigment, relative")
    macula_contrast: Range = _ranged((0.3, 1.6), (0, 3), "Darkness of the macula, relative")
    vessel_contrast: Range = _ranged((0.7, 2), (0.2, 3), "Darkness of the vessels, relative")
    central_reflex: Range = _ranged((0.1, 1.5), (0, 2), "Bright streak along wide vessels, relative")

    disease: str = _choice(
        *("any", "retinopathy", "macular_degeneration", "glaucoma", "myopia", "cataract"),
        meaning="What a sick eye has",
    )
    retinopathy_grade: tuple[int, int] | None = field(
        default=None,
        metadata={
            "help": "Every eye's grade of retinopathy, 0 to 4; if unset, disease and severity decide",
            "whole": (0, 4),
        },
    )
    disease_share: Range = _ranged((0.5, 0.5), (0, 1), "Chance that an eye is sick")
    severity: Range = _ranged(
        (0.1, 1), (0, 1), "How advanced a disease is; also how tortuous or beaded abnormal vessels are"
    )
    tortuous_share: Range = _ranged((0.12, 0.12), (0, 1), "Chance of abnormally tortuous vessels")
    beading_share: Range = _ranged((0.05, 0.05), (0, 1), "Chance of beaded veins")
    young_share: Range = _ranged((0.25, 0.25), (0, 1), "Chance of a young retina's wet sheen")
    artefact_share: Range = _ranged(
        (0.1, 0.1), (0, 1), "Chance of each artefact: dust, flare, a shadow, defocus, murk and a caption"
    )

    shot: int = field(
        default=0, metadata={"help": "Which photograph of the eye; each has its own gaze, light and noise"}
    )
    overlap: Range = _ranged(
        (0.8, 0.95), (0.25, 1), "Share of its field that a further shot has in common with shot 0"
    )

    field_deg: Range = _ranged((26, 60), (20, 60), "Angle of view across the aperture")
    aperture_fill: Range = _ranged(
        (0.92, 1.03),
        (0.5, 2),
        "Diameter of the round field over √(height × width); the frame crops a larger field",
    )
    exposure: Range = _ranged((0.45, 1.18), (0.1, 2), "Brightness, relative")
    green_gain: Range = _ranged((0.55, 1.2), (0.3, 2), "White balance: green against red")
    blue_gain: Range = _ranged((0.05, 1.5), (0, 4), "White balance: blue against green")
    vignetting: Range = _ranged((0.1, 1.15), (0, 3), "Loss of light towards the rim, in log intensity")
    haze: Range = _ranged((0.02, 0.25), (0, 0.8), "Share of the green light that is scattered into a veil")
    blur_um: Range = _ranged((4, 23), (0, 100), "Optical blur on the retina (Gaussian σ)")
    fringe_um: Range = _ranged((0, 22), (0, 400), "Displacement of red and blue against green")
    noise_levels: Range = _ranged((0.5, 2.4), (0, 20), "Sensor noise in mid-tone green (σ, of 255)")
    sharpening: Range = _ranged((0, 0.7), (0, 3), "Strength of the camera's unsharp mask")
    tone_contrast: Range = _ranged((0, 0.5), (-0.5, 1), "S-bend of the tone curve; 0 is straight")
    jpeg_share: Range = _ranged((0.5, 0.5), (0, 1), "Chance that a photograph has been through JPEG")
    jpeg_quality: Range = _ranged((82, 98), (10, 100), "Quality of that JPEG")
    tracer_width: Range = _ranged((1, 1), (0.5, 2), "Width of traced vessel labels, relative")
    tracer_detail: Range = _ranged((1, 1), (0.1, 2), "How faint a vessel the traced labels follow, relative")

    disc_model: tuple[float, ...] | None = field(
        default=None,
        metadata={
            "help": "For the preset paper only: a disc from fit_disc, to use in place of the authors' disc"
        },
    )

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            value, rules = getattr(self, name), setting.metadata
            if value is setting.default:
                continue
            if "limits" in rules:
                value = _check_range(name, value, rules["limits"])
            elif "choices" in rules:
                value = check_choice(name, value, rules["choices"])
            elif name == "disc_model":
                value = check_disc_model(name, value)
            elif "whole" in rules:
                value = _check_whole_range(name, value, rules["whole"])
            elif name == "shot":
                value = check_integer(name, value)
            else:
                value = check_size(name, value)
            object.__setattr__(self, name, value)

    @classmethod
    def from_preset(cls, preset: str = "realistic", /, **settings: Any) -> "Config":
        """Get the settings of a preset, with any of them overridden.

        Args:
            preset: The name of the preset. See docs/settings.md#presets.
            **settings: The fields to override.

        Returns:
            A `Config`.

        Raises:
            SettingError: A setting is unknown, outside its limits, or not used by this preset.
        """
        check_choice("preset", preset, PRESETS)
        check_names(settings, SETTINGS)
        for name in PRESETS[preset].unused:
            if settings.get(name) is not None:
                user = next(other for other in PRESETS if name not in PRESETS[other].unused)
                raise SettingError(
                    f"{name} has no meaning in preset {preset!r}: leave it out, or choose preset {user!r}"
                )
        return cls(**{**PRESETS[preset].settings, **settings})


SETTINGS = {setting.name: setting for setting in fields(Config)}
RANGED_SETTINGS = tuple(name for name, setting in SETTINGS.items() if "limits" in setting.metadata)

# Config lists the eye's settings first. These others describe the camera.
CAMERA_SETTINGS = frozenset(RANGED_SETTINGS[RANGED_SETTINGS.index("artefact_share") :])


def ranged_settings(preset: str) -> tuple[str, ...]:
    """Those that the preset draws from."""
    return tuple(name for name in RANGED_SETTINGS if name not in PRESETS[preset].unused)


def check_size(name: str, value: object, low: int = MIN_SIDE) -> tuple[int, int]:
    height, width = as_pair(name, value, "one integer or (height, width)")
    return check_integer(name, height, low, MAX_SIDE), check_integer(name, width, low, MAX_SIDE)


def _check_whole_range(name: str, value: object, limits: tuple[int, int]) -> tuple[int, int] | None:
    if value is None:
        return None
    low, high = (
        check_integer(name, end, *limits) for end in as_pair(name, value, "an integer or a (low, high) pair")
    )
    _check_range(name, value, limits)
    return low, high


def _check_range(name: str, value: object, limits: Range) -> Range:
    low, high = as_pair(name, value, "a number or a (low, high) pair")
    for end in (low, high):
        if not is_number_within(end, *limits):
            raise refusal(name, f"a number or a (low, high) pair from {limits[0]} to {limits[1]}", value)
    if low > high:
        raise SettingError(f"{name} has a reversed range ({low}, {high}): put the lower end first")
    return float(low), float(high)
