"""Spots that are no disease: the wet sheen of a young retina, and dust in the camera."""

import numpy as np

from ..kernels.numerics import perpendiculars, units
from ..kernels.streams import Stream
from ..scene.graph import VesselGraph
from ..scene.spots import Spots, spots
from .scatter import cloud, mostly_small, on_vessels


def young_sheen(graph: VesselGraph, stream: Stream) -> Spots:
    """The retina mirrors the flash where it slopes: beside large vessels, and round the fovea's pit."""
    nodes = on_vessels(stream, graph, 25 + stream.below(70), (0.028, 1.0), 5.5)
    along = units(graph.xy[nodes] - graph.xy[graph.parent[nodes]])
    width = mostly_small(stream, len(nodes), 0.035, 0.24)
    aside = (graph.radius[nodes] + width * stream.uniforms(len(nodes), 0.7, 1.8)) * np.sign(
        stream.uniforms(len(nodes), -1, 1)
    )
    outward = units(cloud(stream, 30) + cloud(stream, 1, 0.6))
    ring = outward * (stream.uniform(1.2, 1.6), stream.uniform(1.0, 1.3)) + cloud(stream, 30, 0.05)
    strength = [stream.uniforms(len(nodes), 0.3, 1) / (0.7 + 6 * width), stream.uniforms(30, 0.1, 0.5)]
    return spots(
        "glint",
        np.concatenate([graph.xy[nodes] + perpendiculars(along) * aside[:, None], ring]),
        stream.keys(len(nodes) + 30),
        radius=np.concatenate([width, stream.uniforms(30, 0.05, 0.12)]),
        along=np.concatenate([along, perpendiculars(outward)]),
        stretch=stream.uniforms(len(nodes) + 30, 1.5, 4),
        strength=stream.uniform(0.4, 1.2) * np.concatenate(strength),
    )


def dust(stream: Stream) -> Spots:
    """Out of focus: dark spots if it is on the sensor, bright ones if it is on the lens."""
    count, kind = 1 + stream.below(7), "bright_dust" if stream.chance(0.4) else "dark_dust"
    radius, strength = stream.uniforms(count, 0.008, 0.035), stream.uniforms(count, 0.3, 1.1)
    xy = cloud(stream, count, 0.45)
    xy[0] /= 2  # so that one is always in the field
    return spots(kind, xy, stream.keys(count), radius=radius, strength=strength)
