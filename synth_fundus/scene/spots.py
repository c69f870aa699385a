"""Lesions, glints and dust, one by one."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from ..settings.checks import SettingError, check_choice, check_integer, refusal
from .checks import MAX_KEY, check_column, check_number
from .graph import FARTHEST_MM

# In the order of their indices in the `lesions` label, after 0 for none, with their colours there.
LESION_COLOURS = {
    "microaneurysm": (255, 0, 255),
    "dot_haemorrhage": (255, 110, 180),
    "blot_haemorrhage": (150, 40, 160),
    "flame_haemorrhage": (255, 130, 0),
    "hard_exudate": (255, 255, 0),
    "cotton_wool_spot": (255, 255, 255),
    "druse": (160, 220, 90),
    "laser_scar": (0, 220, 220),
    "peripapillary_atrophy": (0, 140, 120),
    "macular_atrophy": (150, 150, 190),
    "preretinal_haemorrhage": (200, 60, 60),
    "new_vessels": (120, 255, 200),
    "microvascular_abnormality": (60, 130, 255),
    "fibrosis": (215, 190, 140),
}
GLINTS, DUSTS = ("glint",), ("bright_dust", "dark_dust")
KINDS = {name: index for index, name in enumerate((*LESION_COLOURS, *GLINTS, *DUSTS), 1)}
HAEMORRHAGES = ("dot_haemorrhage", "blot_haemorrhage", "flame_haemorrhage")  # within the retina
PROLIFERATIONS = ("preretinal_haemorrhage", "new_vessels", "fibrosis")
RETINOPATHY = (
    *("microaneurysm", *HAEMORRHAGES, "hard_exudate", "cotton_wool_spot"),
    *("microvascular_abnormality", *PROLIFERATIONS),
)
MAX_SPOTS = 20_000

COLUMNS = KIND, X, Y, RADIUS, STRENGTH, STRETCH, ALONG_X, ALONG_Y, KEY = range(9)  # of the table
_LIMITS = {
    "x": (-FARTHEST_MM, FARTHEST_MM),
    "y": (-FARTHEST_MM, FARTHEST_MM),
    "radius": (0.001, 3),
    "strength": (0, 3),
    "stretch": (0.2, 6),
}


class Spot(NamedTuple):
    """A lesion or a glint, in millimetres on the retina; or a speck of dust, in radii of the aperture."""

    kind: str
    x: float
    y: float
    radius: float
    strength: float = 1.0  # against that of an ordinary one of its kind
    stretch: float = 1.0  # its length over its width
    along: tuple[float, float] = (1.0, 0.0)  # the direction of that length
    key: int = 0  # seeds its outline


class Spots(Sequence[Spot]):
    """Like a tuple of spots, but kept as one read-only table, since an eye may have a thousand."""

    def __init__(self, table: np.ndarray | None = None) -> None:
        self.table = np.empty((0, len(COLUMNS))) if table is None else np.array(table, float)
        self.table.flags.writeable = False

    def __len__(self) -> int:
        return len(self.table)

    @overload
    def __getitem__(self, index: int) -> Spot: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray) -> "Spots": ...
    def __getitem__(self, index: Any) -> Any:
        if (rows := self.table[index]).ndim == 2:
            return Spots(rows)
        kind, x, y, radius, strength, stretch, along_x, along_y, key = rows.tolist()
        return Spot(list(KINDS)[int(kind) - 1], x, y, radius, strength, stretch, (along_x, along_y), int(key))

    def __add__(self, others: Iterable[Spot]) -> "Spots":
        return joined([self, checked_spots("spots", others, KINDS)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        counts = np.bincount(self.table[:, KIND].astype(int), minlength=len(KINDS) + 1)
        return (
            f"Spots({', '.join(f'{counts[index]} {name}' for name, index in KINDS.items() if counts[index])})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Spots, (self.table,)

    def are(self, kinds: Collection[str]) -> np.ndarray:
        """Which of them are of these kinds."""
        return np.array([False, *(name in kinds for name in KINDS)])[self.table[:, KIND].astype(int)]


def spots(kind: str, xy: np.ndarray, keys: np.ndarray, **columns: np.ndarray | float) -> Spots:
    """Takes `radius` and `strength`, and for spots that are not round `along` and `stretch`."""
    table = np.empty((len(xy), len(COLUMNS)))
    table[:, KIND], table[:, X : Y + 1], table[:, KEY] = KINDS[kind], xy, keys
    table[:, RADIUS], table[:, STRENGTH] = columns["radius"], columns["strength"]
    table[:, STRETCH], table[:, ALONG_X : ALONG_Y + 1] = (
        columns.get("stretch", 1),
        columns.get("along", (1, 0)),
    )
    return Spots(table)


def joined(parts: Sequence[Spots]) -> Spots:
    return Spots(np.concatenate([part.table for part in parts]) if parts else None)


def checked_spots(name: str, given: Any, kinds: Collection[str]) -> Spots:
    if not isinstance(given, Iterable) or isinstance(given, Spot | str):
        raise refusal(name, "a sequence of lesions", given)
    if not isinstance(given, Spots):
        rows = [_row(f"{name}[{number}]", spot, kinds) for number, spot in enumerate(given)]
        given = Spots(np.reshape(rows, (-1, len(COLUMNS))))
    if len(given) > MAX_SPOTS:
        raise SettingError(f"{name} holds {len(given):,}: give at most {MAX_SPOTS:,}")
    if len(given):
        for number in np.flatnonzero(~given.are(kinds))[:1].tolist():
            check_choice(f"{name}[{number}].kind", given[number].kind, kinds)
        for column, (field, limits) in enumerate(_LIMITS.items(), X):
            check_column(f"{name}[{{}}].{field}", given.table[:, column], *limits)
    return given


def _row(name: str, spot: Any, kinds: Collection[str]) -> list[float]:
    if not isinstance(spot, Spot):
        raise refusal(name, "a Lesion", spot)
    kind = KINDS[check_choice(f"{name}.kind", spot.kind, kinds)]
    numbers = [check_number(f"{name}.{field}", getattr(spot, field), *_LIMITS[field]) for field in _LIMITS]
    try:
        x, y = (check_number("", each, -1e6, 1e6) for each in spot.along)
        length = float(np.sqrt(x * x + y * y))
        along = (x, y) if abs(length - 1) < 1e-4 else (x / length, y / length)  # ours stay to the last bit
    except (TypeError, ValueError, ZeroDivisionError):
        raise refusal(f"{name}.along", "a direction (x, y)", spot.along) from None
    return [kind, *numbers, *along, check_integer(f"{name}.key", spot.key, 0, MAX_KEY)]
