"""Each library's transforms move image and labels together, or are refused by name."""

from itertools import islice

import albumentations as A
import cv2
import monai.transforms as M
import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader
from torchvision import transforms as v1
from torchvision.transforms import v2

from synth_fundus import SettingError, generate
from synth_fundus.torch import SynthFundus, SynthPatches

KEYS = ["image", "label"]
POINTS = {"keypoint_params": A.KeypointParams("xy", remove_invisible=False)}


@pytest.fixture(scope="module")
def sample():
    return generate(size=96)


@pytest.mark.parametrize(
    ("keys", "target"),
    [
        (KEYS, "vessels"),
        (["img", "seg"], "vessels"),
        (["image", "vessels", "fov"], ("vessels", "fov")),
    ],
)
def test_monai_dictionary_transforms(sample, keys, target):
    pipeline = M.Compose([M.EnsureChannelFirstd(keys), M.ScaleIntensityd(keys[0]), M.RandFlipd(keys, 1, 1)])
    image, labels = SynthFundus(transforms=pipeline, target=target, size=96)[0]
    assert np.allclose(image.permute(1, 2, 0), sample.image[:, ::-1] / sample.image.max(), atol=0.02)
    for name, mask in labels.items() if isinstance(labels, dict) else [(target, labels)]:
        assert np.array_equal(mask, getattr(sample, name)[:, ::-1])


@pytest.mark.parametrize("keyword", ["transforms", "transform"])
def test_monai_array_transforms_change_the_image(sample, keyword):
    image, mask = SynthFundus(size=96, **{keyword: M.Compose([M.ScaleIntensityRange(0, 255, 0, 1)])})[0]
    assert np.allclose(image.permute(1, 2, 0), sample.image / 255)
    assert np.array_equal(mask, sample.vessels)


def test_monai_draws_anew_in_each_epoch():
    pipeline = M.Compose([M.RandRotated(KEYS, 3, prob=1), M.RandCropByPosNegLabeld(KEYS, "label", (32, 32))])
    loader = DataLoader(SynthFundus(2, transforms=pipeline, size=96), None, num_workers=1)
    assert len({image.numpy().tobytes() for _ in range(2) for image, _ in loader}) == 4


def test_mask_dropout_takes_objects_of_the_first_label(sample):
    pipeline = A.Compose([A.MaskDropout((999, 999), p=1)])
    image, target = SynthFundus(transforms=pipeline, target=("vessels", "artery_vein"), size=96)[0]
    assert np.array_equal(image.permute(1, 2, 0), sample.image * (1 - sample.vessels[..., None]))
    assert (sample.vessels.any(), target["vessels"].any(), target["artery_vein"].any()) == (1, 0, 0)


def test_a_reflecting_border_is_fine_without_landmarks(sample):
    pipeline = A.Compose([A.Rotate((180, 180), border_mode=cv2.BORDER_REFLECT_101, p=1)], **POINTS)
    _, mask = SynthFundus(transforms=pipeline, size=96)[0]
    assert np.array_equal(mask, sample.vessels[::-1, ::-1])


@pytest.mark.parametrize(
    "step",
    [
        A.Affine(rotate=20, border_mode=cv2.BORDER_REFLECT_101),
        A.Rotate(border_mode=cv2.BORDER_REFLECT_101),
        A.SafeRotate(border_mode=cv2.BORDER_REFLECT),
        A.PadIfNeeded(128, 128, border_mode=cv2.BORDER_REFLECT_101),
        A.RandomCrop(128, 128, pad_if_needed=True, border_mode=cv2.BORDER_REFLECT_101),
    ],
)
def test_a_border_that_copies_landmarks_is_named(step):
    with pytest.raises(SettingError, match=f"{type(step).__name__} reflects.*BORDER_CONSTANT"):
        SynthFundus(transforms=A.Compose([A.OneOf([step])], **POINTS), target="fovea_xy")


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({"transforms": v1.Compose([v1.RandomHorizontalFlip()])}, "cannot take"),
        ({"transforms": v1.RandomCrop(32)}, "cannot take"),
        ({"transform": A.Compose([A.HorizontalFlip()])}, "pass it as transforms"),
        ({"transform": v1.RandomHorizontalFlip()}, "not its labels"),
        ({"transform": v2.RandomRotation(10)}, "not its labels"),
        ({"transform": v2.Resize(48)}, "not its labels"),
        ({"transform": v2.RandomVerticalFlip(), "target": "disc_xy"}, "not its labels"),
        ({"transform": v2.RandomCrop(64), "target_transform": v2.RandomCrop(64)}, "not its labels"),
        ({"transforms": lambda image, mask: (image.flip(-2), mask)}, "not its labels"),
        ({"transforms": M.Compose([M.RandFlip(0.5, 1)])}, "not its labels"),
        ({"transforms": M.Compose([M.RandFlip(0.1, 1)])}, "not its labels"),
        ({"transforms": M.Compose([M.RandRotate90d("image", 0.5)])}, "not its labels"),
        ({"transforms": M.Flipd(KEYS), "target": ("vessels", "fov")}, "MONAI keys are"),
        ({"transforms": M.Flipd(KEYS), "target": "disc_xy"}, "MONAI does not move landmarks"),
        ({"transforms": M.RandSpatialCropSamplesd(KEYS, 32, 2)}, "num_samples=1"),
    ],
)
def test_transforms_that_leave_the_labels_behind_are_refused(keywords, named):
    with pytest.raises(SettingError, match=named):
        SynthFundus(size=96, **keywords)


def test_transforms_that_are_assigned_later_are_checked_too():
    dataset = SynthFundus(size=96)
    dataset.transforms = lambda image, mask: (image.flip(-1), mask)
    with pytest.raises(SettingError, match="not its labels"):
        dataset[0]


@pytest.mark.parametrize("side", [16, 64])
@pytest.mark.parametrize(
    "transforms",
    [
        v2.Compose([v2.RandomPhotometricDistort(), v2.RandomSolarize(100), v2.RandomAffine(30, shear=10)]),
        v2.Compose([v2.RandomInvert(), v2.RandomRotation(45), v2.RandomResizedCrop(48), v2.RandomErasing()]),
        v2.Compose([v2.ToDtype(torch.float32, scale=True), v2.GaussianBlur(9, 2), v2.GaussianNoise(0, 0.2)]),
        lambda image, mask: (image.flip(-1)[1:2], mask.flip(-1)),
        lambda image, mask: (image, torch.max_pool2d(mask[None].float(), 5, 1, 2)),
        lambda image, mask: (image, mask[::4, ::4]),
    ],
)
def test_right_transforms_pass_and_the_trial_uses_up_no_random_numbers(transforms, side):
    before = torch.get_rng_state()
    stream = SynthPatches(side, transforms=lambda *item: transforms(*item), size=64)
    assert torch.equal(torch.get_rng_state(), before)
    assert len(list(islice(stream, 2))) == 2
