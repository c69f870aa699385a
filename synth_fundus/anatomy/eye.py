"""Draws an eye from measured anatomy, healthy or not."""

from ..kernels.numerics import RADIANS_PER_DEGREE
from ..kernels.streams import Stream
from ..scene.eye import Eye
from ..scene.spots import Spots
from ..settings.config import Config
from .conditions import Severity, cataract_of, draw_conditions, draw_lesions, under_conditions
from .disc import draw_disc
from .reflections import young_sheen
from .retinopathy import severity_of_grade
from .tissue import draw_tissue
from .vessels import draw_vessels

FOVEA_BELOW_DISC_DEG = (7.8, 3.6)  # mean and deviation; PMID 26545259


def draw_side(config: Config, stream: Stream) -> str:
    drawn = "left" if stream.branch("eye").chance(0.5) else "right"
    return drawn if config.eye == "either" else config.eye


def draw_eye(config: Config, drawn: dict[str, float], stream: Stream) -> Eye:
    """`drawn` comes as the settings of the healthy eye, and is left as they are in this one."""
    grade, severity = None, Severity(retinopathy=drawn["severity"], others=drawn["severity"])
    if config.retinopathy_grade:
        lowest, highest = config.retinopathy_grade
        if grade := lowest + stream.branch("retinopathy_grade").below(highest - lowest + 1):
            drawn["severity"] = severity_of_grade(grade, stream.branch("severity").uniform())
            severity = severity._replace(retinopathy=drawn["severity"])
    conditions = draw_conditions(config.disease, grade, drawn, stream.branch("conditions"))
    values = under_conditions(drawn, conditions, severity)
    disc = draw_disc(values, stream.branch("disc"))
    healthy_disc = draw_disc(drawn, stream.branch("disc"))  # no disease moves a vessel
    vessels, course = draw_vessels(values, healthy_disc, stream.branch("vessels"))
    drawn.update({name: values[name] for name in drawn})
    return Eye(
        side=draw_side(config, stream),
        vessels=vessels,
        disc=disc,
        tissue=draw_tissue(values, stream.branch("tissue")),
        lesions=draw_lesions(conditions, severity, course, disc, stream.branch("lesions")),
        glints=young_sheen(vessels, stream.branch("glints")) if "young_sheen" in conditions else Spots(),
        cataract=cataract_of(conditions, severity.others),
        torsion=stream.branch("torsion").normal(*FOVEA_BELOW_DISC_DEG) * RADIANS_PER_DEGREE,
        conditions=conditions,
    )
