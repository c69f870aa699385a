"""`fit`: from photographs to a config file and a sheet that compares the two."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ..files.encoding import encode_photograph
from ..files.whole import write_whole
from ..settings.config import Config
from ..settings.config_file import settings_text
from .comparison import comparison_sheet
from .reading import measure_photographs
from .search import fit_settings


def fit_camera(
    places: Iterable[Path], out: Path, known: Mapping[str, Any], workers: int, say: Callable[[str], None]
) -> Path:
    """Writes the settings to `out`, and returns the path of the sheet. It replaces neither."""
    sheet = out.with_name(f"{out.stem}-comparison.png")
    for path in (out, sheet):
        if path.exists():
            raise FileExistsError(f"{path} exists: remove it, or choose another --out")
    Config.from_preset(**known)
    measured = measure_photographs(places, workers, say)
    settings = fit_settings(measured, known, workers)
    write_whole(sheet, encode_photograph(comparison_sheet([each.file for each in measured], settings)))
    write_whole(out, settings_text(settings, f"Fitted to {len(measured)} photographs.").encode())
    return sheet
