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
VISIBLE_CONTRAST_TO_NOISE = 1.5
LOOSEST_FOV = 0.009  # of its radius
# Tracers keep inside a crisp edge (CHASE_DB1, HRF) and take in a blurred one (DRIVE).
CRISP_BLUR_UM, SOFT_BLUR_UM = 8.0, 14.0
CRISP_WIDENING_PX, SOFT_WIDENING_PX = -0.4, 0.45


def draw(config: Config, drawn: Mapping[str, float], eye: str, centre: str, stream: Stream) -> Scene[Tissue]:
    conditions = draw_conditions(config.disease, drawn, stream.branch("conditions"))
    values = under_conditions(drawn, conditions)
    disc = draw_disc(values, stream.branch("disc"))
    tissue = draw_tissue(values, stream.branch("tissue"))
    vessels = draw_vessels(values, disc, stream.branch("vessels"))
    camera = draw_camera(values, eye, centre, disc, tissue.colour, stream.branch("camera"), conditions)
    return Scene(
        vessels=vessels,
        disc=disc,
        tissue=tissue,
        marks=draw_marks(
            conditions, drawn["severity"], vessels, disc, camera.framing, stream.branch("marks")
        ),
        camera=camera,
        labelling=_draw_labelling(values, stream.branch("tracing")),
        eye=eye,
        centre=centre,
        conditions=conditions,
        drawn=drawn,
    )


def _draw_labelling(values: Mapping[str, float], stream: Stream) -> Labelling:
    softness = min(max((values["field_deg"] - 32) / 11, 0.0), 1.0)
    widening = CRISP_WIDENING_PX + (SOFT_WIDENING_PX - CRISP_WIDENING_PX) * softness
    return Labelling(
        least_contrast_to_noise=VISIBLE_CONTRAST_TO_NOISE,
        thinnest_radius=0.0,
        tracing_key=stream.key(),
        traced_widening_px=widening + stream.uniform(-0.1, 0.1),
        traced_fov_margin=stream.uniform(0, LOOSEST_FOV),
    )
