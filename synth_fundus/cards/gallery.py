"""A release's first photographs beside their labels."""

import io
from collections.abc import Iterable, Mapping

import numpy as np
from PIL import Image

from ..labels.panels import panel, tile

GALLERY_SAMPLES, COLUMNS, TILE_PX = 6, 2, 300


def gallery_jpeg(samples: Iterable[Mapping[str, np.ndarray]]) -> bytes:
    panels, file = [panel(pictures, TILE_PX) for pictures in samples], io.BytesIO()
    # Subsampled colour would grey the thin vessels of the labels.
    Image.fromarray(tile(panels, min(COLUMNS, len(panels)))).save(file, "JPEG", quality=80, subsampling=0)
    return file.getvalue()
