from itertools import islice

import albumentations as A
import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader, TensorDataset
from torchvision import tv_tensors
from torchvision.datasets import VisionDataset
from torchvision.transforms import v2

from synth_fundus import SettingError, generate
from synth_fundus.torch import SynthFundus, SynthPatches, mixed_loader


def patches(**keywords):
    return SynthPatches(24, size=64, patches_per_eye=2, **keywords)


def taken(items, count):
    return [image.numpy().tobytes() for image, _ in islice(items, count)]


def numbered(count, dtype=torch.uint8):
    """Real items whose pixels hold their number."""
    images = torch.arange(count).to(dtype)[:, None, None, None].expand(count, 3, 24, 24)
    return TensorDataset(images, torch.full((count, 1, 24, 24), 9.0))


def test_items_are_the_samples_of_generate():
    dataset, sample = (
        SynthFundus(5, seed=2, size=(70, 90), split="test"),
        generate(2, 4, "test", size=(70, 90)),
    )
    image, mask = dataset[-1]
    assert isinstance(dataset, VisionDataset)
    assert (type(image), type(mask), len(list(dataset))) == (tv_tensors.Image, tv_tensors.Mask, 5)
    assert np.array_equal(image.permute(1, 2, 0), sample.image)
    assert np.array_equal(mask, sample.vessels)


@pytest.mark.parametrize(
    "flip",
    [
        v2.RandomHorizontalFlip(1),
        A.Compose([A.HorizontalFlip(p=1)], keypoint_params=A.KeypointParams("xy", remove_invisible=False)),
        A.Compose(
            [A.HorizontalFlip(p=1), A.ToTensorV2()],
            keypoint_params=A.KeypointParams("xy", remove_invisible=False),
        ),
    ],
)
def test_transforms_move_image_labels_and_landmarks_together(flip):
    image, target = SynthFundus(transforms=flip, target=("artery_vein", "fov", "disc_xy"), size=96)[0]
    sample = generate(size=96)
    assert np.array_equal(image.permute(1, 2, 0), sample.image[:, ::-1])
    assert np.array_equal(target["artery_vein"], sample.artery_vein[:, ::-1])
    assert target["disc_xy"][0].tolist() == pytest.approx(
        [95 - sample.disc_xy[0], sample.disc_xy[1]], abs=1e-3
    )


def test_albumentations_draws_anew_in_each_epoch_and_follows_the_torch_seed():
    loader = DataLoader(SynthFundus(4, transforms=A.Compose([A.Rotate(p=1)]), size=64), None, num_workers=2)
    torch.manual_seed(0)
    first, second = taken(loader, 4), taken(loader, 4)
    torch.manual_seed(0)
    assert len({*first, *second}) == 8
    assert taken(loader, 4) == first


def test_set_epoch_reaches_persistent_workers():
    dataset = SynthFundus(3, size=64)
    loader = DataLoader(dataset, None, num_workers=1, persistent_workers=True)
    first = taken(loader, 9)
    dataset.set_epoch(1)
    assert first + taken(loader, 9) == taken(SynthFundus(6, size=64), 9)


def test_a_patch_is_a_window_on_its_eye():
    sample = generate(0, 1)
    _, (image, target) = islice(SynthPatches((48, 80), target=("vessels", "fov", "fovea_xy")), 2)
    left, top = np.rint(sample.fovea_xy - target["fovea_xy"][0].numpy()).astype(int)
    assert np.array_equal(image.permute(1, 2, 0), sample.image[top : top + 48, left : left + 80])
    assert np.array_equal(target["vessels"], sample.vessels[top : top + 48, left : left + 80])
    assert target["fov"][24, 40]


@pytest.mark.parametrize(("context", "persistent"), [("fork", False), ("fork", True), ("spawn", True)])
def test_workers_make_the_same_patches_and_never_repeat(context, persistent):
    alone = patches()
    loader = DataLoader(
        patches(), None, num_workers=2, multiprocessing_context=context, persistent_workers=persistent
    )
    epochs = [set(taken(loader, 64)) for _ in range(2)]
    assert len(epochs[0] | epochs[1]) == 128
    assert epochs == [set(taken(alone, 64)) for _ in range(2)]


def test_epochs_do_not_repeat_when_the_workers_change_and_can_be_chosen():
    stream = patches()
    epochs = [taken(DataLoader(stream, None, num_workers=workers), 64) for workers in (0, 2, 1)]
    assert len({patch for epoch in epochs for patch in epoch}) == 192
    stream.set_epoch(2)
    assert taken(stream, 64) == epochs[2]


def test_ranks_share_out_both_halves_of_a_mix(monkeypatch):
    real, synthetic = [], set()
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        for images, _ in mixed_loader(numbered(64), patches(), num_workers=2):
            real += images[:16, 0, 0, 0].tolist()
            synthetic |= {image.numpy().tobytes() for image in images[16:]}
    assert sorted(real) == list(range(64))
    assert len(synthetic) == 64


@pytest.mark.parametrize("workers", [0, 2])
def test_every_batch_has_the_exact_counts(workers):
    loader = mixed_loader(
        numbered(20), patches(), real_per_batch=6, synthetic_per_batch=3, steps=5, num_workers=workers
    )
    batches = [*loader, *loader]
    assert (len(loader), len(batches)) == (5, 10)
    for images, masks in batches:
        assert (images.shape, masks.shape, masks.dtype) == ((9, 3, 24, 24), (9, 1, 24, 24), torch.float32)
        assert (masks[:, 0, 0, 0] == 9).tolist() == [True] * 6 + [False] * 3
    assert torch.cat([images[:6, 0, 0, 0] for images, _ in batches]).bincount().tolist() == [3] * 20
    assert len({image.numpy().tobytes() for images, _ in batches for image in images[6:]}) == 30


def test_mixing_takes_dicts_streams_and_whole_images():
    real = [{"image": np.zeros((3, 24, 24), np.uint8), "mask": np.zeros((24, 24), int)}]
    (batch,) = mixed_loader(real, patches(transforms=lambda image, mask: {"image": image, "mask": mask}))
    assert (batch["image"].shape, batch["mask"].dtype) == ((32, 3, 24, 24), torch.int64)
    loader = mixed_loader(SynthPatches(64, size=64), SynthFundus(9, size=64), steps=2)
    assert [len(images) for images, _ in loader] == [32, 32]


@pytest.mark.parametrize(
    ("attempt", "named"),
    [
        (lambda: SynthFundus(seed=-1), "seed"),
        (lambda: SynthFundus(0), "num_samples"),
        (lambda: SynthFundus(target="veins"), "target"),
        (lambda: SynthFundus(target="disc_xy", transforms=A.Compose([])), "keypoint_params"),
        (lambda: SynthPatches(hase=0), "hase"),
        (lambda: SynthPatches(128, size=64), "does not fit"),
        (lambda: mixed_loader([]), "empty"),
        (lambda: mixed_loader(patches()), "steps"),
        (lambda: mixed_loader(numbered(4), batch_size=8), "batch_size"),
        (lambda: list(mixed_loader(numbered(4, torch.float32), patches())), r"real image is torch.float32"),
        (lambda: list(mixed_loader(numbered(4), SynthPatches(32, size=64))), r"\(3, 32, 32\)"),
    ],
)
def test_bad_input(attempt, named):
    with pytest.raises(SettingError, match=named):
        attempt()
