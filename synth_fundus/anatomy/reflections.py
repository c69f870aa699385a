"""Spots that are no disease: the wet sheen of a young retina, and dust in the camera.

The numbers are estimates from the tuning images.
"""

import numpy as np

from ..kernels.numerics import perpendiculars, units
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, joined, spots
from .scatter import Population, any_ways, cloud, mostly_small, on_vessels

WETNESS, GLINT_STRETCH = (0.4, 1.5), (2, 5)
# Beside the large vessels. A glint's distance from the wall is in its half-widths.
VESSEL_GLINTS, VESSEL_RADII_MM, REACH_MM = (20, 70), (0.028, 1.0), 5.5
GLINT_RADIUS_MM, FROM_WALL = (0.035, 0.2), (0.7, 1.8)
GLINT_STRENGTH, HALF_STRENGTH_MM = (0.4, 1.4), 0.18  # a broad glint is dimmer
# In broad patches, where the retina swells round the macula. They lie along that ring.
PATCHES = Population("glint", (0.1, 0.42), (0.3, 1.2), (1, 3.5))
MOST_PATCHES, PATCH_FROM_FOVEA_MM = 14, (1.6, 6.0)
# On an oval round the fovea, of which one side is the brighter.
RING_GLINTS, RING_HALF_WIDTH_MM, RING_ROUNDNESS = 30, (0.8, 1.6), (0.75, 1.0)
RING_LOPSIDEDNESS, RING_SCATTER_MM, RING_GLINT_RADIUS_MM, RING_STRENGTH = 0.8, 0.025, (0.04, 0.1), (0.2, 0.8)

# Dust is out of focus: dark if it is on the sensor, and bright if it is on the lens. In aperture radii.
DUSTS = {  # with the most specks of each
    Population("dark_dust", (0.008, 0.035), (0.12, 1.3), (1, 1.3)): 12,
    Population("bright_dust", (0.022, 0.07), (0.2, 1.4), (1, 1.45)): 5,
}
DUST_SCATTER = 0.45


def young_sheen(graph: VesselGraph, stream: Stream) -> Spots:
    """The retina mirrors the flash where it slopes: beside large vessels, and round the fovea's pit."""
    wetness = stream.uniform(*WETNESS)
    return joined([_beside_vessels(graph, wetness, stream), _round_fovea(wetness, stream), _patches(stream)])


def _patches(stream: Stream) -> Spots:
    outward = any_ways(stream, stream.below(MOST_PATCHES + 1))
    xy = outward * stream.uniforms(len(outward), *PATCH_FROM_FOVEA_MM)[:, None]
    return PATCHES.at(xy, stream, perpendiculars(outward))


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
    oval = stream.uniform(*RING_HALF_WIDTH_MM) * np.array([1, stream.uniform(*RING_ROUNDNESS)])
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
    for kind, most in DUSTS.items():
        xy = cloud(stream, 1 + stream.below(most), DUST_SCATTER)
        xy[0] /= 2  # so that one is always in the field
        parts.append(kind.at(xy, stream))
    return joined(parts)
