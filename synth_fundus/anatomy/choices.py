"""Draws what the settings leave open."""

from ..kernels.streams import Stream
from ..scene import Choices
from ..settings.config import Config, ranged_settings

DISC_CENTRED_SHARE = 0.25


def draw_choices(preset: str, config: Config, stream: Stream) -> Choices:
    drawn = {name: stream.branch(name).uniform(*getattr(config, name)) for name in ranged_settings(preset)}
    eye, centre = config.eye, config.centre
    if eye == "either":
        eye = "left" if stream.branch("eye").chance(0.5) else "right"
    if centre == "either":
        centre = "disc" if stream.branch("centre").chance(DISC_CENTRED_SHARE) else "macula"
    return Choices(eye, centre, drawn)
