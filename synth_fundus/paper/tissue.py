"""How an eye of Magnusson et al. looks."""

from typing import NamedTuple

import numpy as np

from ..scene.colour import Colour
from .disc_model import DiscModel


class PaperTissue(NamedTuple):
    colour: Colour  # the middle of the ramp, 0 to 1
    ramp: Colour  # from one end of it to the other
    disc: DiscModel
    opacity: np.ndarray  # of each node of the vessel graph
    key: int
