"""The optic disc, and how the tissue of an eye looks."""

from typing import NamedTuple

from .colour import Colour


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
    """Strengths without a remark are relative: 1 is an ordinary eye."""

    colour: Colour  # of the bare fundus under even light, 0 to 1
    choroid_tint: Colour  # log intensity of a choroidal vessel against the gaps beside it
    choroid_width: float
    choroid_softness: float  # 0 to 1: how much the pigment blurs its vessels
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
