"""Unlimited synthetic retinal photographs with exact labels, from a seed.

Attributes:
    CLASSES: The classes of each mask of a sample, by the mask's name. Each entry maps class names to RGB
        colours, in the order of the class indices.
    GENERATOR_VERSION: An integer that rises whenever the same seed and settings give other pixels.
    __version__: The version of the installed package, as a string.
"""

from importlib import import_module
from types import ModuleType

from .builders import datasets_hook
from .generator import draw_camera, draw_eye, generate, photograph
from .labels.correspondence import correspondence
from .labels.table import CLASSES
from .sample import Sample
from .scene.camera import Camera
from .scene.eye import Eye
from .scene.spots import Spot as Lesion
from .settings.checks import SettingError
from .settings.config import Config
from .settings.config_file import read_settings
from .version import GENERATOR_VERSION, __version__

datasets_hook.install()

__all__ = [
    "CLASSES",
    "GENERATOR_VERSION",
    "Camera",
    "Config",
    "Eye",
    "Lesion",
    "Sample",
    "SettingError",
    "__version__",
    "correspondence",
    "draw_camera",
    "draw_eye",
    "generate",
    "photograph",
    "read_settings",
]


def __getattr__(name: str) -> ModuleType:
    """`synth_fundus.torch` imports torch, so it loads on first use."""
    if name != "torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(".torch", __name__)
