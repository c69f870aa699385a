"""An eye from measured anatomy, healthy or not."""

from collections.abc import Mapping

from ...config import Config
from ...scene import Labelling, Scene, Tissue
from ...streams import Stream
from ..camera import draw_camera
from .conditions import draw_conditions, draw_marks, under_conditions
from .tissue import draw_disc, draw_tissue
from .vessels import draw_vessels

# Labels then hold about as much centreline as DRIVE's do, at its scale and noise.
VISIBLE_CONTRAST_TO_NOISE = 1.7
LOOSEST_FOV = 0.009  # of its radius


def draw(config: Config, drawn: Mapping[str, float], eye: str, centre: str, stream: Stream) -> Scene[Tissue]:
    conditions = draw_conditions(config.disease, drawn, stream.branch("conditions"))
    values = under_conditions(drawn, conditions)
    disc = draw_disc(values, stream.branch("disc"))
    tissue = draw_tissue(values, stream.branch("tissue"))
    vessels = draw_vessels(values, disc, stream.branch("vessels"))
    camera = draw_camera(values, eye, centre, disc, tissue.colour, stream.branch("camera"), conditions)
    tracing = stream.branch("tracing")
    return Scene(
        vessels=vessels,
        disc=disc,
        tissue=tissue,
        marks=draw_marks(
            conditions, drawn["severity"], vessels, disc, camera.framing, stream.branch("marks")
        ),
        camera=camera,
        labelling=Labelling(VISIBLE_CONTRAST_TO_NOISE, 0.0, tracing.key(), tracing.uniform(0, LOOSEST_FOV)),
        eye=eye,
        centre=centre,
        conditions=conditions,
        drawn=drawn,
    )
