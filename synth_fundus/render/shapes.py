"""How each kind of spot looks: a few soft, ragged ellipses, or marks, that follow from its key.

The numbers are estimates, not measurements.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..kernels.numerics import norms, perpendiculars, units
from ..kernels.streams import jitters
from ..scene import spots
from ..scene.spots import Spots

# Columns of a layer's table. Lengths are those of the spot, and `along` is a unit vector.
COLUMNS = X, Y, ALONG_X, ALONG_Y, HALF_LENGTH, HALF_WIDTH, STRENGTH, KEY, OWNER = range(9)
_SOURCES = {  # in the table of spots
    X: spots.X,
    Y: spots.Y,
    ALONG_X: spots.ALONG_X,
    ALONG_Y: spots.ALONG_Y,
    HALF_LENGTH: spots.STRETCH,
    HALF_WIDTH: spots.RADIUS,
    STRENGTH: spots.STRENGTH,
    KEY: spots.KEY,
}


class Style(NamedTuple):
    tint: tuple[float, float, float]  # log intensity at strength 1
    softness: float  # width of the edge, in half-widths
    raggedness: float  # of the outline, as a share of the radius
    streaks: float = 0.0  # how much the ends fray along the length
    texture: float = 0.0  # variation within, as a share of the strength
    texture_mm: float = 0.05
    spares_disc: bool = True
    level: float = 9.0  # fluid fills the mark up to so many half-widths above its middle


class Layer(NamedTuple):
    """Marks of one layer merge where they overlap; layers add."""

    style: Style
    marks: np.ndarray


BLOOD = (-0.2, -0.42, -0.26)
DOT = Style(BLOOD, softness=0.9, raggedness=0.15)
BLOT = Style(BLOOD, softness=1.1, raggedness=0.25, texture=0.35, texture_mm=0.08)
FLAME = Style(BLOOD, softness=0.8, raggedness=0.15, streaks=0.6, spares_disc=False)
POOL = Style((-0.42, -0.95, -0.55), softness=0.3, raggedness=0.12, spares_disc=False, level=0.1)
SPROUT = Style((-0.14, -0.42, -0.26), softness=0.6, raggedness=0.0, spares_disc=False)
EXUDATE = Style((0.3, 0.7, 0.2), softness=0.8, raggedness=0.4, texture=0.2, texture_mm=0.04)
COTTON_WOOL = Style((0.16, 0.42, 0.55), softness=1.3, raggedness=0.25, streaks=0.25, texture=0.15)
SCAR = Style((0.17, 0.34, 0.36), softness=0.7, raggedness=0.12, texture=0.3, texture_mm=0.09)
SCAR_PIGMENT = Style((-0.7, -0.6, -0.4), softness=0.8, raggedness=0.5, texture=0.5)
DRUSE = Style((0.12, 0.26, 0.14), softness=1.2, raggedness=0.15)
ATROPHY = Style((0.24, 0.42, 0.42), softness=0.2, raggedness=0.2, texture=0.35, texture_mm=0.13)
PIGMENT = Style((-0.5, -0.4, -0.25), softness=0.9, raggedness=0.5, texture=0.5)
GLINT = Style((0.14, 0.36, 0.55), softness=1.5, raggedness=0.45, streaks=0.3, texture=0.7, texture_mm=0.045)
BRIGHT_DUST = Style((0.2, 0.25, 0.3), softness=0.9, raggedness=0.08, spares_disc=False)
DARK_DUST = BRIGHT_DUST._replace(tint=(-0.2, -0.2, -0.2))

LOBES, LOBE_OFFSET = 3, 0.65  # of a blot; the offset in its radii
LOBE_ALIGNMENT = 3  # how soon the lobes of a stretched blot turn its way
PIGMENTED_SCARS, SCAR_PIGMENT_RADIUS, SCAR_PIGMENT_OFFSET = 0.45, 0.55, 0.4
EDGE_CLUMPS, CLUMP_SPREAD = 8, 1.1  # at most, along the edge of atrophy
FRONDS, FROND_STEPS, FROND_CURL, SPROUT_RADIUS_MM = 11, 7, 0.9, 0.018
KEY_STRIDE = 7919  # parts the keys of one spot's marks

Shape = Callable[[np.ndarray], np.ndarray]  # from one plain mark for each spot, to its marks in a layer


def _draws(marks: np.ndarray, count: int) -> np.ndarray:
    """[draw, mark], from -1 to 1."""
    return jitters(marks[:, KEY], count)


def _between(low: float, high: float, draws: np.ndarray) -> np.ndarray:
    return low + (high - low) * (draws + 1) / 2


def _repeated(marks: np.ndarray, count: int) -> np.ndarray:
    """Each mark so often in a row, with keys of their own."""
    copies = np.repeat(marks, count, axis=0)
    copies[:, KEY] = (copies[:, KEY] + KEY_STRIDE * np.resize(np.arange(1, count + 1), len(copies))) % (
        1 << 31
    )
    return copies


def _stretches(marks: np.ndarray) -> np.ndarray:
    return marks[:, HALF_LENGTH, None] / marks[:, HALF_WIDTH, None]


def _drawn_out(marks: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Offsets within round marks, as they lie in these, which may be stretched."""
    along = marks[:, ALONG_X : ALONG_Y + 1]
    return offsets + (_stretches(marks) - 1) * (offsets * along).sum(axis=1, keepdims=True) * along


def _plain(marks: np.ndarray) -> np.ndarray:
    return marks


def _lobes(marks: np.ndarray) -> np.ndarray:
    lobes = _repeated(marks, LOBES)
    draws = _draws(lobes, 6)
    lobes[:, X : Y + 1] += _drawn_out(lobes, LOBE_OFFSET * (draws[:2] * lobes[:, HALF_WIDTH]).T)
    alignment = LOBE_ALIGNMENT * np.abs(_stretches(lobes) - 1 / _stretches(lobes))
    lobes[:, ALONG_X : ALONG_Y + 1] = units(draws[2:4].T + alignment * lobes[:, ALONG_X : ALONG_Y + 1])
    lobes[:, HALF_LENGTH : HALF_WIDTH + 1] *= _between(0.5, 1, draws[4])[:, None]
    lobes[:, HALF_LENGTH] *= _between(1, 1.6, draws[5])
    return lobes


def _scar_pigment(marks: np.ndarray) -> np.ndarray:
    clumps = _repeated(marks, 1)
    draws = _draws(clumps, 4)
    clumps[:, X : Y + 1] += SCAR_PIGMENT_OFFSET * (draws[:2] * clumps[:, HALF_WIDTH]).T
    clumps[:, HALF_LENGTH : HALF_WIDTH + 1] *= SCAR_PIGMENT_RADIUS
    clumps[:, STRENGTH] *= _between(0.6, 1.4, draws[2])
    return clumps[np.abs(draws[3]) < PIGMENTED_SCARS]


def _edge_pigment(marks: np.ndarray) -> np.ndarray:
    """Clumps on the side of the edge that the spot points to; the larger the spot, the more."""
    clumps = _repeated(marks, EDGE_CLUMPS)
    draws, radius = _draws(clumps, 6), clumps[:, HALF_WIDTH].copy()
    outward = units(clumps[:, ALONG_X : ALONG_Y + 1] + CLUMP_SPREAD * draws[:2].T)
    clumps[:, X : Y + 1] += _drawn_out(clumps, outward * radius[:, None])
    clumps[:, ALONG_X : ALONG_Y + 1] = perpendiculars(outward)
    clumps[:, HALF_WIDTH] = _between(0.03, 0.08, draws[2])
    clumps[:, HALF_LENGTH] = clumps[:, HALF_WIDTH] * _between(1.2, 3.5, draws[3])
    clumps[:, STRENGTH] *= _between(0.4, 1.4, draws[4])
    return clumps[np.abs(draws[5]) < 0.5 * radius * radius]


def _fronds(marks: np.ndarray) -> np.ndarray:
    """Fine vessels that fan out from one place, and curl back on each other."""
    fronds = _repeated(marks, FRONDS)
    draws = _draws(fronds, 3 + FROND_STEPS)
    heading, place = units(draws[:2].T), fronds[:, X : Y + 1]
    step = fronds[:, HALF_WIDTH] * _between(0.8, 1.5, draws[2]) / FROND_STEPS
    pieces = []
    for number, turn in enumerate(draws[3:]):
        heading = units(
            heading
            + (FROND_CURL * (turn + number / FROND_STEPS * draws[2]))[:, None] * perpendiculars(heading)
        )
        piece, run = fronds.copy(), _drawn_out(fronds, heading * step[:, None])
        piece[:, X : Y + 1], piece[:, ALONG_X : ALONG_Y + 1] = place + run / 2, units(run)
        piece[:, HALF_LENGTH], piece[:, HALF_WIDTH] = 0.7 * norms(run) + SPROUT_RADIUS_MM, SPROUT_RADIUS_MM
        place = place + run
        pieces.append(piece)
    return np.concatenate(pieces)


# From the deepest to the nearest: a later layer's label covers an earlier one's.
LOOKS: dict[str, list[tuple[Style, Shape]]] = {
    "peripapillary_atrophy": [(ATROPHY, _plain), (PIGMENT, _edge_pigment)],
    "druse": [(DRUSE, _plain)],
    "macular_atrophy": [(ATROPHY, _plain), (PIGMENT, _edge_pigment)],
    "laser_scar": [(SCAR, _plain), (SCAR_PIGMENT, _scar_pigment)],
    "cotton_wool_spot": [(COTTON_WOOL, _plain)],
    "hard_exudate": [(EXUDATE, _plain)],
    "flame_haemorrhage": [(FLAME, _plain)],
    "blot_haemorrhage": [(BLOT, _lobes)],
    "dot_haemorrhage": [(DOT, _plain)],
    "microaneurysm": [(DOT, _plain)],
    "new_vessels": [(SPROUT, _fronds)],
    "preretinal_haemorrhage": [(POOL, _plain)],
    "glint": [(GLINT, _plain)],
    "bright_dust": [(BRIGHT_DUST, _plain)],
    "dark_dust": [(DARK_DUST, _plain)],
}


def layers_of(given: Spots, labelled: bool) -> Iterator[Layer]:
    """The owner of a labelled spot's marks is 1 + its index, and that of others 0."""
    table = given.table
    marks = np.empty((len(table), len(COLUMNS)))
    for column, source in _SOURCES.items():
        marks[:, column] = table[:, source]
    marks[:, HALF_LENGTH] *= marks[:, HALF_WIDTH]
    marks[:, OWNER] = (1 + np.arange(len(marks))) * labelled
    present = set(table[:, spots.KIND].tolist())
    for kind, looks in LOOKS.items():
        if spots.KINDS[kind] in present:
            of_kind = marks[table[:, spots.KIND] == spots.KINDS[kind]]
            yield from (Layer(style, shape(of_kind)) for style, shape in looks)
