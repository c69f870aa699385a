"""Finds settings by synthesis: make photographs, measure them as the user's were, and move towards those."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from ..settings.config import SETTINGS, Config
from .reading import Measured
from .tracing import compared_widths, measure_tracing
from .trials import Measures, measure_trial, medians

ROUNDS = 6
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
    "tracer_width": 1.0,
    "tracer_detail": 4.5,
}
SOFTNESS_GAIN = 1.8  # labels lead to the vessels' edges, which tell the blur better
# The angle of view grows as these shrink. Each counts by the inverse of its variance between eyes.
RULER_DEVIATIONS = {"disc_size": 0.11, "fovea_distance": 0.07}
LEAST_SEEN_SHARE = 1 / 3  # of the photographs; what is seen in fewer may be a lesion or a shadow
# Cropping and resizing change these, so they are taken from the photographs of the commonest size.
TIED_TO_SIZE = ("aperture_fill", "noise_levels")
DISC_CENTRED_WITHIN = 0.3  # aperture radii
SHARPEST_UM = 6.0  # the measure of blur cannot tell anything finer apart
LONGEST_MOVE = 0.7
# These measures differ more from eye to eye than their settings do, so only their median is used.
FIXED_SPREADS = {"texture": 0.25, "blur_um": 0.25, "vessel_contrast": 0.2}
# Pigment would widen the fitted colours, and the measured noise has been through any JPEG already.
HELD = {"pigmentation": (0.3, 0.7), "jpeg_share": 0.0}
PLAIN_EYES = {"disease_share": 0, "artefact_share": 0}
# Trials take the middle of these ranges, so that a few of them measure what is typical.
STEADIED = ("disc_diameter_mm", "sharpening", "vessel_density")
WITHOUT_SPREAD = ("field_deg", "tracer_width", "tracer_detail")  # they hold for a camera and a tracer


def fit_settings(measured: Sequence[Measured], known: Mapping[str, Any], workers: int) -> dict[str, Any]:
    """Settings for photographs like these. Those in `known` are taken as they are."""
    sizes = Counter(each.size for each in measured)
    size = max(sizes, key=lambda size: (sizes[size], size[0] * size[1], size))
    tracings = [each.tracing for each in measured if each.tracing]
    widths = compared_widths(tracings) if tracings else None
    real = [
        {
            name: value
            for name, value in each.measures.items()
            if each.size == size or name not in TIED_TO_SIZE
        }
        | (measure_tracing(each.tracing, widths) if each.tracing and widths else {})
        for each in measured
    ]
    wanted, weights = medians(real), _ruler_weights(real)
    known = {**(_centre(real) if weights else {}), **({"label_style": "traced"} if tracings else {}), **known}
    names = [*["field_deg"] * bool(weights), *(name for name in GAINS if name in wanted)]
    start = Config(**known)
    values = {name: float(np.mean(getattr(start, name))) for name in names if name not in known}
    steadied = {name: float(np.mean(getattr(start, name))) for name in (*STEADIED, "field_deg")}
    for number in tqdm(range(ROUNDS), unit="round", delay=0.3):
        trial = {**HELD, **known, **steadied, **values, **PLAIN_EYES, "size": size, "label_style": "traced"}
        moves = _moves(wanted, measure_trial(trial, widths, number, workers), weights)
        step = 1 / max(1, number + 2 - FULL_STEPS)
        values = {name: _moved(name, value, step * moves.get(name, 0)) for name, value in values.items()}
    return {"size": size, **{name: _spread(name, values[name], real) for name in values}, **HELD, **known}


def _ruler_weights(real: Sequence[Measures]) -> dict[str, float]:
    counts = {name: sum(name in each for each in real) for name in RULER_DEVIATIONS}
    return {
        name: count / RULER_DEVIATIONS[name] ** 2
        for name, count in counts.items()
        if count >= LEAST_SEEN_SHARE * len(real)
    }


def _centre(real: Sequence[Measures]) -> dict[str, str]:
    seen = [each["disc_from_centre"] for each in real if "disc_from_centre" in each]
    centred = np.mean(np.less(seen, DISC_CENTRED_WITHIN))
    return {"centre": "disc" if centred > 0.75 else "macula" if centred < 0.25 else "either"}


def _moves(wanted: Measures, made: Measures, weights: Mapping[str, float]) -> dict[str, float]:
    """By setting: how far it must move, as far as this trial tells."""
    gaps = {name: wanted[name] - made[name] for name in wanted.keys() & made.keys()}
    moves = {name: gain * gaps[name] for name, gain in GAINS.items() if name in gaps}
    if "edge_softness" in gaps:
        moves["blur_um"] = SOFTNESS_GAIN * gaps["edge_softness"]
    if rulers := [name for name in weights if name in gaps]:
        moves["field_deg"] = -np.average(
            [gaps[name] for name in rulers], weights=[weights[name] for name in rulers]
        )
    return moves


def _spread(name: str, value: float, real: Sequence[Measures]) -> float | tuple[float, ...]:
    """A range round the value, as wide as the photographs differ."""
    if name in WITHOUT_SPREAD:
        return float(f"{value:.3g}")
    low, middle, high = GAINS[name] * np.percentile(
        [each[name] for each in real if name in each], (10, 50, 90)
    )
    moves = (
        (-FIXED_SPREADS[name], FIXED_SPREADS[name])
        if name in FIXED_SPREADS
        else (low - middle, high - middle)
    )
    return tuple(float(f"{_moved(name, value, move):.3g}") for move in moves)


def _moved(name: str, value: float, move: float) -> float:
    move = float(np.clip(move, -LONGEST_MOVE, LONGEST_MOVE))
    moved = value + move if name == "vignetting" else value * np.exp(move)
    least, most = SETTINGS[name].metadata["limits"]
    return float(np.clip(moved, SHARPEST_UM if name == "blur_um" else least, most))
