"""Makes our half of a batch mean the same as the user's half, or refuses."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import torch

from ..settings.checks import SettingError
from .forms import Path, arranged, images_and_masks, part_like, parts, with_parts, without_pillow
from .scales import ImageValues, MaskValues

ENOUGH_IMAGES = 64
ENOUGH_OF_OURS = 4  # masks with 255 and no class, to blame the transforms and not an empty patch
_SAY_WHICH = "map yours to the class indices of our target, or pass mask_value, the value of a marked pixel"


class Rules(NamedTuple):
    mask_value: float | None
    check_images: bool
    classes: dict[str, int]  # of each of our labels, if known


class _Side:
    """What one of the two data sets has shown. `scout` gives more of its items, to settle a doubt."""

    def __init__(self, scout: Callable[[], Iterator[Any]]) -> None:
        self.scout = scout
        self.images: dict[Path, ImageValues] = defaultdict(ImageValues)
        self.masks: dict[Path, MaskValues] = defaultdict(MaskValues)


class Matcher:
    """Joins the halves of one worker's batches."""

    def __init__(
        self, rules: Rules, real_scout: Callable[[], Iterator[Any]], our_scout: Callable[[], Iterator[Any]]
    ) -> None:
        self._rules, self._real, self._ours = rules, _Side(real_scout), _Side(our_scout)
        self._units: dict[Path, float] = {}

    def __call__(self, real: list[Any], synthetic: list[Any]) -> list[Any]:
        real = [without_pillow(item) for item in real]
        self._model = real[0]
        synthetic = [self._arranged(item) for item in synthetic]
        self._images, self._masks = images_and_masks(synthetic[0])
        self._note(self._real, real)
        self._note(self._ours, synthetic)
        factors = {path: self._factor(path) for path in self._masks}
        theirs = dict(parts(self._model))

        def matched(path: Path, part: Any) -> Any:
            if (*path[:-1], "boxes") in theirs and path[-1] in ("boxes", "labels"):
                return part  # their number differs from item to item
            if factors.get(path, 1) != 1:
                part = torch.as_tensor(part).float() * factors[path]
            return part_like(part, theirs[path], path in self._images)

        batch = real + [with_parts(item, matched) for item in synthetic]
        for path in self._images if self._rules.check_images else ():
            self._check_image(path)
        return batch

    def _arranged(self, item: Any) -> Any:
        return arranged(without_pillow(item), self._model)

    def _note(self, side: _Side, items: list[Any]) -> None:
        found = [dict(parts(item)) for item in items]
        for path in self._images:
            side.images[path].add([item[path] for item in found])
        for path in self._masks:
            for item in found:
                side.masks[path].add(item[path])

    def _scout(self, side: _Side, settled: Callable[[], bool], limit: int | None = None) -> None:
        if not settled():
            for item in islice(side.scout(), limit):
                self._note(side, [self._arranged(item)])
                if settled():
                    return

    def _check_image(self, path: Path) -> None:
        theirs, ours = self._real.images[path], self._ours.images[path]

        def agree() -> bool:
            return None in (theirs.scale, ours.scale) or theirs.scale == ours.scale

        for side in (self._real, self._ours):  # a few dark or bright patches can mislead
            self._scout(side, agree, ENOUGH_IMAGES)
        if not agree():
            raise SettingError(
                f"the real images are {theirs} but the synthetic ones are {ours}: give the synthetic data "
                "set transforms that scale and normalise as yours do, or pass check_images=False"
            )

    def _factor(self, path: Path) -> float:
        """What our mask is multiplied by."""
        theirs, ours = self._real.masks[path], self._ours.masks[path]
        known = self._rules.classes
        classes = known.get(path[-1]) or max(known.values(), default=None)
        unit = self._rules.mask_value or self._their_unit(path, classes)
        our_unit = ours.unit or unit
        if our_unit == unit:
            return 1
        if our_unit > 1 and unit == 1:  # our 255 may be the user's "ignore", put there by a transform
            if ours.marked < ENOUGH_OF_OURS or not theirs.values or theirs.values & ours.values:
                return 1
            raise SettingError(
                f"the real masks hold {theirs} but the synthetic ones hold {ours}: "
                "take the scaling of the mask out of the synthetic data set's transforms"
            )
        if (classes or 2) > 2 or ours.classes - {1}:
            raise SettingError(
                f"the real masks hold {theirs} but the synthetic ones hold several classes, as indices: "
                "map yours to the same indices, or pass mask_value=1 if 255 means ignore"
            )
        return unit / our_unit

    def _their_unit(self, path: Path, our_classes: int | None) -> float:
        theirs = self._real.masks[path]
        if path not in self._units:
            self._scout(self._real, lambda: theirs.settled)
        unit = theirs.unit
        if unit is None:
            raise SettingError(f"the real masks hold {theirs}, which is neither 0/1 nor 0/255: {_SAY_WHICH}")
        if theirs.of_two_kinds or self._units.setdefault(path, unit) != unit:
            raise SettingError(
                f"the real masks hold {theirs}, and some look like 0/1 and others like 0/255: make them all "
                "0/1, or pass mask_value=255 if that marks a pixel, or mask_value=1 if it means ignore"
            )
        if unit == 1 and our_classes == 2 and theirs.classes - {1} and self._ours.masks[path].values <= {1}:
            raise SettingError(
                f"the real masks hold the classes {theirs} but the synthetic ones only 0 and 1: "
                f"choose a target with your classes, or {_SAY_WHICH}"
            )
        return unit
