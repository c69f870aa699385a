"""The optimiser and its schedule."""

import torch
from torch import Tensor, nn

from benchmarks_seg.recipes import TrainingRecipe

WARM_UP_SHARE = 0.03
WEIGHT_DECAY = 0.1
MIN_MUON_SIDE = 16  # stems, heads and depthwise layers are too narrow to gain from orthogonal updates


class Optimizer:
    """Muon for the hidden convolutions and AdamW for the rest, on a triangular schedule."""

    def __init__(self, network: nn.Module, recipe: TrainingRecipe) -> None:
        self._network, self._recipe = network, recipe
        self._kernels: list[Tensor] = []
        others: list[Tensor] = []
        for weight in network.parameters():
            hidden = weight.ndim == 4 and min(weight.shape[:2]) >= MIN_MUON_SIDE
            (self._kernels if hidden else others).append(weight)
        # Muon takes matrices. These share their memory with the kernels.
        self._matrices = [
            kernel.detach().permute(0, 2, 3, 1).view(len(kernel), -1) for kernel in self._kernels
        ]
        self._parts: list[torch.optim.Optimizer] = [torch.optim.AdamW(others, weight_decay=0, fused=True)]
        if self._matrices:
            self._parts.append(
                torch.optim.Muon(
                    self._matrices, weight_decay=WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"
                )
            )

    def descend(self, loss: Tensor, step: int) -> None:
        self._network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        for kernel, matrix in zip(self._kernels, self._matrices, strict=True):
            matrix.grad = None if kernel.grad is None else kernel.grad.permute(0, 2, 3, 1).flatten(1)
        progress = (step + 0.5) / self._recipe.steps
        share = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
        for part in self._parts:
            part.param_groups[0]["lr"] = share * self._recipe.learning_rate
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
