"""An eye: all that there is to know of it, and nothing of a camera."""

import math
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ..settings.checks import SettingError, check_choice, check_integer, refusal
from .checks import check_number, checked
from .graph import ARTERY, RADIUS_LIMITS_MM, VEIN, VesselGraph, checked_graph, with_short_segments
from .origin import Drawn
from .sphere import curvature_of
from .spots import GLINTS, LESION_COLOURS, RETINOPATHY, Spot, Spots, checked_spots
from .tissue import Cataract, Disc, OtherTissue, Tissue

AVERAGE_RADIUS_MM = 12.0  # half the usual axial length
MAX_TORSION = math.pi
AMBIGUOUS_CUPS = (0.4, 0.8)  # by default, no glaucomatous disc has a smaller cup, and no healthy one a larger
VESSEL_CONDITIONS = ("tortuous_vessels", "beaded_veins")
CONDITIONS = (
    *("retinopathy", "macular_degeneration", "glaucoma", "myopia", "cataract"),
    *VESSEL_CONDITIONS,
    "young_sheen",
)


@dataclass(frozen=True, eq=False, repr=False)
class Eye(Drawn):
    """Frozen and checked. Its methods return changed copies.

    Places are millimetres on the map of `sphere.py`, with the fovea at 0, the disc on the positive x axis
    and y downwards. Sizes are millimetres along the retina.
    """

    side: str  # left or right
    vessels: VesselGraph
    disc: Disc
    tissue: Any  # a `Tissue` or an `OtherTissue`
    lesions: Spots = field(default_factory=Spots)
    glints: Spots = field(default_factory=Spots)  # the wet sheen of a young retina
    cataract: Cataract = Cataract()
    torsion: float = 0.0  # radians by which the disc lies above the fovea
    radius: float = AVERAGE_RADIUS_MM  # of the globe; infinite for a flat retina
    conditions: tuple[str, ...] = ()  # those that the other fields show are kept in step with them

    def __post_init__(self) -> None:
        if not isinstance(self.tissue, Tissue | OtherTissue):
            raise SettingError(f"tissue must be that of a drawn eye, not a {type(self.tissue).__name__}")
        vars(self).update(
            side=check_choice("side", self.side, ("left", "right")),
            vessels=checked_graph(self.vessels),
            disc=checked("disc", self.disc, Disc),
            tissue=checked("tissue", self.tissue, cast(type[tuple], type(self.tissue))),
            lesions=checked_spots("lesions", self.lesions, LESION_COLOURS),
            glints=checked_spots("glints", self.glints, GLINTS),
            cataract=checked("cataract", self.cataract, Cataract),
            torsion=check_number("torsion", self.torsion, -MAX_TORSION, MAX_TORSION),
            radius=check_number("radius", self.radius, 10, math.inf),
        )
        if not isinstance(self.tissue, Tissue):
            self.tissue.check_shape(self.disc, self.radius)
        vars(self).update(vessels=with_short_segments(self.vessels), conditions=self._true_conditions())

    def _true_conditions(self) -> tuple[str, ...]:
        if not isinstance(self.conditions, tuple | list):
            raise refusal("conditions", "a tuple of names", self.conditions)
        named = [check_choice("each of conditions", name, CONDITIONS) for name in self.conditions]
        shown = {
            "retinopathy": self.lesions.are(RETINOPATHY).any(),
            "macular_degeneration": self.lesions.are(("druse", "macular_atrophy")).any(),
            "cataract": self.cataract != Cataract(),
            "young_sheen": len(self.glints) > 0,
        }
        return tuple(name for name in dict.fromkeys([*named, *shown]) if shown.get(name, True))

    def __repr__(self) -> str:
        parts = f"{len(self.vessels.parent)} nodes, {len(self.lesions)} lesions, conditions={self.conditions}"
        return f"Eye({self.side}, {parts})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, vessels=state["vessels"].frozen())

    @property
    def curvature(self) -> float:
        return curvature_of(self.radius)

    def with_calibres(self, arteries: float = 1.0, veins: float = 1.0) -> "Eye":
        """With every artery and every vein so many times as wide."""
        radius, (thinnest, widest) = self.vessels.radius.copy(), RADIUS_LIMITS_MM
        for name, factor, kind in (("arteries", arteries, ARTERY), ("veins", veins, VEIN)):
            radius[self.vessels.kind == kind] *= check_number(name, factor, 0.3, 3)
            if radius.max(initial=0) > widest:
                raise refusal(name, f"small enough to keep every radius within {widest} mm", factor)
        return self.replace(vessels=self.vessels._replace(radius=np.maximum(radius, thinnest)))

    def with_cup(self, ratio: float) -> "Eye":
        """With a cup that is this share of the disc. The rim keeps its shape.

        A cup that leaves no doubt also decides whether the eye has glaucoma.
        """
        ratio = check_number("ratio", ratio, 0.05, 0.95)
        rim = (1 - ratio) / (1 - self.disc.cup_ratio)
        disc = self.disc._replace(cup_ratio=ratio, cup_x=self.disc.cup_x * rim, cup_y=self.disc.cup_y * rim)
        conditions = self.conditions
        if ratio < AMBIGUOUS_CUPS[0]:
            conditions = tuple(name for name in conditions if name != "glaucoma")
        elif ratio > AMBIGUOUS_CUPS[1]:
            conditions += ("glaucoma",)
        return self.replace(disc=disc, conditions=conditions)

    def with_lesion(self, lesion: Spot) -> "Eye":
        return self.replace(lesions=self.lesions + checked_spots("lesion", [lesion], LESION_COLOURS))

    def without_lesion(self, index: int) -> "Eye":
        count = len(self.lesions)
        if not count:
            raise SettingError("this eye has no lesion to remove")
        index = check_integer("index", index, -count, count - 1) % count
        return self.replace(lesions=self.lesions[np.arange(count) != index])

    def with_vessels(self, xy: ArrayLike, parent: ArrayLike, radius: ArrayLike, kind: ArrayLike) -> "Eye":
        """With these trees in place of its own, and without what belonged to those."""
        graph: Any = (xy, parent, radius, kind)
        conditions = tuple(name for name in self.conditions if name not in VESSEL_CONDITIONS)
        return self.replace(vessels=VesselGraph(*graph), glints=Spots(), conditions=conditions)
