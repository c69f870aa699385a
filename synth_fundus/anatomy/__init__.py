"""Config and random streams in, Scene out. Every choice is made here, and no pixel."""

from collections.abc import Callable, Mapping

from ..kernels.streams import Stream
from ..paper import anatomy as paper
from ..scene import Scene
from ..settings.config import Config, ranged_settings
from ..settings.presets import PRESETS
from . import realistic

DISC_CENTRED_SHARE = 0.25
ANATOMIES: dict[str, Callable[[Config, Mapping[str, float], str, str, Stream], Scene]] = {
    "realistic": realistic.draw,
    "paper": paper.draw,
}


def draw_scene(preset: str, config: Config, stream: Stream) -> Scene:
    """Each setting and each stage has its own stream, so changing one leaves the others as they were."""
    drawn = {name: stream.branch(name).uniform(*getattr(config, name)) for name in ranged_settings(preset)}
    eye, centre = config.eye, config.centre
    if eye == "either":
        eye = "left" if stream.branch("eye").chance(0.5) else "right"
    if centre == "either":
        centre = "disc" if stream.branch("centre").chance(DISC_CENTRED_SHARE) else "macula"
    return ANATOMIES[PRESETS[preset].anatomy](config, drawn, eye, centre, stream)
