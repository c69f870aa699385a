"""A camera: where it points, its light, its lens and its sensor."""

from typing import NamedTuple

from .colour import Colour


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
