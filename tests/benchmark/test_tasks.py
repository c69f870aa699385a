import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.runs.plan import Options, make_plan
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import Truth
from benchmarks_seg.tasks.disc_cup import IDRID_DISCS
from benchmarks_seg.training.batches import Batches
from synth_fundus import generate
from synth_fundus.files.errors import InputError
from synth_fundus.files.finding import pictures_under

IDRID = "IDRiD/C. Localization"
FOVEA_TABLE = f"{IDRID}/2. Groundtruths/2. Fovea Center Location/IDRiD_Fovea_Center_Testing Set_Markups.csv"
DISC_TABLE = (
    f"{IDRID}/2. Groundtruths/1. Optic Disc Center Location/b. IDRiD_OD_Center_Testing Set_Markups.csv"
)


@pytest.fixture
def data(drawn, tmp_path):
    """One tuning and one test image of each set, in its published layout."""
    root = tmp_path / "data"
    kinds = np.zeros((104, 112, 3), np.uint8)
    kinds[50:55, 20:80] = np.array([(250, 0, 9), (0, 0, 255), (0, 0, 200), (0, 255, 0), (255,) * 3])[:, None]
    for name, folder in (("40", "training"), ("01", "test")):
        drawn.files(root, [name], f"DRIVE/{folder}/images/{{}}_{folder}.tif")
        drawn.save(root / f"RITE/{folder}/av/{name}_{folder}.png", kinds)
    drawn.files(root, ["01_h"], "HRF/images/{}.jpg")
    drawn.save(root / "HRF_AV_GT/01_h_AVmanual.png", kinds)
    for name in ("drishtiGS_101", "drishtiGS_001"):
        drawn.files(root, [name], "Drishti-GS/Training/Images/{}.png")
        for part, side in (("OD", 20), ("cup", 10)):
            soft = np.zeros((104, 112), np.uint8)
            soft[30:70, 30:70], soft[40 : 40 + side, 40 : 40 + side] = 128, 191
            drawn.save(root / f"Drishti-GS/Training/GT/{name}/SoftMap/{name}_{part}segSoftmap.png", soft)
    drawn.files(root, ["IDRiD_020", "IDRiD_021"], IDRID + "/1. Original Images/b. Testing Set/{}.jpg")
    drawn.save(root / IDRID / "1. Original Images/a. Training Set/IDRiD_020.jpg", drawn.eye("other")[0])
    for table, x in ((DISC_TABLE, 80), (FOVEA_TABLE, 50)):
        rows = ["Image No,X- Coordinate,Y - Coordinate", f"IDRiD_020,{x},40", f"IDRiD_021,{x},60", ",,", ""]
        (root / table).parent.mkdir(parents=True)
        (root / table).write_bytes(",,,\r\n".join(rows).encode())
    return root


def cases(data, task, tuning=True):
    plan = make_plan(Options(data / "out", data, task=task, tuning=tuning))
    return {name: load() for scored in plan.scored for name, load in scored.loaders.items()}


def test_only_clear_arteries_and_veins_are_labelled(data):
    found = cases(data, "artery-vein")
    assert list(found) == ["40", "01_h"]
    for case in found.values():
        assert case.labels.values[49:56, 30].tolist() == [0, 1, 2, 2, 3, 3, 0]
    plan = make_plan(Options(data / "out", data, task="artery-vein"))
    assert [scored.title for scored in plan.scored] == [
        "RITE (1 of 20 test images)",
        "HRF-AV (1 of 15 tuning images)",
    ]


def test_disc_and_cup_are_where_three_of_four_experts_agree(data):
    (case,) = cases(data, "disc-cup").values()
    assert (case.name, np.bincount(case.labels.values.ravel())[1:].tolist()) == ("drishtiGS_101", [300, 100])


def test_landmarks_come_from_the_testing_set(data, drawn):
    (case,) = cases(data, "landmarks").values()
    assert case.labels.values[:, :2].tolist() == [[80, 40], [50, 40]]
    assert cv2.absdiff(case.image, drawn.eye("IDRiD_020")[0]).mean() < 5
    (data / FOVEA_TABLE).write_text("IDRiD_020,,\n")
    with pytest.raises(InputError, match="has no columns for the fovea"):
        cases(data, "landmarks")
    (data / FOVEA_TABLE).write_text("Image,X,Y\nIDRiD_020,500,5\n")
    with pytest.raises(InputError, match="x and y of IDRiD_020"):
        cases(data, "landmarks")


def test_balanced_accuracy_weighs_both_kinds_alike():
    label = Truth("a", np.array([[1, 1, 2, 2, 2, 2, 3, 0]]), (1, 8))
    scores = TASKS["artery-vein"].evaluate([(label, np.array([[0.9, 0.1, 0, 0, 0, 0.6, 1, 1]]))]).scores
    assert (scores["artery_recall"], scores["vein_recall"], scores["pixels"]) == (0.5, 0.75, 6)
    assert scores["balanced_accuracy"] == 0.625


def test_a_doubtful_branch_takes_the_kind_of_its_trunk_and_a_crossing_vein_keeps_its_own():
    logits = np.zeros((2, 80, 200), np.float32)
    logits[1] = -9
    logits[1, 40:42] = logits[1, :, 30:32] = 9
    logits[0, 40:42] = np.linspace(3, -0.5, 200)
    logits[0, :, 30:32] = -2
    artery = TASKS["artery-vein"].answer(logits, np.ones((80, 200), bool)) >= 0.5
    assert artery[40:42, 32:].all()
    assert not artery[:, 30:32].any()


def test_one_disc_is_kept_with_its_cup_inside():
    logits = np.full((2, 64, 64), -5, np.float32)
    logits[0, 10:30, 10:30] = logits[:, 50:56, 50:56] = logits[1, 20:40, 10:20] = 5
    label = np.zeros((64, 64), np.uint8)
    label[10:30, 10:30], label[25:30, 10:20] = 1, 2
    task = TASKS["disc-cup"]
    answer = task.answer(logits, np.ones((64, 64), bool))
    scores = task.evaluate([(Truth("a", label, label.shape), answer)]).scores
    assert [scores[key] for key in ("disc_dice", "cup_dice", "ratio_error")] == pytest.approx(
        [1, 2 / 3, 0.25], abs=0.06
    )


def test_a_landmark_is_found_within_one_disc_radius_and_ignored_outside_the_frame():
    answer = np.array([[13, 14, 1], [50, 50, 1]])
    labels = [
        Truth("a", np.array([[10, 10, 5], [50, 56, 5]]), (99, 99)),
        Truth("b", np.array([[13, 21, 5], [-9, 50, 5]]), (99, 99)),
    ]
    scores = TASKS["landmarks"].evaluate((label, answer) for label in labels).scores
    assert (scores["disc_within_radius"], scores["disc_error_px"]) == (0.5, 6)
    assert (scores["fovea_within_radius"], scores["fovea_error_px"]) == (0, 6)


@pytest.mark.parametrize(
    ("name", "key", "low", "high"),
    [
        ("artery-vein", "balanced_accuracy", 0.97, 1),
        ("disc-cup", "cup_dice", 0.93, 1),
        ("landmarks", "fovea_error_px", 0, 0.5),
    ],
)
def test_a_network_that_met_its_targets_would_score_well(name, key, low, high):
    task, profile = TASKS[name], TASKS[name].profiles["standard"]
    settings = {"size": (600, 700), "centre": "macula", "field_deg": 50, "cup_disc_ratio": 0.6}
    case = SyntheticCases(task.label_of, "realistic", settings, "exact", split="test").case(0)
    targets = np.moveaxis(task.lesson(case, profile.recipe).targets.values + np.float32(0.5), 2, 0)
    answer = task.answer(np.log(targets / (256 - targets)), case.fov)
    assert low <= task.evaluate([(task.truth(case), answer)]).scores[key] <= high


def test_upright_patches_keep_the_fovea_beside_the_disc():
    profile = TASKS["landmarks"].profiles["standard"]
    settings = {**profile.settings, "centre": "macula", "field_deg": 60}
    synthetic = SyntheticCases(TASKS["landmarks"].label_of, settings=settings)
    _, targets, _ = (
        part.numpy()
        for part in next(iter(Batches([], synthetic, profile.experiments[1], profile.recipe).loader()))
    )
    assert len(targets) == profile.recipe.batch_size
    for spots in targets:
        disc, fovea = (np.array(cv2.minMaxLoc(spots[..., place].copy())[3]) for place in (0, 1))
        across, down = abs(disc - fovea)
        assert across > down


@pytest.mark.parametrize(
    ("task", "title", "key"),
    [
        ("artery-vein", "RITE (1 of 20 test images)", "balanced_accuracy"),
        ("disc-cup", "Drishti-GS (1 of 51 test images)", "disc_dice"),
        ("landmarks", "IDRiD (1 of 83 test images)", "fovea_within_radius"),
    ],
)
def test_run_trains_and_reports_each_task(task, title, key, data, cli, tmp_path):
    out = tmp_path / "out"
    options = "--out", out, "--steps", 1, "--batch-size", 2, "--experiments", "real,mixed"
    printed = cli("run", "--task", task, "--data", data, *options).stdout
    results = json.loads((out / "results.json").read_text())
    assert len(results["settings"]["training_data"]["images"]) == 1
    scores, *_ = results["experiments"]["mixed"]["runs"][0]["scores"].values()
    for report in (printed, (out / "results.md").read_text(), (out / "report.html").read_text()):
        assert title in report
        assert f"{scores[key]:.4f}" in report
        assert "ROC curves" not in report


def test_a_task_without_its_set_scores_synthetic_eyes_and_says_so(tmp_path):
    plan = make_plan(Options(tmp_path, task="disc-cup"))
    assert [scored.key for scored in plan.scored] == ["synthetic"]
    assert plan.scored[0].loaders["000000"]().labels.values.max() == 2
    assert "Drishti-GS's test images" in plan.notes[0]


def test_what_a_task_lacks_is_refused(refusal, tmp_path):
    command = "run", "--task", "landmarks", "--out", tmp_path / "out"
    assert "choose from quick, standard" in refusal(*command, "--profile", "paper")
    assert "needs real photographs" in refusal(*command, "--experiments", "mixed")
    assert "in a CSV file" in refusal(*command, "--train-on", tmp_path)
    assert "no labelled photographs of IDRiD" in refusal(*command, "--data", tmp_path)


def test_the_ratios_correlation_exposes_a_cup_that_is_only_the_disc_shrunk():
    def eye(cup):
        return np.pad(np.pad(np.full((cup, 9), 2), ((0, 40 - cup), (1, 1)), constant_values=1), 2)

    def correlation(found):
        truths = [Truth(str(cup), eye(cup), ()) for cup in (24, 28, 32)]
        answers = [np.array([eye(cup) > 0, eye(cup) > 1]) for cup in found]
        return TASKS["disc-cup"].evaluate(zip(truths, answers, strict=True)).scores["ratio_correlation"]

    assert [correlation(found) for found in ((28, 28, 28), (14, 16, 18))] == pytest.approx([0, 1])


def test_the_whole_of_idrid_keeps_its_splits_apart(data, drawn):
    for table in (DISC_TABLE, FOVEA_TABLE):
        (data / table.replace("Testing", "Training")).write_text("Image No,X,Y\nIDRiD_020,7,8\n")
    plan = make_plan(Options(data / "out", data, task="landmarks"))
    centres = {name: load().labels.values[0, :2].tolist() for name, load in plan.training.loaders.items()}
    assert centres == {"training/IDRiD_020": [7, 8], "IDRiD_020": [80, 40]}


def test_fives_and_les_av_are_read_in_their_published_layouts(drawn, tmp_path):
    for split in ("train", "test"):
        drawn.files(tmp_path / "FIVES" / split, ["1_A", "51_D"], "Original/{}.png", "Ground truth/{}.png")
    drawn.files(
        tmp_path / "LES-AV", ["12"], "images/{}.png", "vessel-segmentations/{}.png", "masks/{}_mask.gif"
    )
    drawn.save(
        tmp_path / "LES-AV/arteries-and-veins/12.png",
        np.resize(np.uint8([255, 0, 0, 0, 0, 255]), (104, 112, 3)),
    )
    found = cases(tmp_path, "vessels", tuning=False)
    assert list(found) == ["1", "51", "12"]
    assert np.array_equal(found["51"].labels.values, drawn.eye("51_D")[1] > 0)
    assert cases(tmp_path, "artery-vein", tuning=False)["12"].labels.values[0, :2].tolist() == [1, 2]


def test_a_dent_in_a_whole_disc_is_filled_and_a_disc_cut_by_the_rim_is_left():
    rows, columns = np.mgrid[:120, :120]
    disc = np.hypot(rows - 60, columns - 60) < 30
    dent = (np.abs(columns - 60) < 4) & (rows < 42)
    logits = np.where([disc & ~dent, np.zeros_like(disc)], np.float32(6), np.float32(-6))
    whole, cut = (TASKS["disc-cup"].answer(logits, columns < edge)[0] >= 0.5 for edge in (120, 70))
    assert (whole != disc).sum() < 0.04 * disc.sum()
    assert whole[35, 60]
    assert (cut != (disc & ~dent & (columns < 70))).sum() < 0.03 * disc.sum()


def test_a_set_without_cups_is_scored_on_its_discs_alone(tmp_path):
    sample = generate(centre="macula", field_deg=50, artefact_share=0)
    Image.fromarray(sample.image).save(tmp_path / "IDRiD_55.jpg")
    label = Image.fromarray(np.uint8(sample.disc_cup > 0))
    label.putpalette([0, 0, 0, 255, 0, 0])  # as IDRiD's are
    label.save(tmp_path / "IDRiD_55_OD.tif")
    (load,) = replace(IDRID_DISCS, size=None).cases(pictures_under(tmp_path), "test").loaders.values()
    task, answer = TASKS["disc-cup"], np.array([sample.disc_cup > 0, sample.disc_cup > 1], np.float32)
    scores = task.evaluate([(task.truth(load()), answer)]).scores
    assert scores == {"disc_dice": 1, "images": {"IDRiD_55": {"disc_dice": 1}}}
