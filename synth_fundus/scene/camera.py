"""A camera: where it points, its light, its lens and its sensor. It knows nothing of an eye."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

from ..settings.checks import check_choice
from ..settings.config import SETTINGS, check_size
from .caption import check_caption
from .checks import Key, Share, Signed, checked
from .colour import Colour
from .origin import Drawn
from .spots import DUSTS, Spots, checked_spots

InAperture = Annotated[float, -2, 2]  # aperture radii from its centre
Strength = Annotated[float, 0, 5]


class Gaze(NamedTuple):
    """Directions are the retina's: x towards the nose and y downwards, in millimetres."""

    towards_disc: Share = 0.0  # the photographer aims this share of the way from the fovea to the disc
    x: Annotated[float, -3, 3] = 0.0  # and misses by this
    y: Annotated[float, -3, 3] = 0.0
    shift_x: Annotated[float, -12, 12] = 0.0  # from there along the retina, in a further photograph
    shift_y: Annotated[float, -12, 12] = 0.0
    roll: Annotated[float, -3.15, 3.15] = 0.0  # radians; lifts the disc above the fovea


class Framing(NamedTuple):
    field_radius: Annotated[float, 2, 9.5]  # millimetres along the retina
    aperture_fill: Annotated[float, 0.5, 2]
    offset_x: Annotated[float, -0.5, 0.5]  # of the aperture in the frame, in aperture radii
    offset_y: Annotated[float, -0.5, 0.5]
    tab_x: Signed  # the orientation tab on the aperture's rim, in aperture radii
    tab_y: Signed
    tab_radius: Annotated[float, 0, 0.06]


class Patch(NamedTuple):
    """A soft round area of the field."""

    x: InAperture
    y: InAperture
    radius: Annotated[float, 0.01, 2]
    strength: Strength


class Lighting(NamedTuple):
    gain: Annotated[Colour, 0, 16]
    vignetting: Strength
    red_vignetting: Strength  # against that of green
    rim_shadow: Strength
    centre_x: InAperture
    centre_y: InAperture
    haze: Share
    rim_haze: Signed  # how much thicker the veil is at the rim than on average
    murk: Share  # adds to the haze
    veil_colour: Annotated[Colour, 0, 16]  # against the green of the fundus
    glare_colour: Annotated[Colour, 0, 16]  # likewise, of glare and flare; its green is the veil's
    glare: Annotated[float, 0, 8]  # against the haze
    glare_x: InAperture
    glare_y: InAperture
    flare: Patch  # adds to the veil
    shadow: Patch  # in log intensity
    key: Key


class Optics(NamedTuple):
    blur: Annotated[float, 0, 0.2]
    defocus_x: Annotated[float, -0.1, 0.1]  # blur that grows towards one side, up to this at the rim
    defocus_y: Annotated[float, -0.1, 0.1]
    fringe_x: Annotated[float, -0.4, 0.4]  # of red
    fringe_y: Annotated[float, -0.4, 0.4]
    fringe_radial: Annotated[float, -0.4, 0.4]  # at the rim
    blue_fringe: Signed  # against that of red
    aperture_softness: Annotated[float, 0, 0.05]  # these three in aperture radii
    red_aperture_x: Annotated[float, -0.4, 0.4]
    red_aperture_y: Annotated[float, -0.4, 0.4]


class Sensor(NamedTuple):
    noise: Annotated[float, 0, 20]  # levels of 255
    colour_noise: Strength  # against that noise
    blue_noise: Strength  # against that of green
    streak: Share  # how much a pixel's noise leaks into the next along the row
    black: Annotated[float, 0, 50]  # levels of 255
    saturation: Share  # a camera that shows the fundus deep red leaves the disc pale
    blue_starvation: Share  # one that starves blue has subtracted green from it, and with that the vessels
    sharpening: Strength
    tone_contrast: Signed
    shoulder: Annotated[float, 0, 0.9999]  # highlights above this level are compressed before they clip
    jpeg_quality: Annotated[int, 0, 100]  # 0: no JPEG
    key: Key


class TracerHabits(NamedTuple):
    """Of someone who traces this photograph's vessels by hand."""

    widening_px: Signed  # of a vessel's radius, against the usual, at DRIVE's scale
    fov_margin: Annotated[float, 0, 0.05]  # in aperture radii: real masks take in a few dark pixels
    key: Key
    width: Annotated[float, 0.5, 2] = 1.0  # these two are against the usual
    detail: Annotated[float, 0.1, 2] = 1.0  # the higher, the fainter the vessels that are followed


@dataclass(frozen=True, eq=False, repr=False)
class Camera(Drawn):
    """A camera, with everything about a photograph that does not belong to the eye.

    Get one from `draw_camera`. A camera is immutable, and its values are checked when it is made. Its first
    six fields are named tuples, so `camera.replace(gaze=camera.gaze._replace(roll=0.2))` changes one value.

    Args:
        gaze: Where on the retina the camera points, and how far it is rotated about its axis.
        framing: How much of the retina it sees, and the size and position of the aperture in the frame.
        lighting: The brightness and colour of the light, and the vignetting, haze, glare and shadows.
        optics: The blur and the colour fringes of the lens.
        sensor: The noise, sharpening, tone curve and JPEG quality.
        tracer: The habits of the imagined person who draws the labels when `label_style` is `"traced"`.
        size: The (height, width) in pixels that `photograph` uses by default.
        label_style: The label style that `photograph` uses by default, `"exact"` or `"traced"`.
        dust: The specks of dust on the lens. By default there are none.
        caption: Text that is burnt into a corner of the frame. It may have 3 lines of 12 characters, made of
            digits, spaces and `ODSILR-:/`.
    """

    gaze: Gaze
    framing: Framing
    lighting: Lighting
    optics: Optics
    sensor: Sensor
    tracer: TracerHabits
    size: tuple[int, int]  # these two are what `photograph` takes unless it is told otherwise
    label_style: str
    dust: Spots = field(default_factory=Spots)
    caption: str = ""  # burnt into a corner of the frame

    def __post_init__(self) -> None:
        for name, kind in _PARTS.items():
            vars(self)[name] = checked(name, getattr(self, name), kind)
        vars(self).update(
            size=check_size("size", self.size),
            label_style=check_choice(
                "label_style", self.label_style, SETTINGS["label_style"].metadata["choices"]
            ),
            dust=checked_spots("dust", self.dust, DUSTS),
            caption=check_caption(self.caption),
        )

    def __repr__(self) -> str:
        return f"Camera({self.gaze}, size={self.size}, artefacts={self.artefacts})"

    @property
    def artefacts(self) -> tuple[str, ...]:
        """The names of the artefacts that this camera adds, such as `dust` or `flare`, as a tuple."""
        present = {
            "dust": len(self.dust),
            "flare": self.lighting.flare.strength,
            "shadow": self.lighting.shadow.strength,
            "defocus": self.optics.defocus_x or self.optics.defocus_y,
            "murk": self.lighting.murk,
            "caption": self.caption,
        }
        return tuple(name for name, amount in present.items() if amount)


_PARTS: dict[str, type[tuple]] = {
    "gaze": Gaze,
    "framing": Framing,
    "lighting": Lighting,
    "optics": Optics,
    "sensor": Sensor,
    "tracer": TracerHabits,
}
