"""The setting `disc_model`: the parameters of the paper's optic disc, as plain numbers."""

from typing import Any

import numpy as np

from .checks import is_number_within, refusal

_PLATEAU = {"z": (0, 400), "a": (0.002, 1), "sigma": (2, 30)}
_CONE = {"k": (0, 255), "sigma_k": (1, 20)}
# In the setting's order. Lengths are in 300ths of the image's width.
DISC_MODEL_LIMITS = {
    f"{channel} {name}": limits
    for channel, parameters in (("red", _PLATEAU), ("green", _PLATEAU | _CONE), ("blue", _PLATEAU | _CONE))
    for name, limits in parameters.items()
}


def check_disc_model(name: str, value: Any) -> tuple[float, ...] | None:
    """Takes the numbers, or a fit or a model, which has them as `parameters`."""
    if value is None:
        return None
    value = getattr(value, "parameters", value)
    value = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(value, tuple | list) or len(value) != len(DISC_MODEL_LIMITS):
        raise refusal(name, f"a fit from fit_disc, or its {len(DISC_MODEL_LIMITS)} parameters", value)
    for number, (parameter, (low, high)) in zip(value, DISC_MODEL_LIMITS.items(), strict=True):
        if not is_number_within(number, low, high):
            raise refusal(f"{parameter} of {name}", f"a number from {low} to {high}", number)
    return tuple(map(float, value))
