"""The course of the nerve fibres, which the larger vessels share.

They are modelled as the flow from a source at the disc to a sink far out on the temporal side: arcs
that pass above and below the macula and never cross the horizontal line beyond it.
"""

from ..kernels.compiled import inline
from ..kernels.numerics import Real, f32, unit

SINK_X_MM = f32(-8.0)
# Below 1, vessels open out towards the periphery and do not close on the sink.
VESSEL_SINK_STRENGTH = f32(0.55)
# The vessels' sink lies farther out than the fibres', and is spread over a radius.
VESSEL_SINK_X_MM, VESSEL_SINK_RADIUS_MM = f32(-12), f32(3)


@inline
def fibre_bearing(disc_x: Real, x: Real, y: Real) -> tuple[Real, Real]:
    """The direction in which the fibre through (x, y) leaves the disc; the same all along that fibre."""
    from_disc, from_sink = x - disc_x, x - SINK_X_MM
    return unit(from_disc * from_sink + y * y, y * (from_sink - from_disc))


@inline
def flow_to_disc(disc_x: Real, x: Real, y: Real) -> tuple[Real, Real]:
    """The way back to the disc from (x, y), as a vector of any length."""
    from_disc, from_sink = x - disc_x, x - VESSEL_SINK_X_MM
    # Each pulls in inverse proportion to its squared distance, and so in proportion to the other's.
    sink = VESSEL_SINK_STRENGTH * (from_disc * from_disc + y * y)
    source = from_sink * from_sink + y * y + VESSEL_SINK_RADIUS_MM * VESSEL_SINK_RADIUS_MM
    return from_sink * sink - from_disc * source, y * (sink - source)
