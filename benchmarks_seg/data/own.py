"""A user's own folder of labelled photographs, in any of the usual layouts."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks_seg.data.cases import CaseSet, LabelReader, load_case
from benchmarks_seg.data.tables import TABLE_SUFFIXES, read_table
from synth_fundus.files.errors import InputError, first_few
from synth_fundus.files.finding import find_pictures
from synth_fundus.files.names import comparable, match_by_name, role_of_folder, role_of_name, word
from synth_fundus.files.stored_file import DataFile

ByRole = dict[str | None, list[DataFile]]
# A folder may hold the labels of several tasks. These words tell those of each.
SUBJECTS = {
    "artery_vein": rf"arter.*vein|{word('av|a_v|avmanual')}",
    "disc_cup": r"dis[ck].*cup|cup.*dis[ck]|od.?oc",
    "lesion": "lesion",
    "vessels": word("vessels?"),
}
OTHER_PARTS = word("arter(y|ies)|veins?|dis[ck]s?|cups?")


class OwnLabels(NamedTuple):
    """The forms in which a task takes users' labels and predictions."""

    subject: str | None  # a key of SUBJECTS; None for labels in a table
    parts: Mapping[str, str]  # the words of the classes that may come in files of their own, by role
    read: LabelReader
    may_be_absent: bool = False  # an eye without a part needs no file for it

    def role(self, file: DataFile) -> str | None:
        """That of a file whose folder or name says what it labels: a part, "own" or "other"."""
        own = {"own": SUBJECTS[self.subject]} if self.subject else {}
        others = "|".join(words for name, words in SUBJECTS.items() if name != self.subject)
        roles = [*own.items(), ("other", others), *self.parts.items(), ("other", OTHER_PARTS)]
        said = [
            next((role for role, words in roles if re.search(words, name)), None)
            for name in (file.stem.lower(), *reversed(file.folders[1:]))
        ]
        return next((role for role in said if role in self.parts), None) or next(filter(None, said), None)


def own_set(folder: Path, label: str, form: OwnLabels) -> CaseSet:
    """`label` is the field of a sample that the folder's labels stand for."""
    _check_exported_label(folder, label)
    listing = find_pictures([folder], () if form.subject else TABLE_SUFFIXES)
    tables = [file for file in listing.whole() if file.suffix in TABLE_SUFFIXES]
    by_role = _by_role([file for file in listing.files if file not in tables], form)
    label_roles = ("label", *form.parts) if form.subject else ()
    if not by_role["image"] or not (tables or any(by_role[role] for role in label_roles)):
        labels = "their labels in labels/" if form.subject else "their landmarks in a CSV file"
        raise InputError(f"{folder} needs the photographs in images/ and {labels}")
    roles = ("image", *label_roles, "second", "fov")
    cases: dict[str, dict[str, list[DataFile]]] = {}
    for prefix, group in _groups(by_role, roles, form).items():
        names = {comparable(file.stem): unicodedata.normalize("NFC", file.stem) for file in group["image"]}
        for role in roles:
            for name, files in match_by_name(group[role], list(names.values())).items():
                cases.setdefault(prefix + name, {})[role] = files
    for name, files_by_role in cases.items():
        if listed := tables_with(name, tables):
            files_by_role["label"] = listed
    in_parts = form.may_be_absent and not by_role["label"]
    if unlabelled := [name for name, files in cases.items() if not (in_parts or is_labelled(files, form))]:
        raise InputError(
            f"{folder} has no label for {first_few(unlabelled)}; name each label after its photograph"
        )
    used = {file for files in cases.values() for copies in files.values() for file in copies}
    notes = []
    if unused := [str(file.path) for file in listing.files if file not in used]:
        notes.append(f"Not used, for want of a role or of a photograph: {first_few(unused)}.")
    if hidden := [path for path in listing.passed_over if path.name.startswith(".")]:
        notes.append(f"Not used, since they are hidden: {first_few(hidden)}.")
    loaders = {name: partial(load_case, name, files, form.read) for name, files in cases.items()}
    return CaseSet(
        "own", f"{folder.resolve().name} ({len(cases)} own images)", loaders, notes=tuple(notes), own=True
    )


def is_labelled(files: Mapping[str, object], form: OwnLabels) -> bool:
    enough = any if form.may_be_absent else all
    return "label" in files or bool(form.parts and enough(part in files for part in form.parts))


def tables_with(name: str, tables: Sequence[DataFile]) -> list[DataFile]:
    """Those with a row for the photograph. A name like train/a takes those in that folder."""
    folders = set(name.split("/")[:-1])
    return [file for file in tables if folders <= set(file.folders) and read_table(file).has(name)]


def _check_exported_label(folder: Path, label: str) -> None:
    """Our exports for other trainers put any label in the same folder, and say which in their record."""
    for record in (*folder.glob("export.json"), *folder.glob("*/export.json")):
        try:
            exported = json.loads(record.read_bytes()).get("label", label)
        except (ValueError, AttributeError):
            continue  # not ours
        if exported != label:
            raise InputError(f"{record.parent} holds the label {exported}; export it with --label {label}")


def _by_role(files: list[DataFile], form: OwnLabels) -> ByRole:
    """Folders decide. Where none holds labels, they lie among the photographs, and names decide."""
    by_role: ByRole = defaultdict(list)
    for file in files:
        general = role_of_folder(file.folders[1:])
        by_role[general if general in ("image", "second", "fov") else form.role(file) or general].append(file)
    if not any(by_role[role] for role in ("label", "mask", "own", *form.parts)):
        for file in by_role.pop("image", None) or by_role.pop(None, []):
            role = role_of_name(file.stem)
            by_role[role if role in ("second", "fov") else form.role(file) or role or "image"].append(file)
    if not by_role["image"]:
        for file in by_role.pop(None, []):
            by_role[role_of_name(file.stem) or "image"].append(file)
    in_parts = any(by_role[part] for part in form.parts)
    labels, general_labels = by_role.pop("own", []), by_role.pop("label", [])
    for file in labels or general_labels * (not in_parts):  # both observers may share a folder
        by_role["second" if role_of_name(file.stem) == "second" else "label"].append(file)
    if form.subject:
        by_role["fov" if by_role["label"] or in_parts else "label"] += by_role["mask"]
    return by_role


def _groups(by_role: ByRole, roles: Sequence[str], form: OwnLabels) -> dict[str, ByRole]:
    """One group, unless folders such as train and test use the same names for other photographs."""
    telling = "|".join([*SUBJECTS.values(), *form.parts.values()])

    def prefix(file: DataFile) -> str:
        plain = (
            name for name in file.folders[1:] if not (role_of_folder([name]) or re.search(telling, name))
        )
        return "".join(f"{name}/" for name in plain)

    places = {(prefix(file), comparable(file.stem)) for file in by_role["image"]}
    if len(places) == len({name for _, name in places}):
        return {"": by_role}
    groups: dict[str, ByRole] = defaultdict(lambda: defaultdict(list))
    for role in roles:
        for file in by_role[role]:
            groups[prefix(file)][role].append(file)
    return groups
