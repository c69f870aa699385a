"""A contact sheet: photographs beside their labels."""

import io
import math
from pathlib import Path

from PIL import Image, PngImagePlugin
from tqdm import tqdm

from ..files.whole import write_whole
from ..generator import Source
from ..labels.panels import panel, tile
from ..workers.threads import ordered_map

MAX_COUNT = 256
TILE_PX = 400
MAKER = ("Software", "synth-fundus preview")


def write_sheet(source: Source, path: Path, count: int, workers: int) -> None:
    """Replaces an earlier sheet, and no other file."""
    if path.exists() and "\0".join(MAKER).encode() not in path.read_bytes()[:100]:
        raise FileExistsError(f"{path} exists and is not a contact sheet of ours: choose another name")
    made = ordered_map(lambda index: panel(source.sample(index).pictures(), TILE_PX), range(count), workers)
    panels = list(tqdm(made, total=count, unit="sample", delay=0.3))
    sheet = tile(panels, math.ceil(math.sqrt(count / 2)))
    notes, file = PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text(*MAKER)
    Image.fromarray(sheet).save(file, "PNG", pnginfo=notes, compress_level=1)
    write_whole(path, file.getvalue())
