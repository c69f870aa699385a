"""Findings, instances and shots reach `datasets`, torch, exports and releases."""

import json

import albumentations as A
import cv2
import datasets
import numpy as np
import pytest
import torch
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from torch.utils.data import DataLoader
from torchvision import tv_tensors
from torchvision.models.detection import RetinaNet
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.transforms import v2

from synth_fundus import CLASSES, SettingError, correspondence, generate
from synth_fundus.torch import SynthFundus, SynthPatches, mixed_loader

SICK = {"size": 200, "retinopathy_grade": 3}


@pytest.mark.parametrize("streaming", [False, True])
def test_rows_hold_class_labels_and_batch_with_what_is_missing(tmp_path, streaming):
    settings = {"size": 160, "retinopathy_grade": (0, 4), "field_deg": 20}
    rows = datasets.load_dataset(
        "synth_fundus",
        split="train",
        num_samples={"train": 6},
        streaming=streaming,
        cache_dir=tmp_path,
        **settings,
    )
    assert rows.features["findings"]["retinopathy_grade"].int2str(4) == "proliferative"
    assert all(
        isinstance(rows.features["findings"][key], datasets.ClassLabel) for key in ("glaucoma", "quality")
    )
    samples = [generate(0, index, **settings) for index in range(6)]
    assert [row["findings"] for row in rows] == [sample.findings for sample in samples]
    assert [row["instances"]["box_xyxy"] for row in rows] == [
        each.instances["box_xyxy"].tolist() for each in samples
    ]

    batch = next(iter(DataLoader(rows.with_format("torch"), batch_size=6)))
    oedemas = [sample.findings["macular_oedema"] for sample in samples]
    assert None in oedemas
    assert batch["findings"]["macular_oedema"].tolist() == [
        -100 if each is None else each for each in oedemas
    ]
    assert batch["findings"]["cup_disc_ratio"].isnan().tolist() == [
        each.findings["cup_disc_ratio"] is None for each in samples
    ]
    for boxes, kinds, sample in zip(
        batch["instances"]["box_xyxy"], batch["instances"]["kind"], samples, strict=True
    ):
        assert np.array_equal(boxes[kinds > 0], sample.instances["box_xyxy"])


def test_rows_of_two_shots_correspond_as_samples_do():
    options = {"split": "train", "num_samples": 1, "streaming": True, "size": 96}
    rows = [next(iter(datasets.load_dataset("synth_fundus", shot=shot, **options))) for shot in (0, 1)]
    samples = [generate(size=96, shot=shot) for shot in (0, 1)]
    assert np.array_equal(correspondence(*rows), correspondence(*samples), equal_nan=True)


@pytest.mark.parametrize(
    "transforms",
    [{}, {"transform": v2.RandomHorizontalFlip()}, {"transforms": A.Compose([A.HorizontalFlip()])}],
)
def test_a_grade_is_a_target_for_classifiers(transforms):
    images, grades = next(
        iter(DataLoader(SynthFundus(2, target="retinopathy_grade", **transforms, **SICK), 2))
    )
    shown = [generate(0, index, **SICK).findings["retinopathy_grade"] for index in range(2)]
    assert (images.shape, grades.dtype, grades.tolist()) == ((2, 3, 200, 200), torch.int64, shown)


def test_findings_mix_with_a_users_classes_but_describe_no_patch():
    real = [(torch.zeros(3, 200, 200, dtype=torch.uint8), 1)]
    synthetic = SynthFundus(target="retinopathy_grade", **SICK)
    _, grades = next(iter(mixed_loader(real, synthetic, real_per_batch=1, synthetic_per_batch=1)))
    assert grades.tolist() == [1, 3]
    _, target = SynthFundus(target=("findings", "vessels"), **SICK)[0]
    assert target["findings"]["avr"] == pytest.approx(generate(**SICK).findings["avr"])
    with pytest.raises(SettingError, match="whole photograph"):
        SynthPatches(target="quality")


@pytest.mark.parametrize("flip", [None, v2.RandomHorizontalFlip(1), A.Compose([A.HorizontalFlip(p=1)])])
def test_boxes_move_with_the_image(flip):
    _, target = SynthFundus(transforms=flip, target=("instances", "lesions"), **SICK)[0]
    instances, boxes = generate(**SICK).instances, target["instances"]["boxes"]
    left, top, right, bottom = instances["box_xyxy"].T
    assert (type(boxes), boxes.canvas_size, target["lesions"].dtype) == (
        tv_tensors.BoundingBoxes,
        (200, 200),
        torch.uint8,
    )
    assert np.array_equal(
        boxes, np.column_stack([200 - right, top, 200 - left, bottom] if flip else [left, top, right, bottom])
    )
    assert target["instances"]["labels"].tolist() == instances["kind"].tolist()


@pytest.mark.parametrize(
    "transforms",
    [
        v2.RandomCrop(100),
        v2.Compose(
            [v2.RandomRotation((40, 40), fill=255), v2.Compose([v2.CenterCrop(120)]), v2.ToPureTensor()]
        ),
        v2.Compose([v2.RandomZoomOut(p=1), v2.RandomIoUCrop(), v2.Resize(300)]),
        A.Compose([A.Rotate((40, 40), fill_mask=255, p=1)]),
    ],
)
def test_boxes_are_tight_after_any_transform(transforms):
    torch.manual_seed(0)
    _, target = SynthFundus(transforms=transforms, target=("instances", "lesions"), **SICK)[0]
    boxes, kinds = target["instances"]["boxes"].long(), target["instances"]["labels"]
    assert len(boxes) and kinds.max() < 255
    for (left, top, right, bottom), kind in zip(boxes, kinds, strict=True):
        inside = target["lesions"][top:bottom, left:right] == kind
        assert inside[0].any() and inside[-1].any() and inside[:, 0].any() and inside[:, -1].any()


def test_torchvisions_own_steps_for_boxes_keep_their_effect():
    steps = [v2.ConvertBoundingBoxFormat("XYWH"), v2.CenterCrop(120), v2.SanitizeBoundingBoxes(min_size=3)]
    boxes = SynthFundus(transforms=v2.Compose(steps), target="instances", **SICK)[0][1]["boxes"]
    assert boxes.format.name == "XYWH" and boxes[:, 2:].min() == 3


@pytest.mark.parametrize(
    ("transforms", "named"),
    [
        (A.Compose([A.Rotate(border_mode=cv2.BORDER_REFLECT_101)]), "constant border_mode"),
        (v2.Pad(20, padding_mode="reflect"), "constant padding_mode"),
        (A.Compose([A.HorizontalFlip()], bbox_params=A.BboxParams("coco", ["labels"])), "bbox_params"),
    ],
)
def test_a_transform_that_would_spoil_the_boxes_is_refused(transforms, named):
    with pytest.raises(SettingError, match=named):
        SynthFundus(transforms=transforms, target="instances", **SICK)


def test_a_detector_takes_cropped_boxes_mixed_with_a_users():
    transforms = v2.Compose([v2.RandomCrop(64), v2.ToDtype(torch.float32, scale=True)])
    theirs = {"boxes": torch.tensor([[1.0, 2, 9, 8]]), "labels": torch.tensor([1])}
    loader = mixed_loader(
        [(torch.rand(3, 64, 64), theirs)],
        SynthFundus(transforms=transforms, target="instances", **SICK),
        real_per_batch=1,
        synthetic_per_batch=2,
        collate_fn=lambda items: tuple(zip(*items, strict=True)),
    )
    backbone = torch.nn.Conv2d(3, 32, 8, stride=8)
    anchors = AnchorGenerator(((8,),), ((1.0,),))
    detector = RetinaNet(
        backbone, len(CLASSES["lesions"]), min_size=64, max_size=64, anchor_generator=anchors
    )
    assert all(loss.isfinite() for loss in detector(*next(iter(loader))).values())


def test_boxes_of_a_patch_are_tight_and_cannot_be_left_behind():
    _, target = next(iter(SynthPatches(150, target=("instances", "lesions"), **SICK)))
    boxed = torch.zeros_like(target["lesions"])
    for (left, top, right, bottom), kind in zip(
        target["instances"]["boxes"].long(), target["instances"]["labels"], strict=True
    ):
        inside = target["lesions"][top:bottom, left:right] == kind
        assert inside[0].any() and inside[-1].any() and inside[:, 0].any() and inside[:, -1].any()
        boxed[top:bottom, left:right] = 1
    assert 0 < (target["lesions"] * boxed).count_nonzero() == target["lesions"].count_nonzero()
    with pytest.raises(SettingError, match="not its labels"):
        SynthFundus(target="instances", transform=v2.RandomVerticalFlip(1), **SICK)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pycocotools_reads_the_export_and_scores_it_perfect(run, tmp_path):
    line = "generate out --format coco --size 200x230 --retinopathy-grade 0,4 --count"
    assert not run(f"{line} 2") and not run(f"{line} 5")
    coco = COCO(tmp_path / "out/annotations.json")
    assert coco.getImgIds() == list(range(5))
    for index, image in coco.imgs.items():
        sample = generate(0, index, size=(200, 230), retinopathy_grade=(0, 4))
        masks = [coco.annToMask(each) * each["category_id"] for each in coco.imgToAnns[index]]
        assert np.array_equal(sum(masks, np.zeros((200, 230))), sample.lesions)
        assert (tmp_path / "out/images" / image["file_name"]).read_bytes() == sample.encode()["image.png"]
    found = [
        {"score": 1, **{key: each[key] for key in ("image_id", "category_id", "bbox")}}
        for each in coco.anns.values()
    ]
    scoring = COCOeval(coco, coco.loadRes(found), "bbox")
    scoring.params.maxDets = [1, 100, 1000]
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[1] == pytest.approx(1)

    (tmp_path / "out/annotations.json").write_text("{}")
    assert "annotations.json was changed" in run(f"{line} 6")


def test_an_export_and_a_release_hold_them(run, tmp_path):
    sample = generate(shot=1, **SICK)
    assert not run("generate out --count 1 --size 200 --retinopathy-grade 3 --shot 1")
    assert json.loads((tmp_path / "out/metadata.jsonl").read_text())["findings"] == sample.findings
    assert np.array_equal(
        np.load(tmp_path / "out/instances/000000.npz")["box_xyxy"], sample.instances["box_xyxy"]
    )

    settings = "settings = {size = 200, retinopathy_grade = [0, 3], shot = 1}"
    (tmp_path / "recipe.toml").write_text(f'name = "a"\nversion = "1"\nsplits.train = 4\n{settings}')
    assert not run("build recipe.toml release --workers 1")
    assert not run("verify release --regenerate 4")
    grades = [
        generate(0, n, size=200, shot=1, retinopathy_grade=(0, 3)).findings["retinopathy_grade"]
        for n in range(4)
    ]
    rows = datasets.load_dataset("release", split="train", cache_dir=tmp_path / "cache")
    name = rows.features["findings"]["retinopathy_grade"].int2str(grades[0])
    card = (tmp_path / "release/README.md").read_text("utf-8")
    assert f"| `retinopathy_grade` | {grades[0]} | {name} | {grades.count(grades[0])} |" in card
