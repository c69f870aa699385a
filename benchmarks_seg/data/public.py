"""A public set: how it is split, whose it is, and how its files are recognised."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Protocol

from benchmarks_seg.data.cases import CaseSet, LabelReader, load_case
from synth_fundus.files.errors import first_few
from synth_fundus.files.names import role_of_folder
from synth_fundus.files.stored_file import DataFile

Split = Literal["tuning", "test", "all"]
Found = dict[str, dict[str, list[DataFile]]]  # by name, then by role; complete or not

# Artery/vein sets reuse DRIVE's and HRF's file names for other labels.
ARTERY_VEIN_FOLDER = re.compile(r"(?<![a-z])(rite|av)(?![a-z])")


class Locator(Protocol):
    def __call__(self, files: Sequence[DataFile], names: Sequence[str]) -> Found: ...


@dataclass(frozen=True)
class PublicSet:
    key: str
    title: str
    tuning: tuple[str, ...]
    test: tuple[str, ...]
    locate: Locator
    read_labels: LabelReader
    credit: str
    source: str  # how to get it
    size: tuple[int, int] | None = None  # height and width, if all photographs have the same
    held_out: int = 5  # with --tuning, its last so many tuning images are scored, and not trained on
    label_roles: tuple[str, ...] = ("label",)
    ships_fov: bool = False
    comparable: bool = False  # its test split and our protocol are those of published figures
    published: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # such figures, by row
    test_label_source: str | None = None  # if the usual source has no test labels
    downloads: Mapping[str, str] = field(default_factory=dict)  # SHA-256 by address

    def names(self, split: Split) -> tuple[str, ...]:
        return {"tuning": self.tuning, "test": self.test, "all": self.tuning + self.test}[split]

    def cases(self, files: Sequence[DataFile], split: Split, only: Sequence[str] | None = None) -> CaseSet:
        """One split, or `only` some of it. It has no cases if none is usable; notes say why."""
        wanted = only or self.names(split)
        found = self.locate(files, wanted)
        pictured = {name: found[name] for name in wanted if "image" in found.get(name, {})}
        usable = {
            name: {role: files for role, files in roles.items() if role != "fov" or self.ships_fov}
            for name, roles in pictured.items()
            if roles.keys() >= set(self.label_roles)
        }
        whole = len(usable) == len(wanted)
        kind = "images" if split == "all" else f"{split} images"
        notes = []
        if not pictured:
            notes.append(f"{self.title}'s {kind} were not found; {self.source}.")
        elif not usable:
            remedy = (split == "test" and self.test_label_source) or self.source
            notes.append(f"{self.title}'s {kind} have no labels; {remedy}.")
        elif not whole:
            missing = first_few([name for name in wanted if name not in usable])
            notes.append(f"{self.title} is partial: no photograph or no label for {missing}; {self.source}.")
        if self.ships_fov and (unmasked := sum("fov" not in roles for roles in usable.values())):
            notes.append(
                f"{unmasked} of {self.title}'s {kind} lack the official field-of-view mask. "
                "Theirs is derived, so scores differ slightly from those inside the official masks."
            )
        standard = self.comparable and whole and split == "test" and not only
        count = len(wanted) if whole else f"{len(usable)} of {len(wanted)}"
        loaders = {
            name: partial(load_case, name, usable[name], self.read_labels, self.size) for name in usable
        }
        title = self.title if standard else f"{self.title} ({count} {kind})"
        return CaseSet(self.key, title, loaders, standard, tuple(notes))


@dataclass(frozen=True)
class ByEnding:
    """For sets that travel in many layouts. A file is named after its photograph, with an ending by role."""

    endings: Mapping[str, str]
    homes: str  # matches the names of the folders and archives that the set comes in

    def __call__(self, files: Sequence[DataFile], names: Sequence[str]) -> Found:
        by_lower_case = {name.lower(): name for name in names}
        pattern = re.compile(f"({'|'.join(by_lower_case)})({'|'.join(map(re.escape, self.endings))}|)")
        matches = [
            (file, match)
            for file in files
            if (match := pattern.fullmatch(file.stem.lower()))
            and not any(map(ARTERY_VEIN_FOLDER.search, file.folders[1:]))
        ]
        # Outside a folder that names the set, a bare number is anyone's file, and any other match counts
        # only if the set has no such folder.
        at_home = [pair for pair in matches if any(re.search(self.homes, name) for name in pair[0].folders)]
        matches = at_home or [(file, match) for file, match in matches if not match[0].isdigit()]
        # Where endings mark the labels, a bare name is the photograph whatever the folder is called.
        with_endings = {file.folders for file, match in matches if self.endings.get(match[2]) == "label"}
        found: Found = {}
        for file, match in matches:
            by_folder = None if file.folders in with_endings else role_of_folder(file.folders[-2:])
            role = self.endings.get(match[2]) or ("fov" if by_folder == "mask" else by_folder) or "image"
            found.setdefault(by_lower_case[match[1]], {}).setdefault(role, []).append(file)
        return found


@dataclass(frozen=True)
class ByPath:
    """For sets that keep their published layout."""

    paths: Mapping[str, str]  # by role: how a file's path ends, in lower case and without its suffix
    photographs: Locator | None = None  # of another set, if this one only adds labels to them

    def __call__(self, files: Sequence[DataFile], names: Sequence[str]) -> Found:
        paths = [(file, "/".join([*file.folders, file.stem.lower()])) for file in files]
        found: Found = {name: {} for name in names}
        by_lower_case = {name.lower(): name for name in names}
        any_name = f"(?P<name>{'|'.join(map(re.escape, by_lower_case))})"
        for role, ending in self.paths.items() if names else ():
            pattern = re.compile(ending.format(name=any_name) + "$")
            for file, path in paths:
                if match := pattern.search(path):  # a file without a name, such as a table, serves them all
                    for name in [by_lower_case[match["name"]]] if "{name}" in ending else names:
                        found[name].setdefault(role, []).append(file)
        for name, roles in (self.photographs(files, names) if self.photographs else {}).items():
            if "image" in roles:
                found[name]["image"] = roles["image"]
        return found
