"""Unlimited synthetic retinal photographs with exact labels, from a seed."""

from . import datasets_hook
from .config import Config, SettingError
from .generator import generate
from .sample import Sample
from .version import GENERATOR_VERSION, __version__

datasets_hook.install()

__all__ = ["GENERATOR_VERSION", "Config", "Sample", "SettingError", "__version__", "generate"]
