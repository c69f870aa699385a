"""An endless stream of patches."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..generator import Source
from ..kernels.streams import Stream
from ..settings.checks import SettingError, check_integer
from ..settings.config import check_size
from .items import LANDMARKS, Item, ItemMaker, Target
from .turns import SharedStream, Turn

EYES_PER_BLOCK = 16  # taken in turn, so that a batch of 16 shows 16 eyes
EYES_PER_EPOCH = 2**40
MAX_PATCHES_PER_EYE = 1024
COVER = 1.6  # 32 patches of 128×128 from a frame of the default size
PLACING_TRIES = 20


class SynthPatches(SharedStream):
    """An endless `IterableDataset` of patches. Each item is a pair (image, target), as in `SynthFundus`.

    The centre of each patch lies in the field of view. Workers, ranks and epochs never share an eye.

    Args:
        patch_size: The size of a patch in pixels, as one integer or as (height, width). Each side must be at
            least 8, and the patch must fit in the photograph.
        seed: The integer that chooses the eyes and the positions of the patches.
        transforms: A transform of each patch and its target together. See docs/pytorch.md#transforms.
        split: `"train"`, `"validation"` or `"test"`.
        preset: The name of the preset that supplies the default settings.
        target: The name of a mask or a landmark, or `"instances"`. A list or tuple of names gives a dict of
            targets. Findings are refused, because they describe a whole photograph.
        patches_per_eye: How many patches are cut from each photograph, at most 1,024. By default, their
            total area is 1.6 times that of the photograph.
        **settings: Any setting that `generate` takes.
    """

    def __init__(
        self,
        patch_size: int | tuple[int, int] = 128,
        seed: int = 0,
        transforms: Callable[..., Any] | None = None,
        *,
        split: str = "train",
        preset: str = "realistic",
        target: Target = "vessels",
        patches_per_eye: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self._source = Source.checked(seed, split, preset, settings)
        self._size = height, width = check_size("patch_size", patch_size, low=8)
        frame = self._source.config.size
        if height > frame[0] or width > frame[1]:
            raise SettingError(
                f"patch_size {self._size} does not fit in size {frame}: lower it, or raise size"
            )
        places = (frame[0] - height + 1) * (frame[1] - width + 1)
        if patches_per_eye is None:
            patches_per_eye = min(
                int(COVER * frame[0] * frame[1] / (height * width)), MAX_PATCHES_PER_EYE, places
            )
        self._per_eye = check_integer("patches_per_eye", patches_per_eye, 1, min(places, MAX_PATCHES_PER_EYE))
        self._make_item = ItemMaker(target, transforms, self._size)
        for name in self._make_item.findings:
            raise SettingError(f"{name} describes a whole photograph, not a patch: use SynthFundus for it")

    def __iter__(self) -> Iterator[Item]:
        turn = self._take_turn()
        blocks, patches = divmod(turn.done, EYES_PER_BLOCK * self._per_eye)
        rest = turn._replace(first=turn.first + blocks * turn.stride)
        return itertools.islice(self._patches(rest), patches, None)

    def _patches(self, turn: Turn) -> Iterator[Item]:
        for block in itertools.count(turn.first, turn.stride):
            first = turn.epoch * EYES_PER_EPOCH + block * EYES_PER_BLOCK
            eyes = [self._patches_of(first + eye) for eye in range(EYES_PER_BLOCK)]
            for _ in range(self._per_eye):
                yield from map(next, eyes)

    def _patches_of(self, index: int) -> Iterator[Item]:
        sample = self._source.sample(index)
        corners = self._corners(sample.fov, Stream(self._source.seed, self._source.split, index, "patches"))
        fields = self._make_item.fields(sample)
        del sample  # frees the labels that were not asked for
        for top, left in corners:
            window = np.s_[top : top + self._size[0], left : left + self._size[1]]
            patch = {
                name: value - (left, top) if name in LANDMARKS else value[window]
                for name, value in fields.items()
            }
            yield self._make_item(patch, index)

    def _corners(self, fov: np.ndarray, stream: Stream) -> list[tuple[int, int]]:
        height, width = self._size
        corners: dict[tuple[int, int], None] = {}
        misses = 0
        while len(corners) < self._per_eye:
            top, left = (stream.below(fov.shape[0] - height + 1), stream.below(fov.shape[1] - width + 1))
            if fov[top + height // 2, left + width // 2] or misses > PLACING_TRIES * self._per_eye:
                corners[top, left] = None
            else:
                misses += 1
        return list(corners)
