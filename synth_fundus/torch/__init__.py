"""Data sets and a loader for PyTorch. They need the `torch` extra. See docs/pytorch.md."""

from . import lightning_hook
from .images import SynthFundus
from .mixing import mixed_loader
from .patches import SynthPatches

__all__ = ["SynthFundus", "SynthPatches", "mixed_loader"]

lightning_hook.install()
