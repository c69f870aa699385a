"""The shape of each kind of spot: a few soft, ragged ellipses, or marks, that follow from its key.

The numbers are estimates, not measurements.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from ..kernels.numerics import norms, perpendiculars, units
from ..kernels.streams import jitters
from ..scene import spots
from ..scene.spots import Spots
from . import styles
from .styles import Style

Range = tuple[float, float]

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


class Layer(NamedTuple):
    """Marks of one layer merge where they overlap; layers add."""

    style: Style
    marks: np.ndarray


class Lobes(NamedTuple):
    """Beside a spot's main mark. Each has a size and a strength from these ranges, against the spot's."""

    number: int
    offset: float  # at most, in the spot's radii
    size: Range
    strength: Range


class Sprouts(NamedTuple):
    """Fine vessels that fan out from one place, and curl back on each other."""

    number: int
    steps: int  # straight pieces of each
    curl: float  # the most that a step turns, as a tangent
    length: Range  # in the spot's radii
    radius_mm: Range


BLOT_LOBES = Lobes(3, offset=0.85, size=(0.3, 0.7), strength=(0.4, 1.1))
WOOL_LOBES = Lobes(2, offset=1.0, size=(0.4, 0.8), strength=(0.6, 1.1))
MAIN_LOBE_SIZE, LOBE_STRETCH = 0.85, (1, 1.5)
LOBE_ALIGNMENT = 3  # how soon the lobes of a stretched spot turn its way
FRONDS = Sprouts(12, steps=10, curl=0.9, length=(0.9, 1.7), radius_mm=(0.01, 0.022))
SHUNTS = Sprouts(3, steps=9, curl=1.5, length=(1.4, 2.2), radius_mm=(0.013, 0.021))
STEP_OVERLAP = 0.75  # a piece's half-length against its step, so that the pieces join
LEAST_HALOED_MM, HALO_WIDTH_MM = 0.04, 0.06
LEVELLED_SHARE = 0.6  # of preretinal haemorrhages; the others have clotted
# A scar's pigment, against the scar. The stronger the scar, the likelier it has some.
SCAR_PIGMENT_CHANCE, SCAR_PIGMENT_SIZE, SCAR_PIGMENT_OFFSET = 0.65, (0.35, 0.85), 0.4
PIGMENT_STRENGTH = (0.4, 1.4)
# Clumps of pigment on the edge of atrophy.
EDGE_CLUMPS, CLUMP_CHANCE_PER_MM2, CLUMP_SPREAD = 12, 0.5, 1.1
CLUMP_RADIUS_MM, CLUMP_STRETCH = (0.03, 0.09), (1.2, 4)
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


def _lobed(shape: Lobes, marks: np.ndarray) -> np.ndarray:
    main, lobes = marks.copy(), _repeated(marks, shape.number)
    main[:, HALF_LENGTH : HALF_WIDTH + 1] *= MAIN_LOBE_SIZE
    draws = _draws(lobes, 7)
    offset, heading, (size, stretch, strength) = draws[:2], draws[2:4], draws[4:]
    lobes[:, X : Y + 1] += _drawn_out(lobes, shape.offset * (offset * lobes[:, HALF_WIDTH]).T)
    alignment = LOBE_ALIGNMENT * np.abs(_stretches(lobes) - 1 / _stretches(lobes))
    lobes[:, ALONG_X : ALONG_Y + 1] = units(heading.T + alignment * lobes[:, ALONG_X : ALONG_Y + 1])
    lobes[:, HALF_LENGTH : HALF_WIDTH + 1] *= _between(*shape.size, size)[:, None]
    lobes[:, HALF_LENGTH] *= _between(*LOBE_STRETCH, stretch)
    lobes[:, STRENGTH] *= _between(*shape.strength, strength)
    return np.concatenate([main, lobes])


def _halos(marks: np.ndarray) -> np.ndarray:
    """They are no part of the label."""
    halos = marks[marks[:, HALF_WIDTH] > LEAST_HALOED_MM]
    halos[:, HALF_LENGTH : HALF_WIDTH + 1] += HALO_WIDTH_MM
    halos[:, OWNER] = 0
    return halos


def _pools(levelled: bool, marks: np.ndarray) -> np.ndarray:
    return marks[(np.abs(_draws(marks, 1)[0]) < LEVELLED_SHARE) == levelled]


def _scar_pigment(marks: np.ndarray) -> np.ndarray:
    clumps = _repeated(marks, 1)
    draws = _draws(clumps, 5)
    offset, (size, strength, chance) = draws[:2], draws[2:]
    present = np.abs(chance) < SCAR_PIGMENT_CHANCE * marks[:, STRENGTH] * marks[:, STRENGTH]
    clumps[:, X : Y + 1] += SCAR_PIGMENT_OFFSET * (offset * clumps[:, HALF_WIDTH]).T
    clumps[:, HALF_LENGTH : HALF_WIDTH + 1] *= _between(*SCAR_PIGMENT_SIZE, size)[:, None]
    clumps[:, STRENGTH] *= _between(*PIGMENT_STRENGTH, strength)
    return clumps[present]


def _edge_pigment(marks: np.ndarray) -> np.ndarray:
    """Clumps on the side of the edge that the spot points to; the larger the spot, the more."""
    clumps = _repeated(marks, EDGE_CLUMPS)
    draws, radius = _draws(clumps, 6), clumps[:, HALF_WIDTH].copy()
    aside, (size, stretch, strength, chance) = draws[:2], draws[2:]
    outward = units(clumps[:, ALONG_X : ALONG_Y + 1] + CLUMP_SPREAD * aside.T)
    clumps[:, X : Y + 1] += _drawn_out(clumps, outward * radius[:, None])
    clumps[:, ALONG_X : ALONG_Y + 1] = perpendiculars(outward)
    clumps[:, HALF_WIDTH] = _between(*CLUMP_RADIUS_MM, size)
    clumps[:, HALF_LENGTH] = clumps[:, HALF_WIDTH] * _between(*CLUMP_STRETCH, stretch)
    clumps[:, STRENGTH] *= _between(*PIGMENT_STRENGTH, strength)
    return clumps[np.abs(chance) < CLUMP_CHANCE_PER_MM2 * radius * radius]


def _sprouted(shape: Sprouts, marks: np.ndarray) -> np.ndarray:
    sprouts = _repeated(marks, shape.number)
    draws = _draws(sprouts, 5 + shape.steps)
    heading, (length, calibre, bend), turns = units(draws[:2].T), draws[2:5], draws[5:]
    step = sprouts[:, HALF_WIDTH] * _between(*shape.length, length) / shape.steps
    headings = []
    for number, turn in enumerate(turns):
        curl = shape.curl * (turn + number / shape.steps * bend)
        heading = units(heading + curl[:, None] * perpendiculars(heading))
        headings.append(heading * step[:, None])
    pieces = np.tile(sprouts, (shape.steps, 1))
    runs = _drawn_out(pieces, np.concatenate(headings))
    pieces[:, X : Y + 1] += runs.reshape(shape.steps, -1, 2).cumsum(axis=0).reshape(-1, 2) - runs / 2
    pieces[:, ALONG_X : ALONG_Y + 1] = units(runs)
    pieces[:, HALF_WIDTH] = np.tile(_between(*shape.radius_mm, calibre), shape.steps)
    pieces[:, HALF_LENGTH] = STEP_OVERLAP * norms(runs) + pieces[:, HALF_WIDTH]
    return pieces


# From the deepest to the nearest: a later layer's label covers an earlier one's.
LOOKS: dict[str, list[tuple[Style, Shape]]] = {
    "peripapillary_atrophy": [(styles.ATROPHY, _plain), (styles.PIGMENT, _edge_pigment)],
    "druse": [(styles.DRUSE, _plain)],
    "macular_atrophy": [(styles.ATROPHY, _plain), (styles.PIGMENT, _edge_pigment)],
    "laser_scar": [(styles.SCAR, _plain), (styles.PIGMENT, _scar_pigment)],
    "blot_haemorrhage": [(styles.BLOT, partial(_lobed, BLOT_LOBES))],
    "flame_haemorrhage": [(styles.FLAME, _plain)],
    "hard_exudate": [(styles.HALO, _halos), (styles.EXUDATE, _plain)],
    "cotton_wool_spot": [(styles.COTTON_WOOL, partial(_lobed, WOOL_LOBES))],
    "dot_haemorrhage": [(styles.DOT, _plain)],
    "microaneurysm": [(styles.MICROANEURYSM, _plain)],
    "microvascular_abnormality": [(styles.SHUNT, partial(_sprouted, SHUNTS))],
    "fibrosis": [(styles.FIBROSIS, _plain)],
    "new_vessels": [(styles.SPROUT, partial(_sprouted, FRONDS))],
    "preretinal_haemorrhage": [(styles.CLOT, partial(_pools, False)), (styles.POOL, partial(_pools, True))],
    "glint": [(styles.GLINT, _plain)],
    "bright_dust": [(styles.BRIGHT_DUST, _plain)],
    "dark_dust": [(styles.DARK_DUST, _plain)],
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
