"""Proliferative retinopathy: new vessels, the fibrosis and bleeding that follow, and the laser's scars.

The numbers are estimates, not measurements.
"""

import numpy as np

from ..kernels.numerics import norms, units
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, spots
from ..scene.tissue import Disc
from .scatter import LARGE_RADII_MM, Course, Population, along_fibres, any_ways, cloud, on_vessels

FRONDS = Population("new_vessels", (0.45, 1.0), (0.8, 1.2), (1, 1.4))
MOST_FURTHER_FRONDS, FROND_REACH_MM = 5, 6.0
# The first frond is on the disc's temporal side, or on a vessel near the posterior pole.
ON_DISC_CHANCE, ON_DISC_OFFSET_MM, ON_DISC_SCATTER_MM = 0.45, 0.4, 0.3
FIRST_VESSEL_RADII_MM, FIRST_REACH_MM = (0.02, 1.0), 3.0

BANDS = Population("fibrosis", (0.18, 0.7), (0.5, 1.5), (2, 4.5))
FIBROSIS_CHANCE, BANDS_OF_FROND, BAND_SCATTER_MM, BAND_ASKEW = 0.4, 2, 0.45, 0.35

POOLS = Population("preretinal_haemorrhage", (0.4, 1.9), (0.7, 1.3), (1.1, 1.7))
POOL_CHANCE, MOST_POOLS, POOL_CENTRE_MM, POOL_SCATTER_MM = 0.5, 3, (1.5, 1.5), 2.0

LASER_CHANCE, BURN_RADIUS_MM, BURN_SIZE, BURN_STRETCH = 0.35, (0.14, 0.32), (0.65, 1.25), (1, 1.35)
BURN_PITCH, BURN_SCATTER, BURNT_SHARE = 3.6, 0.22, 0.8  # in burn radii; in pitches; of the lattice
SCAR_AGE, SCAR_STRENGTH = (0.55, 1.25), (0.6, 1.15)  # their product is the strength; old scars are stronger
SPARED_MACULA_MM, SPARED_DISC_MM = (4.0, 5.2), 1.8
TREATED_RADIUS_MM, TREATED_EDGE_MM = 20.0, 5.0  # on the map; the burns thin out over the second


def proliferation(
    severity: float, onset: float, course: VesselGraph, disc: Disc, stream: Stream
) -> list[Spots]:
    own = stream.branch("new vessels")
    roots = _roots(Course(onset, MOST_FURTHER_FRONDS).count_at(severity, own), course, disc, own)
    return [
        FRONDS.at(roots, own),
        _fibrosis(roots, disc, stream.branch("fibrosis")),
        _preretinal_haemorrhages(stream.branch("preretinal")),
        _laser_scars(disc, stream.branch("laser")),
    ]


def _roots(further: int, course: VesselGraph, disc: Disc, stream: Stream) -> np.ndarray:
    on_disc = np.array([[disc.x - ON_DISC_OFFSET_MM, 0]]) + cloud(stream, 1, ON_DISC_SCATTER_MM)
    beside_disc = course.xy[on_vessels(stream, course, 1, FIRST_VESSEL_RADII_MM, FIRST_REACH_MM)]
    first = on_disc if stream.chance(ON_DISC_CHANCE) or not len(beside_disc) else beside_disc
    return np.concatenate(
        [first, course.xy[on_vessels(stream, course, further, LARGE_RADII_MM, FROND_REACH_MM)]]
    )


def _fibrosis(roots: np.ndarray, disc: Disc, stream: Stream) -> Spots:
    """Pale bands that grow from the fronds, along the arcades."""
    if not stream.chance(FIBROSIS_CHANCE):
        return Spots()
    xy = np.repeat(roots, BANDS_OF_FROND, axis=0) + cloud(
        stream, BANDS_OF_FROND * len(roots), BAND_SCATTER_MM
    )
    along = along_fibres(disc.x, xy) + cloud(stream, len(xy), BAND_ASKEW)
    return BANDS.at(xy, stream, units(along))


def _preretinal_haemorrhages(stream: Stream) -> Spots:
    """Blood that pools in front of the retina, most often below the macula."""
    count = stream.chance(POOL_CHANCE) * (1 + stream.below(MOST_POOLS))
    return POOLS.at(cloud(stream, count, POOL_SCATTER_MM) + POOL_CENTRE_MM, stream, np.array([1.0, 0.0]))


def _laser_scars(disc: Disc, stream: Stream) -> Spots:
    """In a treated eye, burns in loose rows over the periphery, which spare macula and disc."""
    if not stream.chance(LASER_CHANCE):
        return Spots()
    radius = stream.uniform(*BURN_RADIUS_MM)
    pitch = BURN_PITCH * radius
    reach = int(TREATED_RADIUS_MM / pitch)
    rows, columns = np.mgrid[-reach:reach, -reach:reach].reshape(2, -1)
    xy = pitch * (np.column_stack([columns + rows % 2 / 2, rows]) + cloud(stream, len(rows), BURN_SCATTER))
    spared = (norms(xy) < stream.uniform(*SPARED_MACULA_MM)) | (norms(xy - (disc.x, 0)) < SPARED_DISC_MM)
    share = BURNT_SHARE * np.minimum((TREATED_RADIUS_MM - norms(xy)) / TREATED_EDGE_MM, 1)
    xy = xy[~spared & (stream.uniforms(len(xy)) < share)]
    return spots(
        "laser_scar",
        xy,
        stream.keys(len(xy)),
        radius=radius * stream.uniforms(len(xy), *BURN_SIZE),
        stretch=stream.uniforms(len(xy), *BURN_STRETCH),
        along=any_ways(stream, len(xy)),
        strength=stream.uniform(*SCAR_AGE) * stream.uniforms(len(xy), *SCAR_STRENGTH),
    )
