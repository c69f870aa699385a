"""Where a drawn eye or camera came from."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from ..settings.checks import check_names


class Origin(NamedTuple):
    seed: int
    split: str
    index: int  # type: ignore[assignment]
    preset: str
    shot: int  # 0 for an eye
    parameters: Mapping[str, float]  # the value that each of its ranged settings has in it


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Drawn:
    # A changed copy has none, since its seed no longer makes it and its parameters may no longer hold.
    origin: Origin | None = dataclasses.field(default=None, init=False)

    def replace(self, **changes: Any) -> Self:
        """Change any fields, and check the new values.

        Args:
            **changes: The new values, by field name.

        Returns:
            A changed copy. Its `origin` is `None`, because no seed produces it.
        """
        check_names(changes, [field.name for field in dataclasses.fields(self) if field.init])
        return dataclasses.replace(self, **changes)

    def drawn_as(self, origin: Origin | None) -> Self:
        """Record which seed produced this object. The generator calls this, and you do not need to.

        Args:
            origin: The seed, split, index, preset, shot and drawn settings that a sample's metadata reports.

        Returns:
            The same object, with its `origin` set.
        """
        vars(self)["origin"] = origin
        return self
