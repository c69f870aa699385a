"""A user's own folder of labelled photographs, in any of the usual layouts."""

import json
import unicodedata
from collections import defaultdict
from functools import partial
from pathlib import Path

from benchmarks_seg.data.cases import CaseSet, LabelReader, load_case
from benchmarks_seg.data.names import comparable, match_by_name, role_of_folder, role_of_name
from synth_fundus.files.errors import InputError, first_few
from synth_fundus.files.finding import find_pictures
from synth_fundus.files.stored_file import DataFile

ByRole = dict[str | None, list[DataFile]]
ROLES = ("label", "second", "fov")  # beside the image


def own_set(folder: Path, label: str, read_labels: LabelReader) -> CaseSet:
    """`label` is the field of a sample that the folder's labels stand for."""
    _check_exported_label(folder, label)
    listing = find_pictures([folder])
    by_role = _by_role(listing.whole())
    if not by_role["image"] or not by_role["label"]:
        raise InputError(f"{folder} needs the photographs in images/ and their labels in labels/")
    cases: dict[str, dict[str, list[DataFile]]] = {}
    for prefix, group in _groups(by_role).items():
        names = {comparable(file.stem): unicodedata.normalize("NFC", file.stem) for file in group["image"]}
        for role in ("image", *ROLES):
            for name, files in match_by_name(group[role], list(names.values())).items():
                cases.setdefault(prefix + name, {})[role] = files
    if unlabelled := [name for name, files in cases.items() if "label" not in files]:
        raise InputError(
            f"{folder} has no label for {first_few(unlabelled)}; name each label after its photograph"
        )
    used = {file for files in cases.values() for copies in files.values() for file in copies}
    notes = []
    if unused := [str(file.path) for file in listing.files if file not in used]:
        notes.append(f"Not used, for want of a role or of a photograph: {first_few(unused)}.")
    if hidden := [path for path in listing.passed_over if path.name.startswith(".")]:
        notes.append(f"Not used, since they are hidden: {first_few(hidden)}.")
    loaders = {name: partial(load_case, name, files, read_labels) for name, files in cases.items()}
    return CaseSet(
        "own", f"{folder.resolve().name} ({len(cases)} own images)", loaders, notes=tuple(notes), own=True
    )


def _check_exported_label(folder: Path, label: str) -> None:
    """Our exports for other trainers put any label in the same folder, and say which in their record."""
    for record in (*folder.glob("export.json"), *folder.glob("*/export.json")):
        try:
            exported = json.loads(record.read_bytes()).get("label", label)
        except (ValueError, AttributeError):
            continue  # not ours
        if exported != label:
            raise InputError(f"{record.parent} holds the label {exported}; export it with --label {label}")


def _by_role(files: list[DataFile]) -> ByRole:
    """Folders decide. Where none holds labels, they lie among the photographs, and names decide."""
    by_role: ByRole = defaultdict(list)
    for file in files:
        by_role[role_of_folder(file.folders[1:])].append(file)
    if not by_role["label"] and not by_role["mask"]:
        for file in by_role.pop("image", None) or by_role.pop(None, []):
            by_role[role_of_name(file.stem) or "image"].append(file)
    elif not by_role["image"]:
        by_role["image"] = by_role.pop(None, [])
    labels = by_role.pop("label", [])
    for file in labels:  # both observers may share a folder
        by_role["second" if role_of_name(file.stem) == "second" else "label"].append(file)
    by_role["fov" if by_role["label"] else "label"] += by_role["mask"]
    return by_role


def _groups(by_role: ByRole) -> dict[str, ByRole]:
    """One group, unless folders such as train and test use the same names for other photographs."""

    def prefix(file: DataFile) -> str:
        return "".join(f"{name}/" for name in file.folders[1:] if not role_of_folder([name]))

    places = {(prefix(file), comparable(file.stem)) for file in by_role["image"]}
    if len(places) == len({name for _, name in places}):
        return {"": by_role}
    groups: dict[str, ByRole] = defaultdict(lambda: defaultdict(list))
    for role in ("image", *ROLES):
        for file in by_role[role]:
            groups[prefix(file)][role].append(file)
    return groups
