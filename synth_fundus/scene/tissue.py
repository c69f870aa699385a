"""The optic disc, how the tissue of an eye looks, and what lies in front of it."""

from typing import Annotated, NamedTuple, Protocol, runtime_checkable

from .checks import Key, Share, Signed
from .colour import Colour

Relative = Annotated[float, 0, 20]  # 1 is an ordinary eye
LogIntensity = Annotated[float, -3, 3]
Tint = Annotated[Colour, -3, 3]  # log intensity


class Disc(NamedTuple):
    x: Annotated[float, 2, 8]
    half_width: Annotated[float, 0.05, 5]
    half_height: Annotated[float, 0.05, 5]
    shear: Annotated[float, -0.4, 0.4]  # leans the ellipse
    cup_ratio: Annotated[float, 0.01, 0.98]
    cup_x: Annotated[float, -3, 3]  # offsets of the cup, in disc radii
    cup_y: Annotated[float, -3, 3]
    unevenness: Annotated[float, 0, 0.15]  # of both outlines, as a share of their radius
    key: Key
    cup_widening: Signed = 0.0  # of the cup against its height, as a share of the rim
    notch: Signed = 0.0  # the same, more at its lower pole and less at its upper one


class DiscLook(NamedTuple):
    """Lengths are in disc radii, and colours in log intensity."""

    edge_softness: Share
    nasal_softness: Annotated[float, 0.1, 5]  # against that of the temporal edge
    rim: Tint  # against the fundus
    cup: Tint  # the palest of its floor, against the rim
    temporal_pallor: LogIntensity
    wall_width: Annotated[float, 0.02, 2]  # in cup radii
    wall_share: Share  # of the cup's pallor that comes at its wall; the rest rises towards the middle
    wall_shade: LogIntensity  # a steep wall sends less light back
    pores: Relative  # of the lamina, in the floor
    blotches: Relative
    blush: Share  # the light that large vessels take from the tissue beside them
    cup_fading: Signed  # the share of its contrast that a vessel loses in the cup
    glow: Share  # of the rim's brightness, which spreads into the retina round it
    scleral_ring: LogIntensity
    zone: Tint  # round the disc: grey where the choroid has drawn back, pale where the pigment has
    zone_width: Annotated[float, 0.02, 0.6]
    pigment_crescent: LogIntensity
    crescent_x: Signed  # the side on which ring, zone and crescent are widest; the shorter, the more even
    crescent_y: Signed


class Tissue(NamedTuple):
    colour: Annotated[Colour, 0.01, 1]  # of the bare fundus under even light
    choroid_tint: Tint  # of a choroidal vessel against the gaps beside it
    choroid_width: Annotated[float, 0.1, 1]
    choroid_softness: Share  # how much the pigment blurs its vessels
    blotches: Relative  # of the choroid's pigment
    mottle: Relative
    grain: Relative
    fibre_sheen: Relative
    macula_contrast: Relative
    macula_radius: Annotated[float, 0.2, 4]
    macula_redness: Share  # 0 is a brown macula
    macula_surround: Relative  # the broad shade between the arcades, against the macula
    foveal_reflex: Relative
    vessel_contrast: Relative
    artery_contrast: Relative  # against that of a vein of the same calibre
    vessel_red: Signed  # red and blue absorbance against green
    vessel_blue: Signed
    artery_red: Share  # oxygenated blood absorbs this share of the red that a vein does
    central_reflex: Annotated[float, 0, 3]
    reflex_width: Share  # against that of the vessel
    roundness: Share  # of a vessel's profile: 1 is a clear cylinder, 0 an opaque band
    scatter: Annotated[float, 0, 0.1]  # how far the retina spreads the edge of a fine vessel
    disc: DiscLook
    key: Key


@runtime_checkable
class OtherTissue(Protocol):
    """That of another method, which renders it."""

    def check_shape(self, disc: Disc, radius: float) -> None:
        """Refuse a disc or a globe that the method cannot draw."""


class Cataract(NamedTuple):
    """What a cloudy, yellowed lens does to any photograph."""

    haze: Share = 0.0  # these two are added to the camera's
    blur: Annotated[float, 0, 0.1] = 0.0
    blue_share: Share = 1.0  # that passes
