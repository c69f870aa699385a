"""How a network is applied and trained, and the experiments and profiles of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

BATCH_SIZE = 32
PATCH_PX = 128
THRESHOLD = 0.5
QUICK_STEPS = 600
FINE_TUNING_STEPS, FINE_TUNING_RATE_SHARE = 300, 0.2  # the share is of the task's learning rate
FINE_TUNING_EXPERIMENT = "mixed"  # on a few real photographs alone, a network forgets what they lack


@dataclass(frozen=True, kw_only=True)
class InferenceRecipe:
    """All that it takes to apply a network to a photograph."""

    task: str = "vessels"
    field_px: int = 540  # every photograph is scaled until its field of view is this wide
    flatten: bool = True  # remove illumination and even out contrast
    background_px: float = 12  # σ of the local mean that flattening removes
    gain: float = 0  # grey levels for a unit of log intensity; 0 evens out each photograph's contrast
    mirror_border: bool = True  # past the frame the photograph is mirrored, or else blank
    upright: bool = False  # the network sees eyes tilted and mirrored left to right, but never turned over
    average_flips: bool = True  # predict on the mirror images too


@dataclass(frozen=True, kw_only=True)
class TrainingRecipe(InferenceRecipe):
    """All experiments of a run share one."""

    steps: int
    augmentation: Literal["strong", "basic", "uneven", "blue"] = "strong"
    real_augmented_share: float = 1  # of the real patches; the others keep their colours and their noise
    learning_rate: float = 0.025
    max_muon_side: int = 0  # wider layers are left to AdamW, as Muon is slow on them; 0 sets no limit
    dice_weight: float = 0.5  # of the soft Dice loss, beside cross-entropy
    label_style: str = "traced"  # of the synthetic photographs
    synthetic_target_blur_px: float = 0  # σ; sharp targets make a network too sure of where a real edge lies
    batch_size: int = BATCH_SIZE
    patch_px: int = PATCH_PX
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
    recipe: TrainingRecipe
    experiments: tuple[Experiment, ...]
    preset: str = "realistic"  # of the generator
    settings: Mapping[str, Any] = field(default_factory=dict)  # laid over that preset, and over no other


EXPERIMENTS = (
    Experiment("real", 0),
    Experiment("synthetic", BATCH_SIZE),
    Experiment("mixed", BATCH_SIZE // 2),
)
# Small batches and many steps learn more in the same time than BATCH_SIZE does.
WIDE_PATCHES = TrainingRecipe(
    steps=2000, learning_rate=0.015, dice_weight=0, mirror_border=False, batch_size=6, patch_px=192
)


def profiles_of(recipe: TrainingRecipe, network: str, **settings: Any) -> dict[str, Profile]:
    standard = Profile(
        recipe, tuple(replace(each, network=network) for each in EXPERIMENTS), settings=settings
    )
    return {"quick": replace(standard, recipe=replace(recipe, steps=QUICK_STEPS)), "standard": standard}
