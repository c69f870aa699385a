"""Diabetic retinopathy: which signs an eye has at each severity.

Each sign has a stream of its own, and severity sets only how many of its spots there are. The numbers are
fitted to IDRiD's tuning images, but for those of severe disease, which are estimates.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.numerics import norms, units
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, X, Y
from ..scene.tissue import Disc
from .exudates import exudates
from .proliferation import proliferation
from .scatter import (
    CAPILLARY_RADII_MM,
    LARGE_RADII_MM,
    Course,
    Population,
    Range,
    along_fibres,
    beside_vessels,
    cloud,
    common_ground,
)

MILD, MODERATE, SEVERE, PROLIFERATIVE = 1, 2, 3, 4
# The severity at which each grade of the international scale begins, and at which the last one ends.
GRADE_ONSETS = {MILD: 0.0, MODERATE: 0.2, SEVERE: 0.6, PROLIFERATIVE: 0.8, PROLIFERATIVE + 1: 1.0}
AVASCULAR_RADIUS_MM = 0.25  # round the fovea, where nothing bleeds
THIN_FIBRES_RADIUS_MM = 1.2  # round the fovea, where the nerve-fibre layer is too thin for its lesions


class Sign(NamedTuple):
    spots: Population
    course: Course
    vessel_radii_mm: Range  # of the vessels that it lies beside
    scatter_mm: float  # from those, as a deviation
    reach_mm: float = 8.5  # from the posterior pole
    among_fibres: bool = False  # and drawn out along them


_BLEEDING = GRADE_ONSETS[MODERATE]
SIGNS = {
    "microaneurysms": Sign(
        Population("microaneurysm", (0.017, 0.048), (0.2, 1.3), (1, 1.2)),
        Course(0, 320),
        CAPILLARY_RADII_MM,
        0.15,
    ),
    "dots": Sign(
        Population("dot_haemorrhage", (0.036, 0.085), (0.15, 1.2), (1.15, 2.2)),
        Course(_BLEEDING, 60),
        CAPILLARY_RADII_MM,
        0.15,
    ),
    "blots": Sign(
        Population("blot_haemorrhage", (0.06, 0.28), (0.32, 1.3), (1, 1.7)),
        Course(_BLEEDING, 55),
        CAPILLARY_RADII_MM,
        0.3,
    ),
    "large blots": Sign(
        Population("blot_haemorrhage", (0.25, 0.8), (0.45, 1.7), (1, 1.9)),
        Course(_BLEEDING, 6, 0),
        CAPILLARY_RADII_MM,
        0.3,
    ),
    "fading blots": Sign(
        Population("blot_haemorrhage", (0.1, 0.5), (0.08, 0.28), (1, 2)),
        Course(_BLEEDING, 30, 0.3),
        CAPILLARY_RADII_MM,
        0.5,
    ),
    "fading wool": Sign(
        Population("cotton_wool_spot", (0.12, 0.45), (0.08, 0.25), (0.8, 2)),
        Course(_BLEEDING, 20, 0.3),
        LARGE_RADII_MM,
        1.0,
        among_fibres=True,
    ),
    "flames": Sign(
        Population("flame_haemorrhage", (0.04, 0.4), (0.3, 1.5), (1.5, 4)),
        Course(_BLEEDING, 16, 0),
        LARGE_RADII_MM,
        0.3,
        reach_mm=7,
        among_fibres=True,
    ),
    "wool": Sign(
        Population("cotton_wool_spot", (0.085, 0.36), (0.45, 1.6), (0.8, 2.0)),
        Course(_BLEEDING, 18, 0.05),
        LARGE_RADII_MM,
        0.8,
        reach_mm=7.5,
        among_fibres=True,
    ),
}
# A cotton-wool spot is an infarct, and often bleeds at its edge.
INFARCT_BLEEDING = Population("flame_haemorrhage", (0.04, 0.2), (0.3, 1.1), (1, 2.5))
INFARCT_BLEEDING_CHANCE, INFARCT_BLEEDING_MM = 0.35, 0.25

# Plain signs, by their number, that make sure that an eye shows its grade.
FIRST_SIGNS = {
    MILD: (Population("microaneurysm", (0.042, 0.056), (1.1, 1.4)), 3),
    MODERATE: (Population("blot_haemorrhage", (0.1, 0.18), (0.8, 1.2), (1, 1.5)), 2),
    SEVERE: (Population("microvascular_abnormality", (0.22, 0.4), (0.9, 1.3), (1, 1.5)), 2),
}

# The many haemorrhages of some severe eyes. The scale asks for more than 20 in each quadrant.
QUADRANT_BLEEDING = Population("dot_haemorrhage", (0.05, 0.15), (0.4, 1.1), (1.2, 1.8))
QUADRANT_BLEEDING_CHANCE, HAEMORRHAGES_OF_QUADRANT = 0.4, (26, 44)
NEAREST_TO_DISC_MM, QUADRANT_DEPTH_MM, TEMPORAL_DEPTH_MM = 1.4, 5.5, 2.5  # the last is added on that side
QUADRANTS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])


def severity_of_grade(grade: int, share: float) -> float:
    """`share` of the way through the grade."""
    return GRADE_ONSETS[grade] + share * (GRADE_ONSETS[grade + 1] - GRADE_ONSETS[grade])


def retinopathy(severity: float, course: VesselGraph, disc: Disc, stream: Stream) -> list[Spots]:
    """Microaneurysms come first; each further sign needs more severity, and varies between eyes."""
    signs = [
        first.at(common_ground(own := stream.branch(f"grade {grade}"), count), own)
        for grade, (first, count) in FIRST_SIGNS.items()
        if severity >= GRADE_ONSETS[grade]
    ]
    scattered = {
        name: _beside_vessels(sign, severity, course, disc, stream.branch(name))
        for name, sign in SIGNS.items()
        if severity >= sign.course.onset
    }
    signs += scattered.values()
    if severity >= GRADE_ONSETS[MODERATE]:
        signs.append(_bleeding_infarcts(scattered["wool"], disc, stream.branch("infarcts")))
        signs += exudates(severity, GRADE_ONSETS[MODERATE], stream.branch("exudates"))
    if severity >= GRADE_ONSETS[SEVERE]:
        signs.append(_in_every_quadrant(disc, stream.branch("quadrants")))
    if severity >= GRADE_ONSETS[PROLIFERATIVE]:
        signs += proliferation(severity, GRADE_ONSETS[PROLIFERATIVE], course, disc, stream)
    return signs


def _beside_vessels(sign: Sign, severity: float, course: VesselGraph, disc: Disc, stream: Stream) -> Spots:
    if not (count := sign.course.count_at(severity, stream)):
        return Spots()
    xy = beside_vessels(stream, course, count, sign.vessel_radii_mm, sign.reach_mm, sign.scatter_mm)
    if not sign.among_fibres:
        return sign.spots.at(xy, stream)[norms(xy) > AVASCULAR_RADIUS_MM]
    has_fibres = (norms(xy) > THIN_FIBRES_RADIUS_MM) & (norms(xy - (disc.x, 0)) > disc.half_height)
    return sign.spots.at(xy, stream, along_fibres(disc.x, xy))[has_fibres]


def _bleeding_infarcts(wool: Spots, disc: Disc, stream: Stream) -> Spots:
    xy = wool.table[:, X : Y + 1] + cloud(stream, len(wool), INFARCT_BLEEDING_MM)
    bleeds = stream.uniforms(len(xy)) < INFARCT_BLEEDING_CHANCE
    return INFARCT_BLEEDING.at(xy, stream, along_fibres(disc.x, xy))[bleeds]


def _in_every_quadrant(disc: Disc, stream: Stream) -> Spots:
    if not stream.chance(QUADRANT_BLEEDING_CHANCE):
        return Spots()
    count = len(QUADRANTS) * int(stream.uniform(*HAEMORRHAGES_OF_QUADRANT))
    outward = units(np.abs(cloud(stream, count))) * np.resize(QUADRANTS, (count, 2))
    depth = stream.uniforms(count) * (QUADRANT_DEPTH_MM - TEMPORAL_DEPTH_MM * outward[:, 0])
    xy = np.array([disc.x, 0]) + outward * (NEAREST_TO_DISC_MM + depth)[:, None]
    return QUADRANT_BLEEDING.at(xy, stream)[norms(xy) > AVASCULAR_RADIUS_MM]
