"""The public path of the paper's disc fit."""

from .paper.disc_fit import DiscFit, fit_disc

__all__ = ["DiscFit", "fit_disc"]
