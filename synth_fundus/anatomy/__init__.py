"""Config and random streams in, Scene out. Every choice is made here, and no pixel."""

from ..config import RANGED_SETTINGS, Config
from ..scene import Scene
from ..streams import Stream
from .camera import draw_camera
from .tissue import draw_disc, draw_tissue
from .vessels import draw_vessels

DISC_CENTRED_SHARE = 0.25


def draw_scene(config: Config, stream: Stream) -> Scene:
    """Each setting and each stage has its own stream, so changing one leaves the others as they were."""
    drawn = {name: stream.branch(name).uniform(*getattr(config, name)) for name in RANGED_SETTINGS}
    eye, centre = config.eye, config.centre
    if eye == "either":
        eye = "left" if stream.branch("eye").chance(0.5) else "right"
    if centre == "either":
        centre = "disc" if stream.branch("centre").chance(DISC_CENTRED_SHARE) else "macula"
    disc = draw_disc(drawn, stream.branch("disc"))
    tissue = draw_tissue(drawn, stream.branch("tissue"))
    return Scene(
        vessels=draw_vessels(drawn, disc, stream.branch("vessels")),
        disc=disc,
        tissue=tissue,
        camera=draw_camera(drawn, eye, centre, disc, tissue, stream.branch("camera")),
        tracing_key=stream.branch("tracing").key(),
        eye=eye,
        centre=centre,
        drawn=drawn,
    )
