"""What the names of files and folders say: which role a file has, and which photograph it belongs to."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from .stored_file import DataFile


def word(pattern: str) -> str:
    """Matches only where no letter adjoins."""
    return rf"(?<![a-z])(?:{pattern})(?![a-z])"


# The first role that matches counts. "mask" is the label or the field of view, by what else there is.
_FOLDER_ROLES = {
    "second": rf"2nd|manual_?2|{word('vk')}",
    "fov": rf"fov|{word('roi')}",
    "label": rf"label|manual|annotation|ground.?truth|1st|{word('vessels?|gts?|anns?|seg(mentation)?s?')}",
    "mask": "mask",
    "image": rf"image|img|photo|{word('originals?|inputs?')}",
}
_NAME_ROLES = {
    "second": word("2nd_?ho|manual_?2|vk"),
    "fov": word("fov|roi"),
    "label": word("1st_?ho|manual1?|ah|labels?|gt|ann|annotation|seg|segmentation|vessels?"),
    "mask": word("masks?"),
}
# What the names of a photograph and of its label differ in. nnU-Net ends a photograph's name in _0000.
_ROLE_WORDS = re.compile(
    "|".join([*_NAME_ROLES.values(), word("images?|img|photo|original|training|test|pred|prob"), "_0000$"])
)


def role_of_folder(folders: Sequence[str]) -> str | None:
    """What the innermost folder with a telling name says."""
    roles = (
        role
        for folder in reversed(folders)
        for role in _FOLDER_ROLES
        if re.search(_FOLDER_ROLES[role], folder)
    )
    return next(roles, None)


def role_of_name(stem: str) -> str | None:
    return next((role for role, words in _NAME_ROLES.items() if re.search(words, stem.lower())), None)


def comparable(name: str) -> str:
    """In lower case and one Unicode form, since macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name).lower()


def match_by_name(files: Sequence[DataFile], names: Sequence[str]) -> dict[str, list[DataFile]]:
    """Gives each file to the name that its own holds as whole words, or equals but for words like "mask".

    Of several such names it takes the longest, and of those the leftmost.
    """
    whole = {comparable(name): name for name in names}
    core_counts = Counter(map(_core, whole))
    cores = {_core(key): name for key, name in whole.items() if core_counts[_core(key)] == 1}
    matched: dict[str, list[DataFile]] = {}
    for file in files:
        stem = comparable(file.stem)
        gaps = [gap.start() for gap in re.finditer(r"[\W_]", stem)]
        runs = [stem[before + 1 : end] for before in [-1, *gaps] for end in [*gaps, len(stem)]]
        held = max((run for run in runs if run in whole), key=len, default="")
        if name := whole.get(stem) or cores.get(_core(stem)) or whole.get(held):
            matched.setdefault(name, []).append(file)
    return matched


def _core(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", _ROLE_WORDS.sub(" ", name)))
