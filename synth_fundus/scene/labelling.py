"""The rules that a photograph is labelled by."""

from typing import NamedTuple


class Tracer(NamedTuple):
    """The habits of someone who traces the vessels by hand."""

    faint_widening_px: float  # these two: what is added to a vessel's radius, at DRIVE's scale
    clear_widening_px: float
    fov_margin: float  # in aperture radii: real masks take in a few dark pixels
    key: int


class Labelling(NamedTuple):
    least_clarity: float  # the contrast over noise of a vessel that is labelled
    thinnest_radius: float  # of a vessel's label
    tracer: Tracer | None  # None for exact labels
