"""An eye as in section 3 of Magnusson et al. 2021."""

import numpy as np

from ...anatomy.camera import draw_camera
from ...kernels.streams import Stream
from ...scene import Choices, Scene
from ...scene.camera import Camera
from ...scene.eye import Disc
from ...scene.labelling import Labelling, Tracer
from ...settings.config import Config
from ..disc_model import PUBLISHED, UNITS_PER_WIDTH, ChannelModel, DiscModel, plateau_radius
from ..tissue import PaperTissue
from ..units import PIXEL_MM, WIDTH_PX
from .drawing import to_graph
from .growth import grow
from .targets import Landmarks

RAMPS = ("b66451dab375", "cd6836e5b177", "ddb061d25b56", "d25662cc7553", "bd321cd93823")  # two ends each
DISC_TO_FOVEA_UNITS = (72, 82)
DISC_PLAY = 0.05  # each parameter of the disc is offset by up to this share
WIDEST_CUP = 0.9  # against the disc; a fitted cone may be wider than its plateau
THINNEST_LABEL_PX = 1.2
TRACED_WIDENING_PX = 0.3
UNIT_PX = WIDTH_PX / UNITS_PER_WIDTH


def draw_scene(config: Config, choices: Choices, stream: Stream) -> tuple[Scene, PaperTissue]:
    eye, centre, drawn, _ = choices
    place = stream.branch("layout")
    play = WIDTH_PX / 30
    landmarks = Landmarks(
        place.uniform(*DISC_TO_FOVEA_UNITS) * UNIT_PX, place.uniform(-play, play), place.uniform(-play, play)
    )
    graph, opacity = to_graph(grow(landmarks, stream.branch("vessels")))
    look = stream.branch("tissue")
    ends = np.array(list(bytes.fromhex(RAMPS[look.below(len(RAMPS))]))).reshape(2, 3) / 255
    colour, ramp = tuple(ends.mean(0).tolist()), tuple((ends[1] - ends[0]).tolist())
    fitted = DiscModel.from_parameters(config.disc_model) if config.disc_model else PUBLISHED
    tissue = PaperTissue(colour, ramp, _vary(fitted, stream.branch("disc")), opacity, look.key())
    disc = _outline(tissue.disc, landmarks)
    camera = draw_camera(drawn, eye, centre, disc, tissue.colour, stream.branch("camera"))
    labelling = _labelling(config.label_style, stream.branch("tracing"))
    aim_x = (landmarks.disc_x * (centre == "disc") + landmarks.centre_x) * PIXEL_MM
    camera = _flawless(camera, aim_x, landmarks.centre_y * PIXEL_MM)
    return Scene(
        graph, disc, marks=(), camera=camera, labelling=labelling, conditions=(), choices=choices
    ), tissue


def _labelling(style: str, stream: Stream) -> Labelling:
    """The paper labels every vessel, however faint."""
    tracer = Tracer(TRACED_WIDENING_PX, TRACED_WIDENING_PX, fov_margin=0.0, key=stream.key())
    return Labelling(0.0, THINNEST_LABEL_PX / 2 * PIXEL_MM, tracer if style == "traced" else None)


def _vary(fitted: DiscModel, stream: Stream) -> DiscModel:
    red, green, blue = (
        ChannelModel(*(value * stream.uniform(1 - DISC_PLAY, 1 + DISC_PLAY) for value in channel))
        for channel in fitted[:3]
    )
    return DiscModel(red, green, blue, stream.uniform(-3, 1), stream.uniform(-2, 2), 2 + stream.below(5))


def _outline(model: DiscModel, landmarks: Landmarks) -> Disc:
    """The disc ends where its red plateau is at half height; the cup is the green cone."""
    radius = plateau_radius(model.red)
    radius_mm = radius * UNIT_PX * PIXEL_MM
    return Disc(
        x=landmarks.disc_x * PIXEL_MM,
        half_width=radius_mm,
        half_height=radius_mm,
        shear=0.0,
        cup_ratio=min(model.green.sigma_k / radius, WIDEST_CUP),
        cup_x=model.cone_x / radius,
        cup_y=model.cone_y / radius,
        unevenness=0.0,
        key=0,
    )


def _flawless(camera: Camera, aim_x: float, aim_y: float) -> Camera:
    """Without the faults that no setting governs."""
    return camera._replace(
        framing=camera.framing._replace(aim_x=aim_x, aim_y=aim_y, roll=0.0),
        optics=camera.optics._replace(
            fringe_x=0.0,
            fringe_y=0.0,
            aperture_softness=0.0,
            red_aperture_x=0.0,
            red_aperture_y=0.0,
        ),
        sensor=camera.sensor._replace(black=0.0, shoulder=0.9999),
    )
