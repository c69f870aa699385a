"""An eye as in section 3 of Magnusson et al. 2021, and a camera without faults."""

import math

import numpy as np

from ...anatomy import camera as realistic_camera
from ...anatomy.eye import draw_side
from ...kernels.streams import Stream
from ...scene.camera import Camera
from ...scene.eye import Eye
from ...settings.config import Config
from ..disc_model import PUBLISHED, UNITS_PER_WIDTH, ChannelModel, DiscModel
from ..tissue import PaperTissue
from ..units import PIXEL_MM, WIDTH_PX
from .drawing import to_graph
from .growth import grow
from .targets import Landmarks

RAMPS = ("b66451dab375", "cd6836e5b177", "ddb061d25b56", "d25662cc7553", "bd321cd93823")  # two ends each
DISC_TO_FOVEA_UNITS = (72, 82)
DISC_PLAY = 0.05  # each parameter of the disc is offset by up to this share
UNIT_PX = WIDTH_PX / UNITS_PER_WIDTH


def draw_eye(config: Config, drawn: dict[str, float], stream: Stream) -> Eye:
    landmarks, look = _draw_landmarks(stream), stream.branch("tissue")
    ends = np.array(list(bytes.fromhex(RAMPS[look.below(len(RAMPS))]))).reshape(2, 3) / 255
    colour, ramp = tuple(ends.mean(0).tolist()), tuple((ends[1] - ends[0]).tolist())
    fitted = DiscModel.from_parameters(config.disc_model) if config.disc_model else PUBLISHED
    tissue = PaperTissue(colour, ramp, _vary(fitted, stream.branch("disc")), look.key())
    return Eye(
        side=draw_side(config, stream),
        vessels=to_graph(grow(landmarks, stream.branch("vessels"))),
        disc=tissue.outline(landmarks.disc_x * PIXEL_MM),
        tissue=tissue,
        radius=math.inf,
    )


def draw_camera(config: Config, drawn: dict[str, float], stream: Stream) -> Camera:
    """Without the faults that no setting governs."""
    camera, landmarks = realistic_camera.draw_camera(config, drawn, stream), _draw_landmarks(stream)
    return camera.replace(
        gaze=camera.gaze._replace(
            towards_disc=float(camera.gaze.towards_disc == 1),
            x=landmarks.centre_x * PIXEL_MM,
            y=landmarks.centre_y * PIXEL_MM,
        ),
        optics=camera.optics._replace(
            fringe_x=0.0, fringe_y=0.0, aperture_softness=0.0, red_aperture_x=0.0, red_aperture_y=0.0
        ),
        sensor=camera.sensor._replace(black=0.0, shoulder=0.9999, saturation=0.0, blue_starvation=0.0),
        tracer=camera.tracer._replace(widening_px=0.0, fov_margin=0.0),
    )


def _draw_landmarks(stream: Stream) -> Landmarks:
    place, play = stream.branch("layout"), WIDTH_PX / 30
    return Landmarks(
        place.uniform(*DISC_TO_FOVEA_UNITS) * UNIT_PX, place.uniform(-play, play), place.uniform(-play, play)
    )


def _vary(fitted: DiscModel, stream: Stream) -> DiscModel:
    red, green, blue = (
        ChannelModel(*(value * stream.uniform(1 - DISC_PLAY, 1 + DISC_PLAY) for value in channel))
        for channel in fitted[:3]
    )
    return DiscModel(red, green, blue, stream.uniform(-3, 1), stream.uniform(-2, 2), 2 + stream.below(5))
