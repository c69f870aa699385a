"""Tells photographs from their vessel labels, by the names of files and folders."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..files.errors import first_few
from ..files.finding import find_pictures
from ..files.names import match_by_name, role_of_folder, role_of_name
from ..files.stored_file import DataFile
from ..settings.checks import SettingError


class Pair(NamedTuple):
    photograph: DataFile
    labels: list[DataFile]  # by name, any may be its vessel label; the likeliest comes first


def find_pairs(places: Iterable[Path], labels: Path | None, say: Callable[[str], None]) -> list[Pair]:
    """A file counts as a photograph unless its name makes it some map of another."""
    if labels and not labels.exists():
        raise SettingError(f"--labels {labels} does not exist: check the path")
    files, named = _listed(places, say), _listed([labels] if labels else [], say)
    if not set(_paths(files)) <= set(_paths(named)):
        files = _without(files, named)
    plain = (
        [file for file in files if _role(file) == "image"]
        or [file for file in files if not _role(file)]
        or [file for file in files if role_of_folder(file.folders[1:]) == "image"]
    )
    by_name = match_by_name(_without(files, plain), [file.stem for file in plain])
    maps = [file for group in by_name.values() for file in group]
    photographs = _without(files, maps)

    offered = _without(named, photographs) if labels else maps
    roles = {"label", None, "image"} if labels else {"label"}
    if not any(_role(file) == "label" for file in offered):
        roles.add("mask")  # beside labels, that word means the field of view
    candidates = [file for file in offered if _role(file) in roles]
    if others := _without(maps, candidates):
        say(f"passed over, as other maps of the photographs: {first_few([file.path for file in others])}")
    by_name = match_by_name(candidates, [file.stem for file in photographs])
    if labels and photographs and not by_name:
        raise SettingError(f"{labels} holds no label of these photographs: name each after its photograph")
    return [Pair(file, _nearest_first(file, by_name.get(file.stem, []))) for file in photographs]


def _listed(places: Iterable[Path], say: Callable[[str], None]) -> list[DataFile]:
    listing = find_pictures(places)
    for remark in listing.remarks():
        say(remark)
    return listing.files


def _role(file: DataFile) -> str | None:
    return role_of_name(file.stem) or role_of_folder(file.folders[1:])


def _paths(files: Sequence[DataFile]) -> list[Path]:
    return [Path(file.path).absolute() for file in files]


def _without(files: Sequence[DataFile], others: Sequence[DataFile]) -> list[DataFile]:
    unwanted = set(_paths(others))
    return [file for file, path in zip(files, _paths(files), strict=True) if path not in unwanted]


def _nearest_first(photograph: DataFile, labels: Sequence[DataFile]) -> list[DataFile]:
    """Folders such as train and test may use one name for two photographs."""
    return sorted(labels, key=lambda label: -len({*photograph.path.parents} & {*label.path.parents}))
