"""Where a sample came from, and what was drawn for it."""

from typing import Any

from ..render.photograph import Photograph
from .geometry import um_per_pixel


def metadata(photograph: Photograph) -> dict[str, Any]:
    choices = photograph.scene.choices
    return {
        **choices.identity,
        "eye": choices.eye,
        "centre": choices.centre,
        "conditions": list(photograph.scene.conditions),
        "parameters": dict(choices.drawn),
        "um_per_pixel": um_per_pixel(photograph),
    }
