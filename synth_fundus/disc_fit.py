"""Fits the optic disc of the preset `paper` to a photograph. See docs/paper.md#a-disc-of-your-own."""

from .paper.disc_fit import DiscFit, fit_disc

__all__ = ["DiscFit", "fit_disc"]
