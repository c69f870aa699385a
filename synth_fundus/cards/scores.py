"""The benchmark's measured scores, which release cards, the README and cards/results.md all quote."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

# Not JSON or CSV: `load_dataset("synth_fundus")` would take such a file in this package for the data set.
SCORES_FILE = Path(__file__).with_name("scores.toml")
CARD_SETS = ("DRIVE", "STARE", "CHASE_DB1")


class Row(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The scores of one network, or of one person, on one set of real photographs."""

    task: str
    set: str  # its title
    images: int
    name: str  # such as "synthetic" or "second observer"
    generator: int = 0  # its version; 0 if no synthetic data was used
    steps: int = 0
    seeds: int = 0
    environment: str = ""
    remark: str = ""
    scores: dict[str, float]  # means over the seeds
    deviations: dict[str, float] = {}

    @property
    def is_on_cards(self) -> bool:
        return (self.task, self.name) == ("vessels", "synthetic") and self.set in CARD_SETS


def read_rows(path: Path = SCORES_FILE) -> list[Row]:
    return msgspec.toml.decode(path.read_bytes(), type=dict[str, list[Row]])["row"]


def card_rows(rows: Iterable[Row], generator_version: int) -> list[Row]:
    """Those of the vessel network that was trained on this generator's preset `realistic` alone."""
    return [row for row in rows if row.is_on_cards and row.generator == generator_version]
