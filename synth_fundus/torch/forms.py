"""The form of an item: which part is the image, which are labels, and how to make one item like another."""

import re
from collections.abc import Callable, Iterator, Mapping, Sized
from typing import Any

import numpy as np
import torch
from PIL import Image
from torchvision import tv_tensors

from ..settings.checks import SettingError

Path = tuple[Any, ...]  # the keys and places that lead to a part of an item
Array = torch.Tensor | np.ndarray

_IMAGE_KEY = re.compile(r"(?!.*(mask|label|seg)).*(image|img|pixel)", re.IGNORECASE)


def is_image_key(key: Any) -> bool:
    return bool(_IMAGE_KEY.match(str(key)))


def parts(item: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(item, Mapping | tuple | list):
        for key, part in item.items() if isinstance(item, Mapping) else enumerate(item):
            yield from parts(part, (*path, key))
    else:
        yield path, item


def with_parts(item: Any, change: Callable[[Path, Any], Any], path: Path = ()) -> Any:
    if isinstance(item, Mapping):
        return {key: with_parts(part, change, (*path, key)) for key, part in item.items()}
    if isinstance(item, tuple | list):
        return [with_parts(part, change, (*path, place)) for place, part in enumerate(item)]
    return change(path, item)


def images_and_masks(item: Any) -> tuple[list[Path], list[Path]]:
    """Images are known by their type or key. Failing that, the first picture is the image."""
    pictures = {path: part for path, part in parts(item) if _is_picture(part)}
    images = [
        path
        for path, part in pictures.items()
        if isinstance(part, tv_tensors.Image) or any(map(is_image_key, path))
    ] or list(pictures)[:1]
    return images, [path for path in pictures if path not in images]


def _is_picture(part: Any) -> bool:
    """Points and boxes have two axes too, but short ones."""
    return isinstance(part, Image.Image) or (isinstance(part, Array) and sum(n > 4 for n in part.shape) > 1)


def without_pillow(item: Any) -> Any:
    """Pillow images become tensors like ours, since they cannot be collated."""
    if not any(isinstance(part, Image.Image) for _, part in parts(item)):
        return item

    def tensor(_: Path, part: Any) -> Any:
        if not isinstance(part, Image.Image):
            return part
        # Pillow's own booleans are bytes of 255, which torch does not expect.
        pixels = torch.from_numpy(np.array(part.convert("L")) > 0 if part.mode == "1" else np.array(part))
        return pixels.permute(2, 0, 1) if pixels.ndim == 3 else pixels

    return with_parts(item, tensor)


def arranged(ours: Any, theirs: Any) -> Any:
    """Our (image, mask) under the user's two keys, if their items are such dicts."""
    if isinstance(theirs, Mapping) and isinstance(ours, tuple | list) and len(theirs) == len(ours) == 2:
        images = [key for key in theirs if is_image_key(key)]
        if len(images) == 1:
            ours = {key: ours[0 if key in images else 1] for key in theirs}
    if dict(parts(ours)).keys() != dict(parts(theirs)).keys():
        raise _unlike("item", ours, theirs)
    return ours


def part_like(ours: Any, theirs: Any, is_image: bool) -> Any:
    """Our part in the user's form. Labels are recast; images never, as their scale would be a guess."""
    if isinstance(theirs, Array) and isinstance(ours, Array):
        # Plain, because two subclasses, such as torchvision's and MONAI's, do not stack.
        model, tensor = torch.as_tensor(theirs), torch.as_tensor(ours).as_subclass(torch.Tensor)
        if is_image and tensor.shape != model.shape == (*tensor.shape[1:], *tensor.shape[:1]):
            tensor = tensor.movedim(0, -1)
        if not is_image and tensor.squeeze().shape == model.squeeze().shape:
            if tensor.is_floating_point() and not model.is_floating_point():
                tensor = tensor.round()  # a cast would wear soft edges away
            tensor = tensor.reshape(model.shape).to(model.dtype)
        if (tensor.shape, tensor.dtype) == (model.shape, model.dtype):
            return tensor.numpy() if isinstance(theirs, np.ndarray) else tensor
    elif isinstance(ours, torch.Tensor) and not ours.ndim and isinstance(theirs, int | float):
        return ours.item()
    elif type(ours) is type(theirs) and isinstance(ours, str | int | float):
        return ours
    raise _unlike("image" if is_image else "target", ours, theirs)


def _unlike(name: str, ours: Any, theirs: Any) -> SettingError:
    return SettingError(
        f"the real {name} is {_describe(theirs)} but the synthetic one is {_describe(ours)}: "
        "give the synthetic data set a patch_size and transforms that make them alike"
    )


def _describe(value: Any) -> str:
    if isinstance(value, Array):
        return f"{value.dtype} {tuple(value.shape)}"
    if isinstance(value, Mapping):
        return f"a dict of {', '.join(map(str, value))}"
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_describe, value))})"
    return f"a {type(value).__name__}" + (f" of {len(value)}" if isinstance(value, Sized) else "")


def as_numpy(part: Array) -> np.ndarray:
    if isinstance(part, np.ndarray):
        return part
    return (part.float() if part.dtype == torch.bfloat16 else part).numpy(force=True)
