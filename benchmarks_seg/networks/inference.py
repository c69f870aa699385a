"""Applies a trained network to a whole photograph."""

import cv2
import numpy as np
import torch
from torch import nn

from benchmarks_seg.inputs import SURROUND, border_mode
from benchmarks_seg.networks.architectures import SIZE_MULTIPLE
from benchmarks_seg.networks.device import logits_of
from benchmarks_seg.recipes import InferenceRecipe

FLIPS: tuple[list[int], ...] = ([], [-2], [-1], [-2, -1])


@torch.inference_mode()
def logit_maps(network: nn.Module, image: np.ndarray, recipe: InferenceRecipe) -> np.ndarray:
    """float32, outputs×H×W. `image` is what `network_input` returned.

    This runs in float32: bfloat16 logits would tie pixels that a ranking should tell apart.
    """
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(
        image, 0, -height % SIZE_MULTIPLE, 0, -width % SIZE_MULTIPLE, border_mode(recipe), value=SURROUND
    )
    batch = torch.from_numpy(padded)[None].to(next(network.parameters()).device)
    network.eval()
    flips = (FLIPS[::2] if recipe.upright else FLIPS) if recipe.average_flips else FLIPS[:1]
    views = [logits_of(network, batch.flip([axis - 1 for axis in axes])).flip(axes) for axes in flips]
    return torch.cat(views).mean(dim=0)[:, :height, :width].contiguous().cpu().numpy()
