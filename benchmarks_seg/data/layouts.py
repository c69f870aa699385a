"""Works out which file is which case's photograph, label or field of view."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks_seg.data.cases import CaseFiles, CaseSet
from benchmarks_seg.data.catalog import PUBLIC_SETS, PublicSet, Role, Split
from benchmarks_seg.data.files import DataFile, list_images
from benchmarks_seg.errors import BenchmarkError, first_few

FOLDER_WORDS: dict[Role, str] = {
    "second": r"2nd",
    "label": r"label|manual|annotation|^vessels?$|^gt$|ground.?truth",
    "fov": r"fov|mask",
    "image": r"image|img|photo",
}
# Artery/vein sets reuse DRIVE's and HRF's file names for other labels.
ARTERY_VEIN_FOLDER = re.compile(r"(?<![a-z])(rite|av)(?![a-z])")


def find_public_cases(files: Sequence[DataFile], public: PublicSet) -> dict[str, CaseFiles]:
    """The set's cases among `files`, complete or not, by name."""
    names = {name.lower(): name for name in public.names("all")}
    pattern = re.compile(f"({'|'.join(names)})({'|'.join(map(re.escape, public.endings))}|)")
    matches = [
        (file, match)
        for file in files
        if (match := pattern.fullmatch(file.stem.lower()))
        and not any(map(ARTERY_VEIN_FOLDER.search, file.folders[1:]))
    ]
    # Outside a folder that names the set, a bare number is anyone's file, and any other match counts
    # only if the set has no such folder.
    matches = _at_home(matches, public) or [
        (file, match) for file, match in matches if not match[0].isdigit()
    ]
    # Where labels are marked by their endings, a bare name is the photograph whatever the folder is called.
    with_endings = {file.folders for file, match in matches if public.endings.get(match[2]) == "label"}
    cases: dict[str, CaseFiles] = {}
    for file, match in matches:
        by_folder = None if file.folders in with_endings else _role_of_folder(file.folders[-2:])
        role = public.endings.get(match[2]) or by_folder or "image"
        if role != "fov" or public.ships_fov:
            name = names[match[1]]
            cases.setdefault(name, CaseFiles(name, public.size)).files.setdefault(role, []).append(file)
    return cases


def _at_home(
    matches: list[tuple[DataFile, re.Match[str]]], public: PublicSet
) -> list[tuple[DataFile, re.Match[str]]]:
    return [pair for pair in matches if any(re.search(public.homes, folder) for folder in pair[0].folders)]


def public_set(
    files: Sequence[DataFile], key: str, split: Split, only: Sequence[str] | None = None
) -> CaseSet:
    """One split of a public set, or `only` some of it. It has no cases if none is usable; notes say why."""
    public = PUBLIC_SETS[key]
    wanted = only or public.names(split)
    found = find_public_cases(files, public)
    pictured = [found[name] for name in wanted if name in found and "image" in found[name].files]
    usable = {case.name: case for case in pictured if "label" in case.files}
    whole = len(usable) == len(wanted)
    kind = "images" if split == "all" else f"{split} images"
    notes = []
    if not pictured:
        notes.append(f"{public.title}'s {kind} were not found; {public.source}.")
    elif not usable:
        remedy = "the official download has none, so use a copy with test/1st_manual"
        remedy = remedy if (key, split) == ("drive", "test") else public.source
        notes.append(f"{public.title}'s {kind} have no labels; {remedy}.")
    elif not whole:
        missing = first_few([name for name in wanted if name not in usable])
        notes.append(f"{public.title} is partial: no photograph or no label for {missing}; {public.source}.")
    if public.ships_fov and (unmasked := sum("fov" not in case.files for case in usable.values())):
        notes.append(
            f"{unmasked} of {public.title}'s {kind} lack the official field-of-view mask. Theirs is derived, "
            "so scores differ slightly from those inside the official masks."
        )
    standard = whole and split == "test" and not only
    count = len(wanted) if whole else f"{len(usable)} of {len(wanted)}"
    title = public.title if standard else f"{public.title} ({count} {kind})"
    return CaseSet(key, title, {name: case.load for name, case in usable.items()}, standard, tuple(notes))


def own_set(folder: Path) -> CaseSet:
    """A user's folder: images/, labels/ and optionally fov/, with the same name for a case in each."""
    by_role: dict[Role | None, list[DataFile]] = {}
    for file in list_images(folder):
        by_role.setdefault(_role_of_folder(file.folders[1:]), []).append(file)
    if "label" not in by_role:  # then masks/ holds vessels, as in most segmentation sets
        masks = by_role.get("fov", [])
        by_role["fov"] = [file for file in masks if "fov" in "/".join(file.folders[1:])]
        by_role["label"] = [file for file in masks if file not in by_role["fov"]]
    if not by_role.get("image") or not by_role["label"]:
        raise BenchmarkError(f"{folder} needs the photographs in images/ and their vessel labels in labels/")
    cases = {file.stem: CaseFiles(file.stem) for file in by_role["image"]}
    for role in FOLDER_WORDS:
        for name, files in match_by_name(by_role.get(role, []), list(cases)).items():
            cases[name].files[role] = files
    if unlabelled := [name for name, case in cases.items() if "label" not in case.files]:
        raise BenchmarkError(
            f"{folder} has no label for {first_few(unlabelled)}; name each label after its photograph"
        )
    title = f"{folder.resolve().name} ({len(cases)} own images)"
    return CaseSet("own", title, {name: case.load for name, case in cases.items()})


def named_set(name: str, root: Path | None, split: Split) -> CaseSet:
    """A public set under `root` by its key or title, or a user's folder by its path."""
    for key, public in PUBLIC_SETS.items():
        if name.lower() in (key, public.title.lower()):
            if not root:
                raise BenchmarkError(f"give the folder that holds {public.title} as --data or in FUNDUS_DATA")
            if not public.names(split):
                raise BenchmarkError(f"{public.title} has no {split} images; leave out --split")
            return public_set(list_images(root), key, split)
    if not Path(name).exists():
        raise BenchmarkError(
            f"there is no set {name!r}; choose from {', '.join(PUBLIC_SETS)}, or name a folder"
        )
    return own_set(Path(name))


def match_by_name(files: Sequence[DataFile], names: Sequence[str]) -> dict[str, list[DataFile]]:
    """Gives each file to the longest name that its own name holds as whole words, the leftmost first."""
    by_lower_case = {name.lower(): name for name in names}
    matched: dict[str, list[DataFile]] = {}
    for file in files:
        stem = file.stem.lower()
        gaps = [gap.start() for gap in re.finditer(r"[\W_]", stem)]
        runs = [stem[before + 1 : end] for before in [-1, *gaps] for end in [*gaps, len(stem)]]
        if known := [run for run in runs if run in by_lower_case]:
            matched.setdefault(by_lower_case[max(known, key=len)], []).append(file)
    return matched


def _role_of_folder(folders: Sequence[str]) -> Role | None:
    """What the innermost folder with a telling name says."""
    for folder in reversed(folders):
        for role, words in FOLDER_WORDS.items():
            if re.search(words, folder):
                return role
    return None
