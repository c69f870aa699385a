"""The two halves of a mixed batch mean the same, or the loader says why they cannot."""

import numpy as np
import pytest
import torch
from monai.data import MetaTensor
from PIL import Image
from torch.utils.data import IterableDataset
from torchvision.transforms import v2

from synth_fundus import SettingError
from synth_fundus.torch import SynthPatches, mixed_loader

SIDE = 32
PHOTO = torch.randint(60, (3, SIDE, SIDE), generator=torch.Generator().manual_seed(0), dtype=torch.uint8)
PHOTO += torch.tensor([150, 60, 10], dtype=torch.uint8)[:, None, None]
UNIT, BYTES = v2.ToDtype(torch.float32, scale=True), v2.ToDtype(torch.float32)
NORMALISED = v2.Compose([UNIT, v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])])
SCALES = {"from 0 to 1": UNIT, "from 0 to 255": BYTES, "normalised": NORMALISED}


def patches(**keywords):
    return SynthPatches(SIDE, size=96, patches_per_eye=4, **keywords)


def stripes(*values, dtype=torch.uint8):
    mask = torch.zeros(SIDE, SIDE, dtype=torch.float64)
    for place, value in enumerate(values):
        mask[:, 4 * place + 2 : 4 * place + 5] = value
    return mask.to(dtype)


def soft(value):
    return v2.functional.resize(stripes(value, dtype=torch.float32)[None, :23, :23], [SIDE, SIDE])[0]


class Listed(IterableDataset):
    def __init__(self, items):
        self.items = items

    def __iter__(self):
        return iter(self.items)


def batches(real, synthetic=None, steps=2, **options):
    return list(mixed_loader(real, synthetic or patches(), real_per_batch=4, steps=steps, **options))


def with_masks(masks):
    return [(PHOTO, mask) for mask in masks]


@pytest.fixture(scope="module")
def plain():
    """Our halves of the first two batches, as they are made."""
    items = iter(patches())
    images, masks = map(torch.stack, zip(*(next(items) for _ in range(32)), strict=True))
    assert masks[:16].any()
    return images, masks


@pytest.mark.parametrize(
    ("masks", "value"),
    [
        *[([stripes(1, dtype=dtype)], 1) for dtype in (torch.bool, torch.uint8, torch.long, torch.half)],
        *[([stripes(255, dtype=dtype)], 255) for dtype in (torch.uint8, torch.long, torch.bfloat16)],
        ([stripes(65535, dtype=torch.int32)], 65535),
        ([stripes(1 / 255, dtype=torch.float32)], 1 / 255),
        ([stripes(255)[None]], 255),
        ([stripes()], 1),
        ([stripes(1, 255)], 1),
        ([stripes(1, 250)], 1),
        ([stripes(1, -100, dtype=torch.long)], 1),
        ([stripes(255)] * 20 + [stripes(1, 255)], 1),
        ([stripes()] * 100 + [stripes(255)], 255),
        ([soft(1)], 1),
        ([soft(255)], 255),
        ([soft(255).byte()], 255),
        ([stripes(3, 250, 255, 252, 1)], 255),  # saved as JPEG
    ],
)
@pytest.mark.parametrize("kind", [list, Listed])
def test_our_masks_take_the_value_of_theirs(plain, masks, value, kind):
    found = [batch[1] for batch in batches(kind(with_masks(masks)))]
    ours = torch.cat([batch[4:] for batch in found])
    assert (ours.dtype, ours.shape[1:]) == (masks[0].dtype, masks[0].shape)
    assert torch.equal(ours.squeeze(), (plain[1].double() * value).to(ours.dtype))
    assert all(any(torch.equal(real, mask) for mask in masks) for real in found[0][:4])


def test_reading_ahead_loses_no_item_of_a_stream():
    real = Listed([(torch.full_like(PHOTO, number), stripes(255)) for number in range(40)])
    assert [int(n) for images, _ in batches(real, steps=3) for n in images[:4, 0, 0, 0]] == list(range(12))


def test_mask_value_settles_a_doubt():
    assert batches(with_masks([stripes(255)]), mask_value=1)[0][1][4:].unique().tolist() == [0, 1]
    assert batches(with_masks([stripes(100)]), mask_value=100)[0][1][4:].unique().tolist() == [0, 100]


def test_classes_stay_indices():
    masks = batches(with_masks([stripes(1, 2, 3, 255)]), patches(target="artery_vein"))[0][1]
    assert {0, 1, 2} <= set(masks[4:].unique().tolist()) <= {0, 1, 2, 3}


def test_masks_that_the_transforms_scale_are_not_scaled_again():
    synthetic = patches(transforms=lambda image, mask: (image, mask * 255))
    assert batches(with_masks([stripes(255)]), synthetic)[0][1].unique().tolist() == [0, 255]
    with pytest.raises(SettingError, match="scaling of the mask"):
        batches(with_masks([stripes(1)]), synthetic)


@pytest.mark.parametrize(
    ("masks", "target", "named"),
    [
        ([stripes(128, 255)], "disc_cup", "several classes"),
        ([stripes(255)], "artery_vein", "several classes"),
        ([stripes(1, 2, 3)], "vessels", "classes 1, 2, 3"),
        ([stripes(1) + 1], "vessels", "classes 1, 2"),
        ([stripes(100)], "vessels", "neither 0/1 nor 0/255"),
        ([stripes(1), stripes(255)] * 40, "vessels", "some look like 0/1"),
        ([stripes()] * 300 + [stripes(255)], "vessels", "mask_value=255"),
    ],
)
def test_masks_that_cannot_be_matched_are_refused(masks, target, named):
    with pytest.raises(SettingError, match=named):
        batches(Listed(with_masks(masks)), patches(target=target), steps=80, synthetic_per_batch=1)


@pytest.mark.parametrize("ours", SCALES)
@pytest.mark.parametrize("theirs", SCALES)
def test_float_images_must_be_on_one_scale(theirs, ours):
    real = [(SCALES[theirs](photo), stripes(1)) for photo in (PHOTO, PHOTO // 40, PHOTO * 0)]
    synthetic = patches(transforms=SCALES[ours])
    if theirs != ours:
        with pytest.raises(SettingError, match=f"real images are {theirs} .* ones are {ours} "):
            batches(real, synthetic)
    images = batches(real, synthetic, check_images=theirs == ours)[0][0]
    assert all(any(torch.equal(image, photo) for photo, _ in real) for image in images[:4])


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("photo", [PHOTO * 0, PHOTO // 150, PHOTO // 50])
def test_dark_patches_are_no_mismatch(photo, scale):
    real = [(SCALES[scale](photo), stripes())]
    assert len(batches(real, patches(transforms=SCALES[scale]), synthetic_per_batch=1)) == 2


def test_a_bright_start_and_unclipped_noise_are_no_mismatch():
    real = [(NORMALISED(PHOTO // 8 + 130), stripes(1))] * 8 + [(NORMALISED(PHOTO), stripes(1))] * 20
    assert len(batches(Listed(real), patches(transforms=NORMALISED))) == 2
    noisy = v2.Compose([UNIT, v2.GaussianNoise(clip=False)])
    assert len(batches([(noisy(PHOTO), stripes(1))], patches(transforms=UNIT))) == 2


@pytest.mark.parametrize(
    ("item", "value"),
    [
        ({"label": stripes(255), "image": PHOTO}, 255),
        ({"img": PHOTO.numpy(), "seg": stripes(255).numpy()}, 255),
        ({"image": MetaTensor(PHOTO), "label": MetaTensor(stripes(255)[None])}, 255),
        ((PHOTO.permute(1, 2, 0).numpy(), stripes(255).numpy()), 255),
        ((v2.ToPILImage()(PHOTO), Image.fromarray(stripes(255).numpy())), 255),
        ((v2.ToPILImage()(PHOTO), Image.fromarray(stripes(255).numpy()).convert("1")), 1),
    ],
)
def test_items_of_any_form(plain, item, value):
    (batch,) = batches([item], steps=1)
    images, masks = sorted(batch.values() if isinstance(item, dict) else batch, key=torch.numel)[::-1]
    images = images.permute(0, 3, 1, 2) if images.shape[-1] == 3 else images
    assert np.array_equal(images, torch.cat([PHOTO.expand(4, -1, -1, -1), plain[0][:16]]))
    assert np.array_equal(masks.squeeze(), value * torch.cat([stripes(1).expand(4, -1, -1), plain[1][:16]]))


def test_an_image_under_another_key_is_not_recast_as_a_label():
    synthetic = patches(transforms=lambda image, mask: {"x": image, "y": mask})
    with pytest.raises(SettingError, match=r"real image is torch\.float32"):
        batches([{"x": UNIT(PHOTO), "y": stripes(1)}], synthetic)
