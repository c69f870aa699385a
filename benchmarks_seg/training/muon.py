"""The Muon optimiser of Jordan et al. 2024.

PyTorch's own always works in bfloat16, which takes most of a step where the hardware lacks it.
This one has the same state, and the same arithmetic where the hardware has it.
"""

import math

import torch
from torch import Tensor

from benchmarks_seg.networks.device import has_bfloat16

MOMENTUM = 0.9
WEIGHT_DECAY = 0.1
ADAMW_UPDATE_RMS = 0.2  # updates are scaled to this, so that one learning rate serves both optimisers
NEWTON_SCHULZ_STEPS = 5
LINEAR, CUBIC, QUINTIC = 3.4445, -4.7750, 2.0315  # the polynomial that drives singular values towards 1
LEAST_NORM = 1e-7


class Muon(torch.optim.Optimizer):
    """Nesterov momentum on matrices, with every update made nearly orthogonal."""

    def __init__(self, matrices: list[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._precision = torch.bfloat16 if has_bfloat16(matrices[0].device) else torch.float32

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            if not (state := self.state[matrix]):
                state["momentum_buffer"] = torch.zeros_like(matrix.grad)
            momentum = state["momentum_buffer"].lerp_(matrix.grad, 1 - MOMENTUM)
            update = _orthogonalised(matrix.grad.lerp(momentum, MOMENTUM).to(self._precision))
            matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
            matrix.add_(update, alpha=-group["lr"] * (ADAMW_UPDATE_RMS * math.sqrt(max(matrix.shape))))


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:  # the Gram matrix of the shorter side is the cheaper one
        return _orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=LEAST_NORM)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=CUBIC, alpha=QUINTIC), matrix, beta=LINEAR
        )
    return matrix
