"""Where branches are needed, coarse to fine: on the disc, at the periphery, in gaps, and round the fovea.

Constants are fitted to the tuning images.
"""

import math

import numpy as np

from ..kernels.compiled import inline, kernel
from ..kernels.lanes import keep_loops_small
from ..kernels.numerics import direction, length
from ..kernels.streams import Stream, jitter, subkey
from ..scene.graph import ARTERY, VEIN
from ..scene.keys import BranchDraw
from .forest import Forest, has_node
from .joining import MAX_STEPS, join

# Trees fill this ellipse, which holds the widest field whether it is aimed at the fovea or the disc.
REGION_X_MM, REGION_HALF_WIDTH_MM, REGION_HALF_HEIGHT_MM = 2.4, 12.2, 10.0

# Outlets are the vessels that leave the region. A play is a share of the spacing, or of the value.
OUTLETS, OUTLET_PLAY = 32, 0.8
OUTLET_STRIDE = 13  # striding round the rim lets early outlets become trunks that later ones share
OUTLET_REACH_MM, OUTLET_SLANT = 8.0, 2.2
OUTLET_FLOW, OUTLET_FLOW_PLAY = 80.0, 0.6  # in nodes' worth
FIRST_FLOW_DRAW = 100  # past the draws of the outlets' places

# Points are tried on a grid of each spacing in turn. What follows it is in spacings.
SPACINGS_MM = (3.4, 2.2, 1.35, 0.82)
GRID_STRIDE = 7919  # a prime, so that no side is served first
GAP, GAP_GROWTH_PER_MM = 0.36, 0.028  # a point needs a vessel if none is this near; more, away from the fovea
GAP_TO_OTHER_KIND = 0.45  # against that gap
GAP_REACH = 2.0
SPARED_FOVEA_MM, SPARED_FOVEA_SPACINGS = 0.3, 0.45  # their sum is a radius in which no point is tried
# Long branches run with the fibres; twigs leave their parent nearly square.
SLANT_PER_MM, MAX_SLANT = 0.5, 1.8

RING_VESSELS, RING_PLAY = 12, 0.3
RING_RADIUS_MM = 0.45
RING_ENDS, RING_ENDS_PLAY = 1.15, 0.25  # in ring radii
RING_GAP_MM, RING_REACH_MM, RING_SLANT = 0.3, 2.0, 0.5
RING_TURN_DRAW = -1  # apart from the draws of its vessels

# Twigs cross the disc's rim all round. Their tips lie so many mm from its centre.
DISC_TWIGS, DISC_TWIG_TIPS_MM, DISC_TWIG_PLAY = 18, 1.45, 0.4
DISC_TWIG_GAP_MM, DISC_TWIG_REACH_MM, DISC_TWIG_SLANT = 0.22, 2.0, 5.0
DISC_TWIG_FLOW = 8.0  # on average


def grow_branches(forest: Forest, disc_x: float, density: float, stream: Stream) -> None:
    path = np.empty((MAX_STEPS, 2), np.float32)
    _ring_disc(forest, path, disc_x, stream.key())
    _reach_periphery(forest, path, disc_x, stream.key())
    for spacing in SPACINGS_MM:
        _fill_gaps(forest, path, disc_x, spacing / density, stream.key())
    _ring_fovea(forest, path, disc_x, stream.key())


@kernel
def _reach_periphery(forest: Forest, path: np.ndarray, disc_x: float, key: int) -> None:
    for outlet in range(OUTLETS):
        place = (outlet * OUTLET_STRIDE) % OUTLETS + OUTLET_PLAY * jitter(key, outlet)
        cos, sin = direction(math.tau * place / OUTLETS)
        x, y = REGION_X_MM + REGION_HALF_WIDTH_MM * cos, REGION_HALF_HEIGHT_MM * sin
        kind = ARTERY + outlet % 2
        tip = join(forest, path, kind, disc_x, x, y, OUTLET_REACH_MM, OUTLET_SLANT, subkey(key, outlet))
        if tip >= 0:
            forest.flow[tip] = OUTLET_FLOW * (1 + OUTLET_FLOW_PLAY * jitter(key, FIRST_FLOW_DRAW + outlet))


@kernel
def _ring_disc(forest: Forest, path: np.ndarray, disc_x: float, key: int) -> None:
    for number in range(DISC_TWIGS):
        cos, sin = direction(math.pi * jitter(key, number))
        reach = DISC_TWIG_TIPS_MM * (1 + DISC_TWIG_PLAY * jitter(key, DISC_TWIGS + number))
        kind, x, y = ARTERY + number % 2, disc_x + reach * cos, reach * sin
        if _is_gap(forest, kind, x, y, DISC_TWIG_GAP_MM):
            own_key = subkey(key, number)
            tip = join(forest, path, kind, disc_x, x, y, DISC_TWIG_REACH_MM, DISC_TWIG_SLANT, own_key)
            if tip >= 0:
                forest.flow[tip] = 1 + DISC_TWIG_FLOW * (1 + jitter(key, 2 * DISC_TWIGS + number))


@kernel
def _ring_fovea(forest: Forest, path: np.ndarray, disc_x: float, key: int) -> None:
    """Arterioles and venules that end in turn on a circle round the fovea."""
    for number in range(RING_VESSELS):
        place = number + RING_PLAY * jitter(key, number)
        cos, sin = direction(math.pi * (2 * place / RING_VESSELS - 1 + jitter(key, RING_TURN_DRAW)))
        from_fovea = RING_RADIUS_MM * (RING_ENDS + RING_ENDS_PLAY * jitter(key, RING_VESSELS + number))
        kind = ARTERY + number % 2
        x, y = from_fovea * cos, from_fovea * sin
        if _is_gap(forest, kind, x, y, RING_GAP_MM):
            join(forest, path, kind, disc_x, x, y, RING_REACH_MM, RING_SLANT, subkey(key, number))


@kernel
def _fill_gaps(forest: Forest, path: np.ndarray, disc_x: float, spacing: float, key: int) -> None:
    columns = int(2 * REGION_HALF_WIDTH_MM / spacing) + 1
    rows = int(2 * REGION_HALF_HEIGHT_MM / spacing) + 1
    tries, slant = 2 * columns * rows, min(SLANT_PER_MM * spacing, MAX_SLANT)
    keep_loops_small()
    for number in range(tries):
        place = (number * GRID_STRIDE) % tries
        kind, cell, own_key = ARTERY + place % 2, place // 2, subkey(key, place)
        u = (cell % columns + 0.5 + 0.5 * jitter(own_key, BranchDraw.X.value)) * 2 / columns - 1
        v = (cell // columns + 0.5 + 0.5 * jitter(own_key, BranchDraw.Y.value)) * 2 / rows - 1
        x, y = REGION_X_MM + REGION_HALF_WIDTH_MM * u, REGION_HALF_HEIGHT_MM * v
        from_fovea = length(x, y)
        if u * u + v * v > 1 or from_fovea < SPARED_FOVEA_MM + SPARED_FOVEA_SPACINGS * spacing:
            continue
        if _is_gap(forest, kind, x, y, spacing * (GAP + GAP_GROWTH_PER_MM * from_fovea)):
            join(forest, path, kind, disc_x, x, y, GAP_REACH * spacing, slant, own_key)


@inline
def _is_gap(forest: Forest, kind: int, x: float, y: float, gap: float) -> bool:
    """Far from vessels of this kind, and not right beside one of the other, so that the two interleave."""
    other = ARTERY + VEIN - kind
    return not (has_node(forest, kind, x, y, gap) or has_node(forest, other, x, y, GAP_TO_OTHER_KIND * gap))
