"""The independent noises that one key seeds: each has the key plus its number here.

Two noises with one number would be the same pattern, so `unique` refuses that.
A changed number changes pixels.
"""

from enum import IntEnum, unique


@unique
class TissueNoise(IntEnum):
    """Where arteries and veins each have one, the vein's follows the artery's. So do finer octaves."""

    CHOROID = 0
    ARTERY_DIPS, VEIN_DIPS = 1, 2
    ARTERY_REFLEX, VEIN_REFLEX = 3, 4
    ARTERY_HUE, VEIN_HUE = 5, 6
    ARTERY_DARKNESS, VEIN_DARKNESS = 7, 8
    HUE_BEHIND_VESSELS = 9
    BROAD_PIGMENT, PATCHY_PIGMENT = 10, 11
    COARSE_MOTTLE, FINE_MOTTLE = 12, 13
    COARSE_BLOTCHES, FINE_BLOTCHES = 14, 15
    BUNDLES = 16
    CROSSINGS = 17
    COARSE_GRAIN, MEDIUM_GRAIN, FINE_GRAIN = 20, 21, 22
    COARSE_STRIATION, FINE_STRIATION = 30, 31


@unique
class DiscNoise(IntEnum):
    OUTLINE = 0
    BLOTCHES = 1
    SPECKLES = 2
    FIBRES = 3
    ZONE = 4


@unique
class BranchDraw(IntEnum):
    """Single draws of a branch's key. They are negative, as the steps along it have those from 0 up."""

    X, Y = -1, -2
    SLANT = -3


@unique
class RibbonDraw(IntEnum):
    """Likewise, of a ribbon of the choroid."""

    X, Y = -1, -2
    LEAN, SIZE, DEPTH = -3, -4, -5


@unique
class WindingNoise(IntEnum):
    BENDS = 0
    KINKS = 1
    STRETCHES = 2
    BEND_LENGTH = 3


@unique
class BeadingNoise(IntEnum):
    STRETCHES = 0
    BEADS = 1
    ARTERY_CALIBRE, VEIN_CALIBRE = 2, 3


@unique
class CupNoise(IntEnum):
    ARTERY_X, VEIN_X = 0, 1
    ARTERY_Y, VEIN_Y = 2, 3


@unique
class TracerNoise(IntEnum):
    ACROSS = 0
    DOWN = 1
    WIDTH = 2
