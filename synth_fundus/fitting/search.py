"""Finds settings by synthesis: make photographs, measure them as the user's were, and move towards those."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ..generator import generate
from ..settings.checks import SettingError
from ..settings.config import SETTINGS, Config
from ..workers.threads import ordered_map
from .measures import measure
from .reading import Measured

ROUNDS, SAMPLES = 6, 10
FULL_STEPS = 3  # each round has other eyes, and the shorter steps after these average them
# How far a setting moves for a unit of its measure: in its logarithm, or for vignetting in itself.
GAINS = {
    "aperture_fill": 1.0,
    "exposure": 1.0,
    "green_gain": 1.0,
    "blue_gain": 1.0,
    "vignetting": 2.5,
    "vessel_contrast": 1.0,
    "blur_um": 3.0,
    "noise_levels": 1.1,
    "texture": 1.8,
}
# Cropping and resizing change these, so they are taken from the photographs of the commonest size.
TIED_TO_SIZE = ("aperture_fill", "noise_levels")
DISC_CENTRED_WITHIN = 0.3  # aperture radii
USUAL_FIELD_DEG = 45  # a photograph does not tell it reliably, and the camera's manual does
SHARPEST_UM = 6.0  # the measure of blur cannot tell anything finer apart
LONGEST_MOVE = 0.7
# These measures differ more from eye to eye than their settings do, so only their median is used.
FIXED_SPREADS = {"texture": 0.25, "blur_um": 0.25, "vessel_contrast": 0.2}
# Pigment would widen the fitted colours, and the measured noise has been through any JPEG already.
HELD = {"pigmentation": (0.3, 0.7), "jpeg_share": 0.0}
PLAIN_EYES = {"disease_share": 0, "artefact_share": 0}


def fit_settings(measured: Sequence[Measured], known: Mapping[str, Any], workers: int) -> dict[str, Any]:
    """Settings for photographs like these. Those in `known` are taken as they are."""
    sizes = Counter(each.size for each in measured)
    size = max(sizes, key=lambda size: (sizes[size], size[0] * size[1], size))
    wanted = {
        name: np.percentile(
            [each.measures[name] for each in measured if each.size == size or name not in TIED_TO_SIZE],
            (10, 50, 90),
        )
        for name in GAINS
    }
    centred = np.mean([each.measures["disc_from_centre"] < DISC_CENTRED_WITHIN for each in measured])
    centre = "disc" if centred > 0.75 else "macula" if centred < 0.25 else "either"
    known = {"field_deg": USUAL_FIELD_DEG, "centre": centre, **known}
    values = {name: float(np.mean(getattr(Config(), name))) for name in GAINS if name not in known}
    for number in tqdm(range(ROUNDS), unit="round", delay=0.3):
        made = _measure_samples({**HELD, **values, **known, **PLAIN_EYES, "size": size}, number, workers)
        step = 1 / max(1, number + 2 - FULL_STEPS)
        values = {
            name: _moved(name, value, step * GAINS[name] * (wanted[name][1] - made[name]))
            for name, value in values.items()
        }

    def spread(name: str) -> tuple[float, ...]:
        low, middle, high = GAINS[name] * wanted[name]
        moves = (
            (-FIXED_SPREADS[name], FIXED_SPREADS[name])
            if name in FIXED_SPREADS
            else (low - middle, high - middle)
        )
        return tuple(float(f"{_moved(name, values[name], move):.3g}") for move in moves)

    return {"size": size, **{name: spread(name) for name in values}, **HELD, **known}


def _measure_samples(settings: dict[str, Any], seed: int, workers: int) -> dict[str, float]:
    made = ordered_map(
        lambda index: measure(generate(seed, index, **settings).image), range(SAMPLES), workers
    )
    if not (usable := [measures for measures in made if measures]):
        raise SettingError("these photographs are too dark to imitate: use better lit ones")
    return {name: float(np.median([measures[name] for measures in usable])) for name in GAINS}


def _moved(name: str, value: float, move: float) -> float:
    move = float(np.clip(move, -LONGEST_MOVE, LONGEST_MOVE))
    moved = value + move if name == "vignetting" else value * np.exp(move)
    least, most = SETTINGS[name].metadata["limits"]
    return float(np.clip(moved, SHARPEST_UM if name == "blur_um" else least, most))
