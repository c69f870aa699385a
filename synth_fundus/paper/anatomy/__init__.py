"""An eye as in section 3 of Magnusson et al. 2021."""

from collections.abc import Mapping

import numpy as np

from ...anatomy.camera import draw_camera
from ...kernels.streams import Stream
from ...scene import PAPER_PIXEL_MM, PAPER_WIDTH_PX, Camera, Disc, Labelling, PaperTissue, Scene
from ...settings.config import Config
from ..disc_model import PUBLISHED, UNITS_PER_WIDTH, ChannelModel, DiscModel, plateau_radius
from .drawing import to_graph
from .growth import grow
from .targets import Layout

RAMPS = ("b66451dab375", "cd6836e5b177", "ddb061d25b56", "d25662cc7553", "bd321cd93823")  # two ends each
DISC_TO_FOVEA_UNITS = (72, 82)
DISC_PLAY = 0.05  # each parameter of the disc is offset by up to this share
THINNEST_LABEL_PX = 1.2
UNIT_PX = PAPER_WIDTH_PX / UNITS_PER_WIDTH


def draw(
    config: Config, drawn: Mapping[str, float], eye: str, centre: str, stream: Stream
) -> Scene[PaperTissue]:
    place = stream.branch("layout")
    play = PAPER_WIDTH_PX / 30
    layout = Layout(
        place.uniform(*DISC_TO_FOVEA_UNITS) * UNIT_PX, place.uniform(-play, play), place.uniform(-play, play)
    )
    graph, opacity = to_graph(grow(layout, stream.branch("vessels")))
    look = stream.branch("tissue")
    ends = np.array(list(bytes.fromhex(RAMPS[look.below(len(RAMPS))]))).reshape(2, 3) / 255
    colour, ramp = tuple(ends.mean(0).tolist()), tuple((ends[1] - ends[0]).tolist())
    tissue = PaperTissue(colour, ramp, _draw_disc_model(stream.branch("disc")), opacity, look.key())
    disc = _outline(tissue.disc, layout)
    camera = draw_camera(drawn, eye, centre, disc, tissue.colour, stream.branch("camera"))
    labelling = Labelling(0.0, THINNEST_LABEL_PX / 2 * PAPER_PIXEL_MM, stream.branch("tracing").key())
    aim_x = (layout.disc_x * (centre == "disc") + layout.centre_x) * PAPER_PIXEL_MM
    camera = _flawless(camera, aim_x, layout.centre_y * PAPER_PIXEL_MM)
    return Scene(graph, disc, tissue, (), camera, labelling, eye, centre, (), drawn)


def _draw_disc_model(stream: Stream) -> DiscModel:
    red, green, blue = (
        ChannelModel(*(value * stream.uniform(1 - DISC_PLAY, 1 + DISC_PLAY) for value in channel))
        for channel in PUBLISHED[:3]
    )
    return DiscModel(red, green, blue, stream.uniform(-3, 1), stream.uniform(-2, 2), 2 + stream.below(5))


def _outline(model: DiscModel, layout: Layout) -> Disc:
    """The disc ends where its red plateau is at half height; the cup is the green cone."""
    radius = plateau_radius(model.red)
    radius_mm = radius * UNIT_PX * PAPER_PIXEL_MM
    return Disc(
        x=layout.disc_x * PAPER_PIXEL_MM,
        half_width=radius_mm,
        half_height=radius_mm,
        shear=0.0,
        cup_ratio=model.green.sigma_k / radius,
        cup_x=model.cone_x / radius,
        cup_y=model.cone_y / radius,
        unevenness=0.0,
        key=0,
    )


def _flawless(camera: Camera, aim_x: float, aim_y: float) -> Camera:
    """Without the faults that no setting governs; red and blue are distorted in opposite senses."""
    return camera._replace(
        framing=camera.framing._replace(aim_x=aim_x, aim_y=aim_y, roll=0.0),
        optics=camera.optics._replace(
            fringe_x=0.0,
            fringe_y=0.0,
            blue_fringe=-1.0,
            aperture_softness=0.0,
            red_aperture_x=0.0,
            red_aperture_y=0.0,
        ),
        sensor=camera.sensor._replace(black=0.0, shoulder=0.9999),
    )
