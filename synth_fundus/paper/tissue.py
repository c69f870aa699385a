"""How an eye of Magnusson et al. looks."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from ..scene.checks import Key, Share
from ..scene.colour import Colour
from ..scene.tissue import Disc
from ..settings.checks import SettingError
from .disc_model import UNITS_PER_WIDTH, DiscModel, plateau_radius
from .units import PIXEL_MM, WIDTH_PX

WIDEST_CUP = 0.9  # against the disc; a fitted cone may be wider than its plateau


class PaperTissue(NamedTuple):
    colour: Annotated[Colour, 0.01, 1]  # the middle of the ramp
    ramp: Annotated[Colour, -1, 1]  # from one end of it to the other
    disc: DiscModel
    key: Key
    least_opacity: Share = 10 / 255  # of a vessel
    opacity_per_px: Share = 20 / 255  # of its width

    def outline(self, x: float) -> Disc:
        """The disc ends where its red plateau is at half height; the cup is the green cone."""
        model = self.disc
        radius = plateau_radius(model.red)
        radius_mm = radius * WIDTH_PX / UNITS_PER_WIDTH * PIXEL_MM
        return Disc(
            x=x,
            half_width=radius_mm,
            half_height=radius_mm,
            shear=0.0,
            cup_ratio=min(model.green.sigma_k / radius, WIDEST_CUP),
            cup_x=model.cone_x / radius,
            cup_y=model.cone_y / radius,
            unevenness=0.0,
            key=0,
        )

    def opacities(self, radius_mm: np.ndarray) -> np.ndarray:
        return np.minimum(self.least_opacity + self.opacity_per_px * 2 * radius_mm / PIXEL_MM, 1)

    def check_shape(self, disc: Disc, radius: float) -> None:
        """Its labels would contradict the picture of an eye with another disc."""
        if disc != self.outline(disc.x) or radius != math.inf:
            raise SettingError(
                "an eye of preset 'paper' is flat, and takes its disc and cup from disc_model. "
                "Set disc_model, or change an eye of another preset"
            )
