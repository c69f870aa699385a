"""Settings and random streams in, a scene and its tissue out. Every choice is made here, and no pixel.

Each setting and each stage has its own stream, so changing one leaves the others as they were.
"""

from ..kernels.streams import Stream
from ..scene import Choices, Scene
from ..scene.eye import Tissue
from ..settings.config import Config
from .camera import draw_camera
from .conditions import draw_conditions, draw_marks, under_conditions
from .labelling import draw_labelling
from .tissue import draw_disc, draw_tissue
from .vessels import draw_vessels


def draw_scene(config: Config, choices: Choices, stream: Stream) -> tuple[Scene, Tissue]:
    drawn = choices.drawn
    conditions = draw_conditions(config.disease, drawn, stream.branch("conditions"))
    values = under_conditions(drawn, conditions)
    disc = draw_disc(values, stream.branch("disc"))
    tissue = draw_tissue(values, stream.branch("tissue"))
    healthy_disc = disc._replace(cup_ratio=drawn["cup_disc_ratio"])  # no disease moves a vessel
    vessels = draw_vessels(values, healthy_disc, stream.branch("vessels"))
    camera = draw_camera(
        values, choices.eye, choices.centre, disc, tissue.colour, stream.branch("camera"), conditions
    )
    marks = draw_marks(conditions, drawn["severity"], vessels, disc, camera.framing, stream.branch("marks"))
    labelling = draw_labelling(config.label_style, values["blur_um"], stream.branch("tracing"))
    return Scene(vessels, disc, marks, camera, labelling, conditions, choices), tissue
