"""The one table of a sample's fields. Samples, data sets, exports, releases and cards all read it."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from ..render.photograph import Photograph
from ..scene.marks import LESION_COLOURS
from . import geometry, regions, vessels
from .forms import Column, Form, Mask, Parameters, Photo, Point, Table, Values
from .metadata import metadata

WHITE = (255, 255, 255)
OneForm = TypeVar("OneForm", bound=Form)


class Field(NamedTuple):
    compute: Callable[[Photograph], Any]
    form: Form
    meaning: str  # Markdown, for cards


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
    "lesions": Field(regions.lesions, Mask(LESION_COLOURS, layer=2), "lesions, by kind"),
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
    "metadata": Field(
        metadata,
        Values(
            {
                **dict.fromkeys(("seed", "index", "generator_version"), int),
                **dict.fromkeys(("split", "preset", "label_style", "eye", "centre"), str),
                "conditions": list[str],
                "um_per_pixel": float,
                "parameters": Parameters,
            }
        ),
        "seed, split, index, eye, `conditions`, `um_per_pixel`, and the drawn `parameters`",
    ),
}


def fields_of(form: type[OneForm]) -> dict[str, OneForm]:
    return {name: field.form for name, field in FIELDS.items() if isinstance(field.form, form)}


# Each mask's classes in index order, with their colours.
CLASSES = {name: mask.classes for name, mask in fields_of(Mask).items()}
PICTURES = (*fields_of(Photo), *CLASSES)
FILE_NAMES = {name: name + field.form.suffix for name, field in FIELDS.items() if field.form.suffix}
