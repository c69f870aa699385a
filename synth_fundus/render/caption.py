"""Burns a camera's caption into the top left corner of its picture, outside the aperture."""

import numpy as np

from ..scene.caption import GLYPH_HEIGHT, GLYPH_WIDTH, GLYPHS
from .view import View

SIDES_PER_DOT = 300  # of the frame's shorter one
MARGIN_DOTS, INK = 3, 225
CLEAR_OF_APERTURE = 1.08  # in its radii, which leaves room for the tab and for a loosely traced field


def burn_caption(caption: str, view: View, image: np.ndarray) -> None:
    dot = max(1, min(view.height, view.width) // SIDES_PER_DOT)
    for line, text in enumerate(caption.split("\n")):
        for place, letter in enumerate(text):
            top = dot * (MARGIN_DOTS + line * (GLYPH_HEIGHT + 2))
            left = dot * (MARGIN_DOTS + place * (GLYPH_WIDTH + 1))
            cell = image[top : top + dot * GLYPH_HEIGHT, left : left + dot * GLYPH_WIDTH]
            across, down = view.centre_x - left - cell.shape[1], view.centre_y - top - cell.shape[0]
            clear = CLEAR_OF_APERTURE * view.radius
            if min(across, down) < 0 or across * across + down * down < clear * clear:
                break
            rows = np.array([int(digit) for digit in GLYPHS[letter]])
            dots = (rows[:, None] >> np.arange(GLYPH_WIDTH)[::-1]) & 1 > 0
            cell[dots.repeat(dot, 0).repeat(dot, 1)] = INK
