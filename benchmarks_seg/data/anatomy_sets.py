"""The public sets for artery and vein, disc and cup, and landmarks: their files and how to read them."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from benchmarks_seg.data.cases import (
    ARTERY,
    CUP,
    LANDMARKS,
    RIM,
    VEIN,
    AnatomyCase,
    CaseSet,
    checked_fov,
    read_copies,
)
from benchmarks_seg.data.catalog import PUBLIC_SETS, Split
from benchmarks_seg.data.decode import read_photograph, read_probability
from benchmarks_seg.data.files import DataFile
from benchmarks_seg.data.layouts import find_public_cases
from benchmarks_seg.errors import BenchmarkError, first_few
from synth_fundus.files.photographs import derive_fov

Files = Mapping[str, Sequence[DataFile]]  # by role

MIN_AGREEMENT = 0.7  # three of Drishti-GS's four experts
IDRID_SIZE = (2848, 4288)
IDRID_DISC_RADIUS_PX = 250  # the set gives none; this is about that of its tuning photographs


@dataclass(frozen=True)
class AnatomySet:
    title: str
    task: str
    tuning: tuple[str, ...]
    test: tuple[str, ...]
    paths: dict[str, str]  # by role: how a file's path ends, in lower case and without its suffix
    read_label: Callable[[Files, str, tuple[int, ...]], np.ndarray]
    credit: str
    source: str
    size: tuple[int, int] | None = None
    photographs_of: str | None = None  # the vessel set whose photographs it labels


def _read_artery_vein(files: Files, name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Red is artery and blue is vein. Crossings (green) and uncertain pixels (white) are neither."""
    red, green, blue = np.moveaxis(read_copies(files["label"], read_photograph, shape) > 127, 2, 0)
    artery, vein = red & ~green & ~blue, blue & ~green & ~red
    if not (artery.any() and vein.any()):
        raise BenchmarkError(f"{files['label'][0].path} lacks red arteries or blue veins; use the original")
    return artery * np.uint8(ARTERY) + vein * np.uint8(VEIN)


def _read_disc_cup(files: Files, name: str, shape: tuple[int, ...]) -> np.ndarray:
    label = np.zeros(shape, np.uint8)
    for role, index in (("disc", RIM), ("cup", CUP)):
        agreed = read_copies(files[role], read_probability, shape) >= MIN_AGREEMENT
        if not 0 < agreed.mean() < 0.5:
            raise BenchmarkError(f"{files[role][0].path} shows no {role}, white on black; use the original")
        label[agreed] = index
    return label


def _read_landmarks(files: Files, name: str, shape: tuple[int, ...]) -> np.ndarray:
    points = [read_copies(files[role], partial(_read_point, name, shape)) for role in LANDMARKS]
    return np.column_stack([points, [IDRID_DISC_RADIUS_PX] * len(points)])


def _read_point(name: str, shape: tuple[int, ...], table: DataFile) -> np.ndarray:
    with table.open() as stream:
        rows = csv.reader(io.TextIOWrapper(stream, "utf-8-sig", newline=""))
        points = [np.array(row[1:3], float) for row in rows if row and row[0].strip() == name]
    if len(points) != 1 or len(points[0]) != 2 or not np.all((points[0] >= 0) & (points[0] < shape[::-1])):
        raise BenchmarkError(f"{table.path} needs one row with the x and y of {name}; use the original")
    return points[0]


_DRIVE, _HRF = PUBLIC_SETS["drive"], PUBLIC_SETS["hrf"]

ANATOMY_SETS = {
    "rite": AnatomySet(
        title="RITE",
        task="artery-vein",
        tuning=_DRIVE.tuning,
        test=_DRIVE.test,
        paths={"image": "/images/{name}_(training|test)", "label": "/av/{name}_(training|test)"},
        read_label=_read_artery_vein,
        credit="Hu et al. 2013",
        source="ask its makers at the University of Iowa for it",
        photographs_of="drive",
    ),
    "hrf-av": AnatomySet(
        title="HRF-AV",
        task="artery-vein",
        tuning=_HRF.tuning,
        test=_HRF.test,
        paths={"label": "/{name}_avmanual"},
        read_label=_read_artery_vein,
        credit="Budai et al. 2013 and Hemelings et al. 2019",
        source="put the folder HRF_AV_GT of Hemelings et al. 2019 beside HRF",
        photographs_of="hrf",
    ),
    "drishti": AnatomySet(
        title="Drishti-GS",
        task="disc-cup",
        tuning=tuple(f"drishtiGS_{number:03}" for number in (2, 4, 8, 10, 12)),
        test=tuple(f"drishtiGS_{number:03}" for number in (15, 16, 17, 18, 22)),
        paths={"image": "/{name}", "disc": "/{name}_odsegsoftmap", "cup": "/{name}_cupsegsoftmap"},
        read_label=_read_disc_cup,
        credit="Sivaswamy et al. 2014",
        source="ask its makers at IIIT Hyderabad for it",
    ),
    "idrid": AnatomySet(
        title="IDRiD",
        task="landmarks",
        tuning=tuple(f"IDRiD_{number:03}" for number in range(1, 21)),
        test=tuple(f"IDRiD_{number:03}" for number in range(21, 41)),
        # Its training set gives the same names to other photographs.
        paths={
            "image": "testing.set/{name}",
            "disc": "od_center_testing.set_markups",
            "fovea": "fovea_center_testing.set_markups",
        },
        read_label=_read_landmarks,
        credit="Porwal et al. 2018",
        source='download its part "C. Localization" from IEEE DataPort',
        size=IDRID_SIZE,
    ),
}


def anatomy_set(files: Sequence[DataFile], key: str, split: Split) -> CaseSet:
    """One split of a set. It has no cases if none is complete; notes say so."""
    public = ANATOMY_SETS[key]
    wanted = public.tuning if split == "tuning" else public.test
    borrowed = find_public_cases(files, PUBLIC_SETS[public.photographs_of]) if public.photographs_of else {}
    paths = [(file, "/".join([*file.folders, file.stem.lower()])) for file in files]
    loaders: dict[str, Callable[[], AnatomyCase]] = {}
    for name in wanted:
        found: dict[str, list[DataFile]] = {"image": []}
        for role, ending in public.paths.items():
            pattern = re.compile(ending.format(name=name.lower()) + "$")
            found[role] = [file for file, path in paths if pattern.search(path)]
        if name in borrowed:
            found["image"] = borrowed[name].files.get("image", found["image"])
        if all(found.values()):
            loaders[name] = partial(_load, public, name, found)
    notes = []
    if not loaders:
        notes.append(f"{public.title}'s {split} images or their labels were not found; {public.source}.")
    elif missing := [name for name in wanted if name not in loaders]:
        notes.append(f"{public.title} is partial: no photograph or no label for {first_few(missing)}.")
    count = len(wanted) if len(loaders) == len(wanted) else f"{len(loaders)} of {len(wanted)}"
    return CaseSet(key, f"{public.title} ({count} {split} images)", loaders, notes=tuple(notes))


def _load(public: AnatomySet, name: str, files: Files) -> AnatomyCase:
    image = read_copies(files["image"], read_photograph, public.size)
    label = public.read_label(files, name, image.shape[:2])
    return AnatomyCase(name, image, checked_fov(derive_fov(image), files["image"][0].path), label)
