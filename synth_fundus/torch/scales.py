"""What the values seen so far say about the scale of a data set's images and masks."""

import math

import numpy as np

from .forms import Array, as_numpy

BYTE, WORD = 255, 65535
MAX_CLASS = 31  # a higher value in a mask is a grey level, or the mark for "ignore"
ENOUGH_MASKS = 32  # marked with 255 and no class, to rule out that 255 means "ignore"
# Were 255 "ignore", so many masks would hold a class beside it. That none does is a chance of e^-12.
EXPECTED_OVERLAPS = 12

SAMPLED_VALUES = 1000  # of an image
MAX_NARROW_MEAN = 4  # no image from 0 to 1, or normalised, lies this far from 0 on average
MAX_UNIT_VALUE = 2  # leaves room for unclipped brightening and noise
# Noise and cubic resizing take a few values a little below 0. Normalising takes many well below.
MAX_UNSIGNED_SHARE, MIN_SIGNED_SHARE, MIN_SIGNED_DEPTH = 0.02, 0.2, 0.05


class MaskValues:
    def __init__(self) -> None:
        self.values: set[int] = set()  # above 0, rounded
        self.marked = 0
        self._top = 0.0
        self._seen = self._with_class = self._with_byte = self._with_both = 0

    def add(self, mask: Array) -> None:
        pixels = as_numpy(mask)
        top = float(pixels.max())
        self._seen += 1
        if not top > 0:
            return
        if round(top) <= 1:
            values = {1}
        elif top not in (BYTE, WORD) and top == pixels.min():
            return  # one value all over tells nothing of how the classes are written
        elif np.count_nonzero(pixels == top) == np.count_nonzero(pixels):  # usual, and needs no sorting
            values = {round(top)}
        else:
            values = {int(value) for value in np.unique(pixels[pixels > 0.5].astype(np.float32).round())}
        self.values |= values
        self.marked += 1
        self._top = max(self._top, top)
        self._with_class += 1 in values
        self._with_byte += BYTE in values
        self._with_both += {1, BYTE} <= values

    @property
    def settled(self) -> bool:
        return self.values == {1} or self.marked >= ENOUGH_MASKS

    @property
    def of_two_kinds(self) -> bool:
        """Whether some masks are 0/1 and others 0/255."""
        return not self._with_both and self._with_class * self._with_byte > EXPECTED_OVERLAPS * self._seen

    @property
    def classes(self) -> set[int]:
        return {value for value in self.values if value <= MAX_CLASS}

    @property
    def unit(self) -> float | None:
        """The value that stands for class 1, or None if the masks do not tell."""
        greys = self.values - self.classes
        if math.isclose(self._top, 1 / BYTE, rel_tol=0.01):  # 0/1 after ToTensor
            return 1 / BYTE
        if not self.values or (self.classes and len(greys - {BYTE}) <= 1):  # one grey may be "ignore"
            return 1
        if self._top > 2 * BYTE:  # cubic resizing overshoots
            return WORD if WORD in greys else None
        return BYTE if BYTE in greys or len(greys) > 2 else None

    def __str__(self) -> str:
        values = sorted(self.values)
        return ", ".join(map(str, values if len(values) < 7 else [*values[:3], "...", values[-1]])) or "0"


class ImageValues:
    def __init__(self) -> None:
        self._seen, self._whole = 0, True
        self._low, self._top = math.inf, -math.inf
        self._largest_mean = self._sum_of_means = self._sum_below_zero = 0.0

    def add(self, images: list[Array]) -> None:
        arrays = [as_numpy(image) for image in images]
        if all(array.dtype == np.uint8 for array in arrays):
            return
        samples = [array.flat[:: _stride(array.size)] for array in arrays]
        values = np.nan_to_num(
            np.stack([np.resize(row, SAMPLED_VALUES) for row in samples], dtype=np.float32)
        )
        means = np.abs(values).mean(axis=1)
        self._seen += len(images)
        self._whole &= bool((values == values.round()).all())
        self._low, self._top = min(self._low, float(values.min())), max(self._top, float(values.max()))
        self._largest_mean = max(self._largest_mean, float(means.max()))
        self._sum_of_means += float(means.sum())
        self._sum_below_zero -= float(np.minimum(values, 0).mean(axis=1).sum())

    @property
    def scale(self) -> str | None:
        """None if the images do not tell, as black ones do not."""
        if not self._sum_of_means:
            return None
        share, wide = self._sum_below_zero / self._sum_of_means, self._largest_mean > MAX_NARROW_MEAN
        if share > MIN_SIGNED_SHARE and self._sum_below_zero > MIN_SIGNED_DEPTH * self._seen:
            return "centred, in steps of 0 to 255" if wide else "normalised"
        if share > MAX_UNSIGNED_SHARE and not wide:
            return None
        if wide or (self._whole and self._top > 1):
            return "from 0 to 255" if share <= MAX_UNSIGNED_SHARE else None
        return "from 0 to 1" if self._top <= MAX_UNIT_VALUE and not self._whole else None

    def __str__(self) -> str:
        return f"{self.scale} (seen: {self._low:.3g} to {self._top:.3g})"


def _stride(size: int) -> int:
    """Shares no factor with the image's sides, so that it visits all columns and channels."""
    stride = size // SAMPLED_VALUES + 1
    while math.gcd(stride, size) > 1:
        stride += 1
    return stride
