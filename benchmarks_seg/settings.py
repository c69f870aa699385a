"""What a run does: its recipe, its experiments and the profiles that name them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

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
    augmentation: Literal["strong", "basic", "uneven"] = "strong"
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: float = 0.025
    dice_weight: float = 0.5  # of the soft Dice loss, beside cross-entropy
    label_style: str = "traced"  # of the synthetic photographs
    average_flips: bool = True  # predict on the four mirror images
    task: str = "vessels"
    batch_size: int = BATCH_SIZE
    patch_px: int = PATCH_PX
    background_px: float = 12  # σ of the local mean that flattening removes
    gain: float = 0  # grey levels for a unit of log intensity; 0 evens out each photograph's contrast
    upright: bool = False  # patches are tilted and mirrored left to right, but never turned over
    mirror_border: bool = True  # past the frame the photograph is mirrored, or else blank
    focus_share: float = 0  # of the patches, which show what the task is about
    new_photographs: int = 1  # generated for every batch's worth of synthetic patches

    def patches(self, share: int) -> int:
        """How many of a batch make up an experiment's share of it."""
        return share * self.batch_size // BATCH_SIZE


@dataclass(frozen=True)
class Experiment:
    name: str
    synthetic_patches: int  # of BATCH_SIZE; the rest are real
    network: str = "default"

    @property
    def real_patches(self) -> int:
        return BATCH_SIZE - self.synthetic_patches


@dataclass(frozen=True)
class Profile:
    recipe: Recipe
    experiments: tuple[Experiment, ...]
    preset: str = "realistic"  # of the generator
    settings: Mapping[str, Any] = field(default_factory=dict)  # laid over that preset, and over no other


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


def _synthetic_only(recipe: Recipe, **settings: Any) -> dict[str, Profile]:
    standard = Profile(recipe, (Experiment("synthetic", BATCH_SIZE, "deep"),), settings=settings)
    return {"quick": replace(standard, recipe=replace(recipe, steps=600)), "standard": standard}


# Small batches and many steps learn more in the same time than BATCH_SIZE does.
_ANATOMY = Recipe(
    steps=2000, learning_rate=0.015, dice_weight=0, mirror_border=False, batch_size=6, patch_px=192
)
# Disc and macula are broad patches of light and dark, which flattening must leave in.
_BROAD = replace(_ANATOMY, upright=True, new_photographs=2)

TASK_PROFILES = {
    "vessels": PROFILES,
    "artery-vein": _synthetic_only(
        replace(_ANATOMY, task="artery-vein", steps=9000, field_px=448, augmentation="uneven"),
        field_deg=(42, 60),  # zooming covers the narrower fields
    ),
    "disc-cup": _synthetic_only(
        replace(
            _BROAD,
            task="disc-cup",
            field_px=320,
            background_px=64,
            gain=64,
            batch_size=12,
            patch_px=128,
            focus_share=0.7,
            dice_weight=0.5,
        ),
        size=(288, 336),
        aperture_fill=(1.01, 1.05),
        field_deg=(28, 55),
        cup_disc_ratio=(0.3, 0.88),
        exposure=(0.4, 1.25),
    ),
    "landmarks": _synthetic_only(
        replace(_BROAD, task="landmarks", field_px=192, background_px=24, gain=96, focus_share=1),
        size=(224, 272),
        aperture_fill=(0.92, 1.1),
        disease_share=0.7,
        macula_contrast=(0, 1.3),  # a swollen macula is not dark
    ),
}


def run_folder(runs: Path, profile: str, task: str) -> Path:
    return runs / (profile if task == "vessels" else f"{profile}-{task}")
