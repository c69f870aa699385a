"""What an eye and a camera are, before there are pixels.

Lengths are millimetres on the retina. The fovea is the origin, the disc lies on the positive x axis
and y points down; the camera turns and mirrors that frame. Named tuples, because kernels can read them.
A `key` seeds the textures of its owner, which `keys.py` lists.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .camera import Camera
from .eye import Disc
from .graph import VesselGraph
from .labelling import Labelling
from .marks import Layer


class Choices(NamedTuple):
    """What the settings leave open, as it fell for one sample."""

    eye: str  # left or right
    centre: str  # macula or disc
    drawn: Mapping[str, float]  # the value of each ranged setting of the preset
    identity: Mapping[str, Any] = {}  # the seed, index and so on, for the metadata


class Scene(NamedTuple):
    """What is where, and how it is photographed and labelled. With a `Tissue`, it decides every pixel."""

    vessels: VesselGraph
    disc: Disc
    marks: tuple[Layer, ...]
    camera: Camera
    labelling: Labelling
    conditions: tuple[str, ...]  # diseases and artefacts
    choices: Choices
