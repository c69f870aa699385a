"""An eye from measured anatomy."""

from collections.abc import Mapping

from ...scene import Labelling, Scene, Tissue
from ...streams import Stream
from ..camera import draw_camera
from .tissue import draw_disc, draw_tissue
from .vessels import draw_vessels

# Labels then hold about as much centreline as DRIVE's do, at its scale and noise.
VISIBLE_CONTRAST_TO_NOISE = 1.7


def draw(drawn: Mapping[str, float], eye: str, centre: str, stream: Stream) -> Scene[Tissue]:
    disc = draw_disc(drawn, stream.branch("disc"))
    tissue = draw_tissue(drawn, stream.branch("tissue"))
    return Scene(
        vessels=draw_vessels(drawn, disc, stream.branch("vessels")),
        disc=disc,
        tissue=tissue,
        camera=draw_camera(drawn, eye, centre, disc, tissue.colour, stream.branch("camera")),
        labelling=Labelling(VISIBLE_CONTRAST_TO_NOISE, 0.0, stream.branch("tracing").key()),
        eye=eye,
        centre=centre,
        drawn=drawn,
    )
