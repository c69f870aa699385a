"""What an eye and a camera are, before there are pixels.

Lengths are millimetres on the retina. The fovea is the origin, the disc lies on the positive x axis
and y points down; the camera turns and mirrors that frame. Named tuples, because kernels can read them.
"""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..paper.disc_model import DiscModel
from .marks import Layer

ARTERY, VEIN = 1, 2
# The paper works in pixels of a DRIVE image; this scale gives its eye the size of a real one.
PAPER_WIDTH_PX, PAPER_HEIGHT_PX = 565, 584
PAPER_PIXEL_MM = 0.03222
Colour = tuple[float, float, float]


class VesselGraph(NamedTuple):
    """Two trees. A node comes after its parent, and a root's parent is -1."""

    xy: np.ndarray
    parent: np.ndarray
    radius: np.ndarray
    kind: np.ndarray


class Disc(NamedTuple):
    x: float
    half_width: float
    half_height: float
    shear: float  # leans the ellipse
    cup_ratio: float
    cup_x: float  # offsets of the cup, in disc radii
    cup_y: float
    unevenness: float  # of both outlines, as a share of their radius
    key: int


class DiscLook(NamedTuple):
    edge_softness: float  # in disc radii
    nasal_softness: float  # against that of the temporal edge
    floor_ratio: float  # the pale floor of the cup, against the cup
    rim_redness: float  # how much the rim brightens red, against green
    rim_pallor: float  # this and all that follow in log intensity
    temporal_pallor: float
    cup_pallor: float
    halo: float  # round the disc; negative where pigment gathers
    scleral_ring: float
    pigment_crescent: float


class Tissue(NamedTuple):
    """How a realistic eye looks."""

    colour: Colour  # of the bare fundus under even light, 0 to 1
    choroid_tint: Colour  # log intensity of a choroidal vessel against the gaps beside it
    choroid_width: float
    choroid_softness: float  # 0 to 1: how much the pigment blurs its vessels
    pigmentation: float
    mottle: float
    grain: float
    fibre_sheen: float
    macula_contrast: float
    macula_radius: float
    vessel_contrast: float
    artery_contrast: float  # against that of a vein of the same calibre
    vessel_red: float  # red and blue absorbance against green
    vessel_blue: float
    central_reflex: float
    reflex_width: float  # against that of the vessel
    roundness: float  # of a vessel's profile: 1 is a clear cylinder, 0 an opaque band
    scatter: float  # how far the retina spreads the edge of a fine vessel
    disc: DiscLook
    key: int


class PaperTissue(NamedTuple):
    """How an eye of Magnusson et al. looks."""

    colour: Colour  # the middle of the ramp, 0 to 1
    ramp: Colour  # from one end of it to the other
    disc: DiscModel
    opacity: np.ndarray  # of each node of the vessel graph
    key: int


Look = TypeVar("Look", Tissue, PaperTissue)


class Framing(NamedTuple):
    aim_x: float
    aim_y: float
    field_radius: float
    roll: float  # radians; lifts the disc above the fovea
    mirrored: bool  # a left eye
    aperture_fill: float
    offset_x: float  # of the aperture in the frame, in aperture radii
    offset_y: float
    tab_x: float  # the orientation tab on the aperture's rim, in aperture radii
    tab_y: float
    tab_radius: float


class Patch(NamedTuple):
    """A soft round area of the field, in aperture radii."""

    x: float
    y: float
    radius: float
    strength: float


class Lighting(NamedTuple):
    """Positions are in aperture radii from its centre."""

    gain: Colour
    vignetting: float
    red_vignetting: float  # against that of green
    rim_shadow: float
    centre_x: float
    centre_y: float
    haze: float
    veil_colour: Colour
    glare: float
    glare_x: float
    glare_y: float
    flare: Patch  # adds to the veil
    shadow: Patch  # in log intensity
    key: int


class Optics(NamedTuple):
    blur: float
    defocus_x: float  # blur that grows towards one side, up to this at the rim
    defocus_y: float
    fringe_x: float  # of red
    fringe_y: float
    fringe_radial: float  # at the rim
    blue_fringe: float  # against that of red
    aperture_softness: float  # these three in aperture radii
    red_aperture_x: float
    red_aperture_y: float


class Sensor(NamedTuple):
    noise: float  # levels of 255
    colour_noise: float  # against that noise
    blue_noise: float  # against that of green
    streak: float  # how much a pixel's noise leaks into the next along the row
    black: float  # levels of 255
    sharpening: float
    tone_contrast: float
    shoulder: float  # highlights above this level, 0 to 1, are compressed before they clip
    jpeg_quality: int  # 0: no JPEG
    key: int


class Camera(NamedTuple):
    framing: Framing
    lighting: Lighting
    optics: Optics
    sensor: Sensor


class Labelling(NamedTuple):
    least_contrast_to_noise: float  # of a vessel that is labelled
    thinnest_radius: float
    tracing_key: int
    faint_widening_px: float = 0.3  # these two: what a tracer adds to a radius, at DRIVE's scale
    clear_widening_px: float = 0.3
    traced_fov_margin: float = 0.0  # in aperture radii: real masks take in a few dark pixels


class Scene(NamedTuple, Generic[Look]):
    vessels: VesselGraph
    disc: Disc
    tissue: Look
    marks: tuple[Layer, ...]
    camera: Camera
    labelling: Labelling
    eye: str
    centre: str
    conditions: tuple[str, ...]  # diseases and artefacts
    drawn: Mapping[str, float]  # the value of each ranged setting of the preset
