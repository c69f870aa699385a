"""Applies a trained network to a whole photograph."""

import cv2
import numpy as np
import torch
from torch import nn

from benchmarks_seg.settings import Recipe
from benchmarks_seg.training.device import logits_of
from benchmarks_seg.training.inputs import resize
from benchmarks_seg.training.networks import SIZE_MULTIPLE

FLIPS: tuple[list[int], ...] = ([], [1], [2], [1, 2])


@torch.inference_mode()
def vessel_probability(network: nn.Module, image: np.ndarray, fov: np.ndarray, recipe: Recipe) -> np.ndarray:
    """float32 at the size of `fov`, and 0 outside it. `image` is what `network_input` returned.

    This runs in float32: bfloat16 logits would tie pixels that a ranking should tell apart.
    """
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(
        image, 0, -height % SIZE_MULTIPLE, 0, -width % SIZE_MULTIPLE, cv2.BORDER_REFLECT_101
    )
    batch = torch.from_numpy(padded)[None].to(next(network.parameters()).device)
    network.eval()
    flips = FLIPS if recipe.average_flips else FLIPS[:1]
    logits = torch.cat([logits_of(network, batch.flip(axes)).flip(axes) for axes in flips]).mean(dim=0)
    full_size = resize(logits[:height, :width].cpu().numpy(), fov.shape)
    return torch.from_numpy(full_size).sigmoid_().numpy() * fov
