"""The optimiser and its schedule."""

from typing import Any

import torch
from torch import Tensor, nn

from benchmarks_seg.recipes import TrainingRecipe
from benchmarks_seg.training.muon import Muon

WARM_UP_SHARE = 0.03
MIN_MUON_SIDE = 16  # stems, heads and depthwise layers are too narrow to gain from orthogonal updates
WIDE_RATE_SHARE = 0.005  # AdamW's steps add up over the many inputs of a wide layer, and would swamp it


class Optimizer:
    """Muon for the hidden convolutions and AdamW for the rest, on a triangular schedule."""

    def __init__(self, network: nn.Module, recipe: TrainingRecipe) -> None:
        self._network, self._recipe = network, recipe
        self._kernels: list[Tensor] = []
        others: list[Tensor] = []
        wide: list[Tensor] = []
        for weight in network.parameters():
            side = min(weight.shape[:2]) if weight.ndim == 4 else 0
            if 0 < recipe.max_muon_side < side:
                wide.append(weight)
            else:
                (self._kernels if side >= MIN_MUON_SIDE else others).append(weight)
        # Muon takes matrices. These share their memory with the kernels.
        self._matrices = [
            kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1) for kernel in self._kernels
        ]
        groups: list[dict[str, Any]] = [{"params": others}, {"params": wide, "rate_share": WIDE_RATE_SHARE}]
        self._parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(groups, weight_decay=0, fused=True)]
        if self._matrices:
            self._parts.append(Muon(self._matrices))

    def descend(self, loss: Tensor, step: int) -> None:
        self._network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        for kernel, matrix in zip(self._kernels, self._matrices, strict=True):
            matrix.grad = None if kernel.grad is None else kernel.grad.permute(0, 2, 3, 1).flatten(1)
        progress = (step + 0.5) / self._recipe.steps
        share = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = share * self._recipe.learning_rate * group.get("rate_share", 1)
            part.step()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{name}": tensor
            for number, part in enumerate(self._parts)
            for index, tensors in part.state_dict()["state"].items()
            for name, tensor in tensors.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        states = [part.state_dict() for part in self._parts]
        for key, tensor in state.items():
            number, index, name = key.split(".")
            states[int(number)]["state"].setdefault(int(index), {})[name] = tensor
        for part, part_state in zip(self._parts, states, strict=True):
            part.load_state_dict(part_state)
            # Fused AdamW pairs elements by their place in memory, and files do not keep that order.
            for weight, tensors in part.state.items():
                for name, tensor in tensors.items():
                    if tensor.shape == weight.shape:
                        tensors[name] = torch.empty_like(weight).copy_(tensor)
