"""The public vessel sets: what their files are called, how they are split, and whose they are."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["image", "label", "second", "fov"]
Split = Literal["tuning", "test", "all"]


@dataclass(frozen=True)
class PublicSet:
    title: str
    tuning: tuple[str, ...]
    test: tuple[str, ...]
    size: tuple[int, int]  # height, width
    endings: dict[str, Role]  # what follows the image's name in a file name
    homes: str  # matches the names of the folders and archives that the set comes in
    ships_fov: bool
    credit: str
    source: str
    downloads: dict[str, str] = field(default_factory=dict)  # address: SHA-256

    def names(self, split: Split) -> tuple[str, ...]:
        return {"tuning": self.tuning, "test": self.test, "all": self.tuning + self.test}[split]


_STARE = "https://cecas.clemson.edu/~ahoover/stare/probing"
_STARE_NUMBERS = (1, 2, 3, 4, 5, 44, 77, 81, 82, 139, 162, 163, 235, 236, 239, 240, 255, 291, 319, 324)
_CHASE_NAMES = tuple(f"Image_{child:02}{eye}" for child in range(1, 15) for eye in "LR")
_HRF_NAMES = tuple(f"{number:02}_{group}" for number in range(1, 16) for group in ("dr", "g", "h"))

PUBLIC_SETS = {
    "drive": PublicSet(
        title="DRIVE",
        tuning=tuple(f"{number:02}" for number in range(21, 41)),
        test=tuple(f"{number:02}" for number in range(1, 21)),
        size=(584, 565),
        endings={
            "_training": "image",
            "_test": "image",
            "_manual1": "label",
            "_manual2": "second",
            "_training_mask": "fov",
            "_test_mask": "fov",
        },
        homes=r"(?<![a-z])drive(?![a-z])|^(datasets|training|test)\.zip$",
        ships_fov=True,
        credit="Staal et al. 2004",
        source="register at https://drive.grand-challenge.org",
    ),
    "stare": PublicSet(
        title="STARE",
        tuning=(),
        test=tuple(f"im{number:04}" for number in _STARE_NUMBERS),
        size=(605, 700),
        endings={".ah": "label", ".vk": "second"},
        homes=r"stare|^labels-(ah|vk)",
        ships_fov=False,
        credit="Hoover et al. 2000",
        source="run `python -m benchmarks_seg download stare --data ROOT`",
        downloads={
            f"{_STARE}/stare-images.tar": "5f7b509b6067cad4f1be84933145d783de9ec087b3eaaf4db0103dd0144dd433",
            f"{_STARE}/labels-ah.tar": "ebf2f1e17ca955f24579d9edd990e2dae79a5c82def69f0985d8e24f826ddd2f",
            f"{_STARE}/labels-vk.tar": "47474a701536b0cfdb369fdce012be36141e9f44d80387f0179446b5cb0f5576",
        },
    ),
    "chase": PublicSet(
        title="CHASE_DB1",
        tuning=_CHASE_NAMES[:8],
        test=_CHASE_NAMES[8:],
        size=(960, 999),
        endings={"_1stho": "label", "_2ndho": "second"},
        homes=r"chase",
        ships_fov=False,
        credit="Fraz et al. 2012",
        source="download it from https://researchdata.kingston.ac.uk/96/",
    ),
    "hrf": PublicSet(
        title="HRF",
        tuning=_HRF_NAMES[:15],
        test=_HRF_NAMES[15:],
        size=(2336, 3504),
        endings={"_mask": "fov"},
        homes=r"hrf|^all(\.zip)?$",
        ships_fov=True,
        credit="Budai et al. 2013",
        source="run `python -m benchmarks_seg download hrf --data ROOT`",
        downloads={
            "https://www5.cs.fau.de/fileadmin/research/datasets/fundus-images/all.zip": (
                "a914d02cda161b7f33f25d0397c276d50e9a6cbc705e9b364a54f0adafed57e4"
            )
        },
    ),
}
