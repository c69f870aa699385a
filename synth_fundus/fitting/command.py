"""`fit`: from photographs to a config file and a sheet that compares the two."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ..files.encoding import encode_photograph
from ..files.whole import write_whole
from ..settings.checks import SettingError
from ..settings.config import Config
from ..settings.config_file import settings_text
from .comparison import comparison_sheet
from .pairing import find_pairs
from .reading import measure_photographs
from .search import WITHOUT_SPREAD, fit_settings


def fit_camera(
    places: Iterable[Path],
    out: Path,
    known: Mapping[str, Any],
    workers: int,
    say: Callable[[str], None],
    labels: Path | None = None,
) -> Path:
    """Writes the settings to `out`, and returns the path of the sheet. It replaces neither."""
    sheet = out.with_name(f"{out.stem}-comparison.png")
    for path in (out, sheet):
        if path.exists():
            raise FileExistsError(f"{path} exists: remove it, or choose another --out")
    Config.from_preset(**known)
    measured = measure_photographs(find_pairs(places, labels, say), workers, say)
    labelled = sum(each.tracing is not None for each in measured)
    if labels and not labelled:
        raise SettingError(f"no label in {labels} can be used, for the reasons above")
    settings = fit_settings(measured, known, workers)
    if "field_deg" not in settings:
        say(
            "the optic disc was seen too seldom to tell the angle of view, "
            "so the preset's stays: pass --field-deg to set it"
        )
    views = [each.views for each in measured if each.views]
    write_whole(sheet, encode_photograph(comparison_sheet(views, settings, workers)))
    heading = (
        f"Fitted to {len(measured)} photographs{f', {labelled} of them with vessel labels' * bool(labelled)}."
    )
    write_whole(out, settings_text(settings, heading).encode())
    say(_summary(heading, {name: value for name, value in settings.items() if name not in known}))
    return sheet


def _summary(heading: str, estimates: Mapping[str, Any]) -> str:
    """With the estimates that the sheet does not show."""
    return " ".join(
        [heading, *(f"{name} is {estimates[name]:g}." for name in WITHOUT_SPREAD if name in estimates)]
    )
