"""A network's weights and how far its training has come, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from benchmarks_seg.formats import CHECKPOINT, METADATA_KEY
from benchmarks_seg.recipes import TrainingRecipe
from synth_fundus.files.errors import InputError
from synth_fundus.files.whole import write_whole


@dataclass
class Progress:
    losses: list[float] = field(default_factory=list)  # one for each step taken
    seconds: float = 0
    seconds_waiting_for_data: float = 0


@dataclass(frozen=True)
class Checkpoint:
    network: str
    recipe: TrainingRecipe
    progress: Progress
    weights: dict[str, Tensor]
    optimizer: dict[str, Tensor]  # empty once training has finished
    synthetic_data: dict[str, Any] | None = None  # in shipped weights: what they were trained on
    real_sha256: tuple[
        str, ...
    ] = ()  # of the real photographs that it has learnt from, in this run or before

    def save(self, path: Path) -> None:
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group, members in (("weights", self.weights), ("optimizer", self.optimizer))
            for name, tensor in members.items()
        }
        header = {
            "network": self.network,
            "recipe": asdict(self.recipe),
            "progress": asdict(self.progress),
        } | ({"synthetic_data": self.synthetic_data} if self.synthetic_data else {})
        header |= {"real_sha256": self.real_sha256} if self.real_sha256 else {}
        write_whole(path, save(tensors, {METADATA_KEY: json.dumps(CHECKPOINT.stamped(header))}))

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        groups: dict[str, dict[str, Tensor]] = {"weights": {}, "optimizer": {}}
        try:
            with safe_open(path, "pt") as file:
                header = CHECKPOINT.read_json(file.metadata()[METADATA_KEY], path)
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/", 1)
                    groups[group][name] = file.get_tensor(key)
        except (SafetensorError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a whole checkpoint; delete it to train it again") from error
        recipe, progress = TrainingRecipe(**header["recipe"]), Progress(**header["progress"])
        return cls(
            header["network"],
            recipe,
            progress,
            groups["weights"],
            groups["optimizer"],
            header.get("synthetic_data"),
            tuple(header.get("real_sha256", ())),
        )
