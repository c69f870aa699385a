"""Tells a retina from any other picture, with a small network of its own.

The tasks' networks cannot: they have seen nothing but retinas, and find vessels and a fovea on a cat.
"""

from pathlib import Path

import cv2
import numpy as np

from benchmarks_seg.inputs import SURROUND, flattened, resize, soft_mask
from benchmarks_seg.model.weights import load_network, shipped
from benchmarks_seg.recipes import InferenceRecipe
from benchmarks_seg.tasks.landmarks import LANDMARKS
from synth_fundus.files.field import is_whole_field

SCREENING_NETWORK = Path(__file__).with_suffix(".onnx")
MIN_RETINA_LOGIT = -1  # under 0, since to refuse a sick eye is worse than to read a cat
DOUBTFUL_LOGIT, CLEAR_DISC = -3, 0.7  # down to this logit, a disc of this confidence settles it
MIN_UNUSUAL_LOGIT = 0.5  # a picture without a round rim, or without colour, is far less often a retina
GREY_SPREAD = 3  # levels of 255 between the channels' means
RIM_PX = 4  # at the network's scale


def is_retina(image: np.ndarray, fov: np.ndarray) -> bool:
    logit = retina_logit(image, fov)
    is_grey = np.ptp(cv2.mean(image, fov.view(np.uint8))[:3]) < GREY_SPREAD
    if is_grey or not is_whole_field(fov):
        return logit >= MIN_UNUSUAL_LOGIT
    return logit >= MIN_RETINA_LOGIT or (
        logit >= DOUBTFUL_LOGIT and disc_confidence(image, fov) >= CLEAR_DISC
    )


def disc_confidence(image: np.ndarray, fov: np.ndarray) -> float:
    network = load_network(shipped(LANDMARKS.name))
    return float(LANDMARKS.answer(network.logits(*LANDMARKS.inputs(image, fov, network.recipe)), fov)[0, 2])


def retina_logit(image: np.ndarray, fov: np.ndarray) -> float:
    network = load_network(SCREENING_NETWORK)
    square = screening_input(image, fov, network.recipe)
    return float(network.forward(np.array([square, square[::-1, ::-1]])).mean())


def screening_input(image: np.ndarray, fov: np.ndarray, recipe: InferenceRecipe) -> np.ndarray:
    """A square that the field fills. The rim is left out, since any picture may be given one."""
    left, top, width, height = cv2.boundingRect(fov.view(np.uint8))
    box, side = np.s_[top : top + height, left : left + width], recipe.field_px
    shape = [max(1, round(length * side / max(width, height))) + 2 * RIM_PX for length in (height, width)]
    rim, inner = np.ones((2 * RIM_PX + 1,) * 2, np.uint8), np.s_[RIM_PX:-RIM_PX, RIM_PX:-RIM_PX]
    inside = cv2.erode(soft_mask(fov[box], tuple(shape)), rim)[inner] > 127
    if not inside[::3, ::3].any():  # a sliver
        return np.full((side, side, 3), SURROUND, np.uint8)
    field = flattened(resize(image[box], tuple(shape))[inner], inside, recipe)
    down, across = (side - length for length in field.shape[:2])
    margins = down // 2, down - down // 2, across // 2, across - across // 2
    return cv2.copyMakeBorder(field, *margins, cv2.BORDER_CONSTANT, value=SURROUND)
