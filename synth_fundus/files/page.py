"""Tells a photograph from the white, grey or coloured page that it lies on."""

import cv2
import numpy as np

Window = tuple[slice, slice]

LIGHTEST_BLACK = 24  # a darker surround is the camera's own
BORDER_SHARE = 0.12  # of the picture's outermost pixels: the least that a page covers
# Paint is flat, whatever its colour. Scanned paper is noisy, but has no hue, as a retina always has.
PAINT_LEVELS, PAPER_LEVELS, PAPER_CHROMA, DARKEST_PAPER = 1, 10, 14, 70
PAINT_SHARE = 0.5  # of the border, for a page with a hue
RIPPLE_LEVELS = 6  # that JPEG adds beside an edge
RECTANGLE_FILL = 0.985  # of its bounding box
TEXT_SHARE = 0.04  # of the shorter side: thinner marks on the page are writing


def frame_on_page(image: np.ndarray) -> tuple[Window, np.ndarray | None]:
    """The window round the photograph, and which of its pixels are page. None if none is."""
    whole = np.s_[0 : image.shape[0], 0 : image.shape[1]]
    if (colours := _page_colours(image)) is None:
        return whole, None
    marked = cv2.bitwise_not(cv2.inRange(image, *colours))
    side = max(3, round(TEXT_SHARE * min(marked.shape))) | 1
    # Box filters cost the same for any size, where an opening would not.
    cores = cv2.inRange(cv2.blur(marked, (side, side), borderType=cv2.BORDER_REPLICATE), 250, 255)
    outlines, _ = cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return whole, None
    cores[:] = 0
    cv2.fillPoly(cores, [cv2.convexHull(max(outlines, key=cv2.contourArea))], 255)
    marked &= cv2.dilate(cores, np.ones((side, side), np.uint8))
    outlines, _ = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = max(outlines, key=cv2.contourArea)
    left, top, width, height = cv2.boundingRect(outline)
    page = cv2.fillPoly(np.ones((height, width), np.uint8), [outline], 0, offset=(-left, -top))
    if page.mean() > 1 - RECTANGLE_FILL:
        return np.s_[top : top + height, left : left + width], page.view(bool)
    # JPEG frays the edge of a rectangle.
    rows, columns = (np.flatnonzero(page.mean(axis) < 0.5).tolist() for axis in (1, 0))
    window = np.s_[top + rows[0] : top + rows[-1] + 1, left + columns[0] : left + columns[-1] + 1]
    return window, None


def _page_colours(image: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The darkest and lightest colour of the page, if the border shows one."""
    border = np.concatenate([image[0], image[:, -1], image[-1], image[:, 0]]).astype(int)
    light = border[border.max(axis=1) > LIGHTEST_BLACK]
    hueless = light[np.ptp(light, axis=1) <= PAPER_CHROMA]
    is_grey_picture = np.ptp(image[::16, ::16], axis=2).mean() < PAPER_CHROMA
    for candidates, share in ((hueless, BORDER_SHARE), (light, PAINT_SHARE)):
        if len(candidates) < share * len(border):
            continue
        colour = np.median(candidates, axis=0).round().astype(int)
        may_be_paper = candidates is hueless and colour.min() >= DARKEST_PAPER and not is_grey_picture
        for levels in (PAINT_LEVELS, PAPER_LEVELS)[: 1 + may_be_paper]:
            if np.count_nonzero(np.abs(candidates - colour).max(axis=1) <= levels) >= share * len(border):
                reach = RIPPLE_LEVELS + (2 * PAPER_LEVELS if may_be_paper else levels)
                return (colour - reach).clip(0, 255), (colour + reach).clip(0, 255)
    return None
