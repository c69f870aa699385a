"""The one table of a sample's fields. Samples, data sets, exports, releases and cards all read it."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from ..render.photograph import Photograph
from ..scene.spots import LESION_COLOURS
from . import geometry, lesions, regions, vessels
from .findings import findings
from .forms import Classes, Column, Form, Ids, Mask, Parameters, Photo, Point, Table, Values
from .grading import GRADES, OEDEMAS
from .metadata import PROJECTION, metadata
from .quality import QUALITIES

WHITE = (255, 255, 255)
OneForm = TypeVar("OneForm", bound=Form)


class Field(NamedTuple):
    compute: Callable[[Photograph], Any]
    form: Form
    meaning: str  # Markdown, for cards
    since: int = 1  # the first generator version that had it


# Stored data has its columns in this order, so a new field goes after the others of its form.
FIELDS = {
    "image": Field(attrgetter("image"), Photo(), "the photograph, RGB"),
    "vessels": Field(vessels.vessels, Mask({"vessel": WHITE}, layer=3), "visible vessels"),
    "fov": Field(
        regions.fov,
        Mask({"field": WHITE}, layer=0, panel_colours={"field": (28, 28, 28)}),
        "the field of view",
    ),
    "artery_vein": Field(
        vessels.artery_vein,
        Mask(
            {"artery": (255, 0, 0), "vein": (0, 0, 255), "crossing": (0, 255, 0)},
            layer=4,
            panel_colours={"vein": (70, 130, 255)},  # pure blue would be hard to see on the field
        ),
        "the same vessels, by kind",
    ),
    "disc_cup": Field(
        regions.disc_cup, Mask({"rim": (150, 120, 40), "cup": (255, 235, 150)}, layer=1), "the optic disc"
    ),
    "lesions": Field(lesions.lesions, Mask(LESION_COLOURS, layer=2), "lesions, by kind"),
    "disc_xy": Field(
        geometry.disc_xy, Point(), "centre of the disc, (x, y) in pixels; may lie outside the frame"
    ),
    "fovea_xy": Field(
        geometry.fovea_xy, Point(), "centre of the fovea, (x, y) in pixels; may lie outside the frame"
    ),
    "graph": Field(
        geometry.graph,
        Table(
            {
                **dict.fromkeys(("x", "y", "radius"), Column("float32")),
                "parent": Column("int32", padding=-1),
                "kind": Column("uint8"),
                "visible": Column("bool"),
            }
        ),
        "the vessel trees, by node: `x`, `y` and `radius` in pixels, `parent` (-1 for a root), "
        "`kind` (1 artery, 2 vein) and `visible`",
    ),
    "instances": Field(
        lesions.instances,
        Table(
            {
                "kind": Column("uint8", classes=("none", *LESION_COLOURS)),
                "box_xyxy": Column("float32", width=4),
                "area_px": Column("int32"),
            }
        ),
        "the labelled lesions, one by one: `kind` as in `lesions`, `box_xyxy` and `area_px`",
        since=3,
    ),
    "lesion_ids": Field(lesions.lesion_ids, Ids(), "0 for none, or 1 + a lesion's index in its eye"),
    "findings": Field(
        findings,
        Values(
            {
                "retinopathy_grade": Classes(GRADES),
                "macular_oedema": Classes(OEDEMAS),
                "glaucoma": Classes(("no", "yes")),
                "quality": Classes(QUALITIES),
                **dict.fromkeys(("cup_disc_ratio", "crae_um", "crve_um", "avr"), float),
                **dict.fromkeys(("tortuosity", "fractal_dimension"), float),
            }
        ),
        "grades of retinopathy, macular oedema, glaucoma and quality, the cup-to-disc ratio, "
        "and the vessels' true calibres, tortuosity and fractal dimension; null where one cannot be had",
        since=3,
    ),
    "metadata": Field(
        metadata,
        Values(
            {
                **dict.fromkeys(("seed", "index", "shot", "generator_version"), int),
                **dict.fromkeys(("split", "preset", "label_style", "eye", "centre"), str),
                "conditions": list[str],
                "um_per_pixel": float,
                "parameters": Parameters,
                "projection": dict.fromkeys(PROJECTION, float),
            }
        ),
        "seed, split, index, eye, `conditions`, `um_per_pixel`, the settings' `parameters`, and more",
    ),
}


def fields_of(form: type[OneForm]) -> dict[str, OneForm]:
    return {name: field.form for name, field in FIELDS.items() if isinstance(field.form, form)}


# Each mask's classes in index order, with their colours.
CLASSES = {name: mask.classes for name, mask in fields_of(Mask).items()}
STORED = tuple(name for name, field in FIELDS.items() if field.form.stored)
PICTURES = (*fields_of(Photo), *CLASSES)
FILE_NAMES = {name: name + field.form.suffix for name, field in FIELDS.items() if field.form.suffix}
