"""What a run does: its recipe, its experiments and the profiles that name them."""

from dataclasses import dataclass
from typing import Literal

BATCH_SIZE = 32
PATCH_PX = 128
THRESHOLD = 0.5
RESULTS_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Recipe:
    """How a network is fed, trained and applied. All experiments of a run share one."""

    steps: int
    field_px: int = 540  # every photograph is scaled until its field of view is this wide
    flatten: bool = True  # remove illumination and even out contrast
    augmentation: Literal["strong", "basic"] = "strong"
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: float = 0.025
    dice_weight: float = 0.5  # of the soft Dice loss, beside cross-entropy
    label_style: str = "traced"  # of the synthetic photographs
    average_flips: bool = True  # predict on the four mirror images


@dataclass(frozen=True)
class Experiment:
    name: str
    synthetic_patches: int  # of a batch; the rest are real
    network: str = "default"

    @property
    def real_patches(self) -> int:
        return BATCH_SIZE - self.synthetic_patches


@dataclass(frozen=True)
class Profile:
    recipe: Recipe
    experiments: tuple[Experiment, ...]
    preset: str = "realistic"  # of the generator


_EXPERIMENTS = (Experiment("real", 0), Experiment("synthetic", 32), Experiment("mixed", 16))

PROFILES = {
    "quick": Profile(Recipe(steps=400), _EXPERIMENTS),
    "standard": Profile(Recipe(steps=2500), _EXPERIMENTS),
    # The paper gives neither its optimiser nor its loss nor its length of training.
    "paper": Profile(
        Recipe(
            steps=10_000,
            flatten=False,
            augmentation="basic",
            learning_rate=0.004,
            label_style="exact",
            dice_weight=0,
            average_flips=False,
        ),
        (
            Experiment("real-small", 0, "paper-small"),
            Experiment("real", 0, "paper-large"),
            Experiment("synthetic", 32, "paper-large"),
            Experiment("mixed", 16, "paper-large"),
        ),
        preset="paper",
    ),
}
