"""The optic disc, how the tissue of an eye looks, and what lies in front of it."""

from typing import Annotated, NamedTuple, Protocol, runtime_checkable

from .checks import Key, Share, Signed
from .colour import Colour

Relative = Annotated[float, 0, 20]  # 1 is an ordinary eye
LogIntensity = Annotated[float, -3, 3]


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


class DiscLook(NamedTuple):
    edge_softness: Share  # in disc radii
    nasal_softness: Annotated[float, 0.1, 5]  # against that of the temporal edge
    floor_ratio: Annotated[float, 0, 1.5]  # the pale floor of the cup, against the cup
    rim_redness: Annotated[float, -1, 3]  # how much the rim brightens red, against green
    rim_pallor: LogIntensity
    temporal_pallor: LogIntensity
    cup_pallor: LogIntensity
    halo: LogIntensity  # round the disc; negative where pigment gathers
    scleral_ring: LogIntensity
    pigment_crescent: LogIntensity


class Tissue(NamedTuple):
    colour: Annotated[Colour, 0.01, 1]  # of the bare fundus under even light
    choroid_tint: Annotated[Colour, -3, 3]  # log intensity of a choroidal vessel against the gaps beside it
    choroid_width: Annotated[float, 0.1, 1]
    choroid_softness: Share  # how much the pigment blurs its vessels
    mottle: Relative
    grain: Relative
    fibre_sheen: Relative
    macula_contrast: Relative
    macula_radius: Annotated[float, 0.2, 4]
    vessel_contrast: Relative
    artery_contrast: Relative  # against that of a vein of the same calibre
    vessel_red: Signed  # red and blue absorbance against green
    vessel_blue: Signed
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
