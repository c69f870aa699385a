"""Marks that are no disease: the wet sheen of a young retina, and dust in the camera."""

import numpy as np

from ..kernels.streams import Stream
from ..scene.camera import Framing
from ..scene.graph import VesselGraph
from ..scene.marks import Layer, Style, layer
from .scatter import cloud, mostly_small, on_vessels, units

SHEEN = Style((0.14, 0.36, 0.55), softness=1.5, raggedness=0.45, streaks=0.3, texture=0.7, texture_mm=0.045)
DUST = Style((0.2, 0.25, 0.3), softness=0.9, raggedness=0.08, spares_disc=False)


def young_sheen(graph: VesselGraph, stream: Stream) -> list[Layer]:
    """The retina mirrors the flash where it slopes: beside large vessels, and round the fovea's pit."""
    nodes = on_vessels(stream, graph, 25 + stream.below(70), (0.028, 1.0), 5.5)
    along = units(graph.xy[nodes] - graph.xy[graph.parent[nodes]])
    width = mostly_small(stream, len(nodes), 0.035, 0.24)
    aside = (graph.radius[nodes] + width * stream.uniforms(len(nodes), 0.7, 1.8)) * np.sign(
        stream.uniforms(len(nodes), -1, 1)
    )
    outward = units(cloud(stream, 30) + cloud(stream, 1, 0.6))
    ring = outward * (stream.uniform(1.2, 1.6), stream.uniform(1.0, 1.3)) + cloud(stream, 30, 0.05)
    brightness = stream.uniform(0.4, 1.2)
    return [
        layer(
            None,
            SHEEN,
            stream.key(),
            np.concatenate([graph.xy[nodes] + along[:, ::-1] * (1, -1) * aside[:, None], ring]),
            half_width=np.concatenate([width, stream.uniforms(30, 0.05, 0.12)]),
            along=np.concatenate([along, outward[:, ::-1] * (1, -1)]),
            stretch=stream.uniforms(len(nodes) + 30, 1.5, 4),
            strength=brightness
            * np.concatenate(
                [stream.uniforms(len(nodes), 0.3, 1) / (0.7 + 6 * width), stream.uniforms(30, 0.1, 0.5)]
            ),
        )
    ]


def dust(framing: Framing, stream: Stream) -> list[Layer]:
    """Out of focus: a dark spot if it is on the sensor, a bright one if it is on the lens."""
    count = 1 + stream.below(7)
    xy = np.array([framing.aim_x, framing.aim_y]) + cloud(stream, count, 0.45 * framing.field_radius)
    width = framing.field_radius * stream.uniforms(count, 0.008, 0.035)
    style = DUST if stream.chance(0.4) else DUST._replace(tint=(-0.2, -0.2, -0.2))
    return [layer(None, style, stream.key(), xy, half_width=width, strength=stream.uniforms(count, 0.3, 1.1))]
