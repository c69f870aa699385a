"""What a grader would conclude from the lesions and the vessels that a photograph shows."""

import numpy as np

from ..render.photograph import Photograph
from ..render.strokes import RADIUS, X, Y
from ..render.view import to_map
from ..scene import spots
from ..scene.graph import VEIN
from ..scene.sphere import distances
from .lesions import labelled, lesion_ids
from .regions import is_seen
from .vessels import visible_nodes

GRADES = ("none", "mild", "moderate", "severe", "proliferative")
OEDEMAS = ("none", "exudates away from the fovea", "exudates near the fovea")
# The international scale (Wilkinson et al. 2003) calls either of these severe, as it does a microvascular
# abnormality.
MANY_HAEMORRHAGES, BEADED_QUADRANTS = 20, 2  # more than so many in each quadrant; at least so many
# A bead is a node of a large vein that is wider than the one before it. These are estimates.
BEADED_RADIUS_MM, BEAD_SWELLING, BEAD_SWELLING_PX, BEADS_OF_QUADRANT = 0.025, 1.1, 0.15, 3


def retinopathy_grade(photograph: Photograph) -> int:
    eye = photograph.scene.eye
    shown = eye.lesions[labelled(photograph) - 1]
    signs = shown[shown.are(spots.RETINOPATHY)]
    if not len(signs):
        return GRADES.index("none")
    if signs.are(spots.PROLIFERATIONS).any():
        return GRADES.index("proliferative")
    haemorrhages = signs.table[signs.are(spots.HAEMORRHAGES), spots.X : spots.Y + 1]
    is_bleeding = (_by_quadrant(haemorrhages, eye.disc.x) > MANY_HAEMORRHAGES).all()
    is_beaded = (_by_quadrant(_beads(photograph), eye.disc.x) >= BEADS_OF_QUADRANT).sum() >= BEADED_QUADRANTS
    if is_bleeding or is_beaded or signs.are(["microvascular_abnormality"]).any():
        return GRADES.index("severe")
    return GRADES.index("mild" if signs.are(["microaneurysm"]).all() else "moderate")


def macular_oedema(photograph: Photograph, fovea_xy: tuple[float, float]) -> int | None:
    """IDRiD's rule: by whether a hard exudate lies within one disc diameter of the fovea."""
    eye, shown = photograph.scene.eye, labelled(photograph)
    exudates = shown[eye.lesions.are(["hard_exudate"])[shown - 1]]
    if len(exudates):
        is_exudate = np.zeros(1 + len(eye.lesions), bool)
        is_exudate[exudates] = True
        ids = lesion_ids(photograph)
        marked = np.flatnonzero(ids != 0)
        rows, columns = np.divmod(marked[is_exudate[ids.ravel()[marked]]], ids.shape[1])
        nearest = distances(eye.curvature, *to_map(photograph.view, columns, rows), 0.0, 0.0).min()
        if nearest <= eye.disc.half_width + eye.disc.half_height:
            return OEDEMAS.index("exudates near the fovea")
    return int(len(exudates) > 0) if is_seen(photograph, *np.array([fovea_xy]).T)[0] else None


def _by_quadrant(xy: np.ndarray, disc_x: float) -> np.ndarray:
    """The quadrants meet at the disc."""
    return np.bincount(2 * (xy[:, 0] > disc_x) + (xy[:, 1] > 0), minlength=4)


def _beads(photograph: Photograph) -> np.ndarray:
    graph, nodes = photograph.scene.eye.vessels, photograph.vessels.nodes
    before = graph.radius.take(graph.parent)
    swollen = (
        (graph.kind == VEIN)
        & (graph.parent >= 0)
        & (graph.radius > np.maximum(BEAD_SWELLING * before, BEADED_RADIUS_MM))
    )
    beads = np.flatnonzero(swollen & visible_nodes(photograph))
    swelling_px = nodes[beads, RADIUS] * (1 - before[beads] / graph.radius[beads])
    return graph.xy[
        beads[(swelling_px >= BEAD_SWELLING_PX) & is_seen(photograph, nodes[beads, X], nodes[beads, Y])]
    ]
