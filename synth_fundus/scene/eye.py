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
AMBIGUOUS_CUPS = (
    0.4,
    0.8,
)  # by default, few glaucomatous discs have a smaller cup, and no healthy one a larger
VESSEL_CONDITIONS = ("tortuous_vessels", "beaded_veins")
CONDITIONS = (
    *("retinopathy", "macular_degeneration", "glaucoma", "myopia", "cataract"),
    *VESSEL_CONDITIONS,
    "young_sheen",
)


@dataclass(frozen=True, eq=False, repr=False)
class Eye(Drawn):
    """The anatomy and the diseases of one eye, independent of any camera.

    Get one from `draw_eye`. An eye is immutable, and its methods return changed copies, whose values are
    checked. Positions are millimetres on a flat map of the retina, with the fovea at (0, 0), the disc on the
    positive x axis and y pointing down. Sizes are millimetres along the retina. See docs/eyes.md#coordinates.

    Args:
        side: `"left"` or `"right"`.
        vessels: The vessel trees, as a named tuple of the four arrays that `with_vessels` takes.
        disc: The position, size and shape of the optic disc and its cup, as a named tuple.
        tissue: The colours and textures of the retina, as a named tuple taken from a drawn eye.
        lesions: A sequence of up to 20,000 `Lesion`s. By default there are none.
        glints: The bright reflections that give a young retina its wet sheen. By default there are none.
        cataract: The haze, the blur and the loss of blue light that a cloudy lens causes, as a named tuple.
        torsion: The rotation of the eye in radians. A positive angle lifts the disc above the fovea.
        radius: The radius of the eyeball in millimetres, at least 10. Infinity gives a flat retina.
        conditions: The names of the eye's conditions. `retinopathy`, `macular_degeneration`, `cataract` and
            `young_sheen` are added or removed automatically, to agree with the other fields.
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
        """The constant of the retina's map, 1 / (2 × `radius`)². It is 0 for a flat retina."""
        return curvature_of(self.radius)

    def with_calibres(self, arteries: float = 1.0, veins: float = 1.0) -> "Eye":
        """Make the vessels wider or narrower.

        Args:
            arteries: The factor for the width of every artery, from 0.3 to 3.
            veins: The factor for the width of every vein, from 0.3 to 3.

        Returns:
            A changed copy of the eye. No radius in it is smaller than 0.0005 mm.

        Raises:
            SettingError: A factor is outside its limits, or would make a radius larger than 0.5 mm.
        """
        radius, (thinnest, widest) = self.vessels.radius.copy(), RADIUS_LIMITS_MM
        for name, factor, kind in (("arteries", arteries, ARTERY), ("veins", veins, VEIN)):
            radius[self.vessels.kind == kind] *= check_number(name, factor, 0.3, 3)
            if radius.max(initial=0) > widest:
                raise refusal(name, f"small enough to keep every radius within {widest} mm", factor)
        return self.replace(vessels=self.vessels._replace(radius=np.maximum(radius, thinnest)))

    def with_cup(self, ratio: float) -> "Eye":
        """Change the size of the optic cup. The rim of the disc keeps its shape.

        Args:
            ratio: The cup's diameter divided by the disc's, from 0.05 to 0.95. Above 0.8 the copy has
                glaucoma, and below 0.4 it has none. In between, it has glaucoma if this eye does.

        Returns:
            A changed copy of the eye.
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
        """Add one lesion.

        Args:
            lesion: The `Lesion` to add at the end of `lesions`. See docs/eyes.md#lesions for its fields.

        Returns:
            A changed copy of the eye.
        """
        return self.replace(lesions=self.lesions + checked_spots("lesion", [lesion], LESION_COLOURS))

    def without_lesion(self, index: int) -> "Eye":
        """Remove one lesion.

        Args:
            index: The position of the lesion in `lesions`. A negative index counts from the end.

        Returns:
            A changed copy of the eye.
        """
        count = len(self.lesions)
        if not count:
            raise SettingError("this eye has no lesion to remove")
        index = check_integer("index", index, -count, count - 1) % count
        return self.replace(lesions=self.lesions[np.arange(count) != index])

    def with_vessels(self, xy: ArrayLike, parent: ArrayLike, radius: ArrayLike, kind: ArrayLike) -> "Eye":
        """Replace the vessels with your own trees, of up to 200,000 nodes in all.

        Args:
            xy: The position of each node on the map of the retina, as N×2 millimetres from -45 to 45.
            parent: The index of each node's parent, or -1 for a root. A node must come after its parent.
            radius: The vessel's radius at each node, from 0.0005 to 0.5 mm.
            kind: For each node, 1 for an artery or 2 for a vein. A node must have its parent's kind.

        Returns:
            A changed copy of the eye, in which segments longer than 1.5 mm are divided by extra nodes. It
            has no `glints`, and neither of the conditions `tortuous_vessels` and `beaded_veins`.
        """
        graph: Any = (xy, parent, radius, kind)
        conditions = tuple(name for name in self.conditions if name not in VESSEL_CONDITIONS)
        return self.replace(vessels=VesselGraph(*graph), glints=Spots(), conditions=conditions)
