"""Where IDRiD keeps its files. Its three parts, and their two splits, give the same names to other files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from benchmarks_seg.data.public import ByPath, Found
from synth_fundus.files.stored_file import DataFile

SIZE = (2848, 4288)
CREDIT = "Porwal et al. 2018"
# Its parts on grading and on localisation hold the same 516 photographs.
TRAINING = tuple(f"training/IDRiD_{number:03}" for number in range(1, 414))
SEGMENTATION_TRAINING = tuple(f"IDRiD_{number:02}" for number in range(1, 55))
SEGMENTATION_TESTING = tuple(f"IDRiD_{number}" for number in range(55, 82))
TESTING = tuple(f"IDRiD_{number:03}" for number in range(1, 104))


def source(part: str) -> str:
    return f'download its part "{part}" from IEEE DataPort'


@dataclass(frozen=True)
class WithTables:
    """Photographs of either part, with the tables of their split, in whose names {} stands for it."""

    tables: Mapping[str, str]  # by role

    def __call__(self, files: Sequence[DataFile], names: Sequence[str]) -> Found:
        found: Found = {}
        for split, prefix in (("training", "training/"), ("testing", "")):
            wanted = [name.removeprefix(prefix) for name in names if name.startswith(f"{prefix}IDRiD")]
            tables = {role: ending.format(split) for role, ending in self.tables.items()}
            for name, roles in ByPath({"image": f"{split}.set/{{name}}", **tables})(files, wanted).items():
                found[prefix + name] = {
                    role: each[:1] if role == "image" else each for role, each in roles.items()
                }
        return found
