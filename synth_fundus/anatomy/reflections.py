"""Spots that are no disease: the wet sheen of a young retina, and dust in the camera.

The numbers are estimates from the tuning images.
"""

import numpy as np

from ..kernels.numerics import perpendiculars, units
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, joined, spots
from .scatter import Population, cloud, mostly_small, on_vessels

WETNESS, GLINT_STRETCH = (0.4, 1.2), (1.5, 4)
# Beside the large vessels. A glint's distance from the wall is in its half-widths.
VESSEL_GLINTS, VESSEL_RADII_MM, REACH_MM = (25, 80), (0.028, 1.0), 5.5
GLINT_RADIUS_MM, FROM_WALL = (0.035, 0.2), (0.7, 1.8)
GLINT_STRENGTH, HALF_STRENGTH_MM = (0.4, 1.4), 0.12  # a broad glint is dimmer
# On an oval round the fovea, of which one side is the brighter.
RING_GLINTS, RING_HALF_WIDTH_MM, RING_HALF_HEIGHT_MM = 30, (1.2, 1.6), (1.0, 1.3)
RING_LOPSIDEDNESS, RING_SCATTER_MM, RING_GLINT_RADIUS_MM, RING_STRENGTH = 0.6, 0.05, (0.05, 0.12), (0.1, 0.5)

# Dust is out of focus: dark if it is on the sensor, and bright if it is on the lens. In aperture radii.
DUSTS = (
    Population("dark_dust", (0.008, 0.035), (0.2, 1.5), (1, 1.15)),
    Population("bright_dust", (0.022, 0.06), (0.2, 1.4), (1, 1.45)),
)
MOST_SPECKS, DUST_SCATTER = 5, 0.45  # of each kind


def young_sheen(graph: VesselGraph, stream: Stream) -> Spots:
    """The retina mirrors the flash where it slopes: beside large vessels, and round the fovea's pit."""
    wetness = stream.uniform(*WETNESS)
    return joined([_beside_vessels(graph, wetness, stream), _round_fovea(wetness, stream)])


def _beside_vessels(graph: VesselGraph, wetness: float, stream: Stream) -> Spots:
    nodes = on_vessels(stream, graph, int(stream.uniform(*VESSEL_GLINTS)), VESSEL_RADII_MM, REACH_MM)
    count, along = len(nodes), units(graph.xy[nodes] - graph.xy[graph.parent[nodes]])
    radius, side = mostly_small(stream, count, *GLINT_RADIUS_MM), np.sign(stream.uniforms(count, -1, 1))
    aside = side * (graph.radius[nodes] + radius * stream.uniforms(count, *FROM_WALL))
    return spots(
        "glint",
        graph.xy[nodes] + perpendiculars(along) * aside[:, None],
        stream.keys(count),
        radius=radius,
        along=along,
        stretch=stream.uniforms(count, *GLINT_STRETCH),
        strength=wetness * stream.uniforms(count, *GLINT_STRENGTH) / (1 + radius / HALF_STRENGTH_MM),
    )


def _round_fovea(wetness: float, stream: Stream) -> Spots:
    outward = units(cloud(stream, RING_GLINTS) + cloud(stream, 1, RING_LOPSIDEDNESS))
    oval = stream.uniform(*RING_HALF_WIDTH_MM), stream.uniform(*RING_HALF_HEIGHT_MM)
    return spots(
        "glint",
        outward * oval + cloud(stream, RING_GLINTS, RING_SCATTER_MM),
        stream.keys(RING_GLINTS),
        radius=stream.uniforms(RING_GLINTS, *RING_GLINT_RADIUS_MM),
        along=perpendiculars(outward),
        stretch=stream.uniforms(RING_GLINTS, *GLINT_STRETCH),
        strength=wetness * stream.uniforms(RING_GLINTS, *RING_STRENGTH),
    )


def dust(stream: Stream) -> Spots:
    parts = []
    for kind in DUSTS:
        xy = cloud(stream, 1 + stream.below(MOST_SPECKS), DUST_SCATTER)
        xy[0] /= 2  # so that one is always in the field
        parts.append(kind.at(xy, stream))
    return joined(parts)
