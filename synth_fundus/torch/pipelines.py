"""How each library's transforms are called, so that they move an image and its labels together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cv2
import numpy as np
import torch
from torchvision.transforms import v2

from ..settings.checks import SettingError
from .forms import is_image_key

_REFLECTING = (cv2.BORDER_REFLECT, cv2.BORDER_REFLECT_101)
_COPYING_KEYPOINTS = {
    "Affine",
    "CropAndPad",
    "Pad",
    "PadIfNeeded",
    "Rotate",
}  # and their subclasses, if they reflect


def is_albumentations(transforms: object) -> bool:
    return hasattr(transforms, "set_random_seed")


def is_monai(transforms: object) -> bool:
    return any(kind.__module__.startswith("monai.") for kind in type(transforms).__mro__)


def is_plain_v2(transforms: object) -> bool:
    """Whether all steps are torchvision's own, and tell a mask from an image."""
    return all(
        type(step).__module__.startswith("torchvision.transforms.v2")
        and type(step).__name__ not in ("Lambda", "ToPureTensor")
        for step in steps_of(transforms)
    )


def steps_of(transforms: Any) -> Iterator[Any]:
    yield transforms
    inner = getattr(transforms, "transforms", None)
    for step in inner if isinstance(inner, Sequence) else ():
        yield from steps_of(step)


def in_turn(transforms: Any) -> list[Any]:
    """The steps that torchvision's `Compose` calls one after another. Anything else is one step."""
    if type(transforms) is not v2.Compose:
        return [transforms]
    return [step for inner in transforms.transforms for step in in_turn(inner)]


def reseed(transforms: Any, salt: int) -> None:
    """Left alone, albumentations and MONAI repeat their draws in every worker and epoch. Torch does not."""
    holders: tuple[Any, ...] = transforms, getattr(transforms, "transform", None)
    for holder in holders:
        if is_albumentations(holder) or (is_monai(holder) and hasattr(holder, "set_random_state")):
            seed = (int(torch.randint(2**31, ())) + salt) % 2**32
            (holder.set_random_seed if is_albumentations(holder) else holder.set_random_state)(seed)


def check_keypoints(pipeline: Any) -> None:
    """Refuses an albumentations pipeline that would lose, copy or misread landmarks."""
    keypoints = getattr(pipeline, "processors", {}).get("keypoints")
    if keypoints is None or keypoints.params.remove_invisible or keypoints.params.format != "xy":
        raise SettingError('landmarks need keypoint_params=KeypointParams("xy", remove_invisible=False)')
    for step in steps_of(pipeline):
        kinds = {kind.__name__ for kind in type(step).__mro__}
        pads = kinds & _COPYING_KEYPOINTS or getattr(step, "pad_if_needed", False)
        if pads and getattr(step, "border_mode", None) in _REFLECTING:
            raise SettingError(
                f"{type(step).__name__} reflects at the border, which makes copies of each landmark: "
                "give it border_mode=cv2.BORDER_CONSTANT"
            )


def check_boxes(pipeline: Any) -> None:
    """Refuses a pipeline that wants boxes of its own, or whose copies of a lesion would share one box."""
    if "bboxes" in getattr(pipeline, "processors", {}):
        raise SettingError("the boxes are found after albumentations has run: leave bbox_params out")
    for step in steps_of(pipeline):
        for name, reflecting in (("border_mode", _REFLECTING), ("padding_mode", ("reflect", "symmetric"))):
            if getattr(step, name, None) in reflecting:
                raise SettingError(
                    f"{type(step).__name__} reflects at the border, which makes copies of lesions: "
                    f"give it a constant {name}"
                )


def through_albumentations(
    pipeline: Any, fields: Mapping[str, Any], labels: list[str], landmarks: list[str]
) -> dict[str, Any]:
    inputs: dict[str, Any] = {"image": np.array(fields["image"])}
    if labels:
        inputs["mask"] = np.array(fields[labels[0]])  # some transforms choose what to do by this one
    if labels[1:]:
        inputs["masks"] = np.stack([fields[name] for name in labels[1:]])
    if "keypoints" in getattr(pipeline, "processors", {}):
        inputs["keypoints"] = np.array([fields[name] for name in landmarks], np.float32).reshape(-1, 2)
    result = pipeline(**inputs)
    points = result.get("keypoints", ())
    if len(points) != len(landmarks):
        raise SettingError(
            f"the transforms made {len(points)} keypoints of {len(landmarks)} landmarks: "
            "leave out the transform that drops or copies them"
        )
    masks = [result["mask"], *result.get("masks", ())] if labels else []
    return dict(zip(("image", *labels, *landmarks), (result["image"], *masks, *points), strict=True))


def monai_keys(pipeline: Any, labels: list[str]) -> dict[str, str]:
    """The key that a pipeline of dictionary transforms has for each field. Array transforms have none."""
    keys = list(dict.fromkeys(key for step in steps_of(pipeline) for key in getattr(step, "keys", ())))
    if not keys:
        return {}
    names = {name: name for name in ("image", *labels)}
    names["image"] = next(filter(is_image_key, keys), "image")
    others = [key for key in keys if key not in names.values()]
    if labels and others and not set(labels) & set(keys):
        if len(labels) > 1:
            raise SettingError(f"with several labels, the MONAI keys are {list(names.values())}, not {keys}")
        names[labels[0]] = others[0]
    return names


def through_monai(pipeline: Any, image: torch.Tensor, masks: dict[str, torch.Tensor]) -> dict[str, Any]:
    from monai.data import MetaTensor

    tensors = {"image": image, **{name: mask[None] for name, mask in masks.items()}}
    inputs = {name: MetaTensor(tensor, meta={"original_channel_dim": 0}) for name, tensor in tensors.items()}
    keys = monai_keys(pipeline, list(masks))
    result = pipeline({key: inputs[name] for name, key in keys.items()} if keys else inputs["image"])
    if isinstance(result, list):
        if len(result) != 1:
            raise SettingError(
                f"the MONAI transforms make {len(result)} items of one: give them num_samples=1"
            )
        result = result[0]
    tensors |= {name: result[key] for name, key in keys.items()} if keys else {"image": result}
    plain = {name: torch.as_tensor(tensor).as_subclass(torch.Tensor) for name, tensor in tensors.items()}
    return {name: tensor.squeeze(0) if name in masks else tensor for name, tensor in plain.items()}
