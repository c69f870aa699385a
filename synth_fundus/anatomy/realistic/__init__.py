"""An eye from measured anatomy, healthy or not."""

from collections.abc import Mapping

from ...kernels.streams import Stream
from ...scene import Labelling, Scene, Tissue
from ...settings.config import Config
from ..camera import draw_camera
from .conditions import draw_conditions, draw_marks, under_conditions
from .tissue import draw_disc, draw_tissue
from .vessels import draw_vessels

# Labels then hold about as much centreline as DRIVE's do, at its scale and noise.
VISIBLE_CONTRAST_TO_NOISE = 1.15
LOOSEST_FOV = 0.013  # of its radius
# Tracers draw the core of a faint vessel. Of a clear one they take in the edge, as far as it is blurred.
FAINT_WIDENING_PX = -0.18
CLEAR_WIDENING_PX = (-0.35, 0.55)  # in a crisp photograph (HRF) and in a soft one (DRIVE)
CRISP_BLUR_UM, SOFT_BLUR_UM = 6.0, 15.0


def draw(config: Config, drawn: Mapping[str, float], eye: str, centre: str, stream: Stream) -> Scene[Tissue]:
    conditions = draw_conditions(config.disease, drawn, stream.branch("conditions"))
    values = under_conditions(drawn, conditions)
    disc = draw_disc(values, stream.branch("disc"))
    tissue = draw_tissue(values, stream.branch("tissue"))
    healthy_disc = disc._replace(cup_ratio=drawn["cup_disc_ratio"])  # no disease moves a vessel
    vessels = draw_vessels(values, healthy_disc, stream.branch("vessels"))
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
    softness = min(max((values["blur_um"] - CRISP_BLUR_UM) / (SOFT_BLUR_UM - CRISP_BLUR_UM), 0.0), 1.0)
    crisp, soft = CLEAR_WIDENING_PX
    habit = stream.uniform(-0.08, 0.08)
    return Labelling(
        least_contrast_to_noise=VISIBLE_CONTRAST_TO_NOISE,
        thinnest_radius=0.0,
        tracing_key=stream.key(),
        faint_widening_px=FAINT_WIDENING_PX + habit,
        clear_widening_px=crisp + (soft - crisp) * softness + habit,
        traced_fov_margin=stream.uniform(0, LOOSEST_FOV),
    )
