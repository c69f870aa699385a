import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from benchmarks_seg.scoring import pooled
from benchmarks_seg.scoring.bootstrap import paired_difference
from benchmarks_seg.scoring.pixels import Reference, evaluate
from benchmarks_seg.tasks import vessels as sets


def noisy_pairs(seed, count=3, signal=1.5, levels=1 << 20):
    random = np.random.default_rng(seed)
    pairs = []
    for index in range(count):
        vessels, fov = random.random((2, 20, 24 + index)) < np.array([0.2, 0.8])[:, None, None]
        probability = 1 / (1 + np.exp(1 - signal * vessels + random.normal(size=fov.shape)))
        pairs.append(
            (Reference(str(index), vessels, fov), np.float32(np.rint(probability * levels) / levels))
        )
    return pairs


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(seed=st.integers(0, 1000), levels=st.sampled_from([1, 4, 255, 1 << 20]), chunk=st.integers(7, 500))
def test_figures_equal_scikit_learn(seed, levels, chunk):
    pairs = noisy_pairs(seed, levels=levels)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pooled, "CHUNK", chunk)
        scores = evaluate(pairs).scores
    vessels, fov = np.hstack([reference.masks()[:2].reshape(2, -1) for reference, _ in pairs])
    probabilities = np.hstack([probability.ravel() for _, probability in pairs])
    for figures, region in ((scores, fov), (scores["whole_frame"], slice(None))):
        truth, probability = vessels[region], probabilities[region]
        marked = probability >= 0.5
        expected = {
            "auc": metrics.roc_auc_score(truth, probability),
            "ap": metrics.average_precision_score(truth, probability),
            "se": metrics.recall_score(truth, marked),
            "sp": metrics.recall_score(~truth, ~marked),
            "acc": metrics.accuracy_score(truth, marked),
            "dice": metrics.f1_score(truth, marked),
            "mcc": metrics.matthews_corrcoef(truth, marked),
        }
        assert {key: figures[key] for key in expected} == pytest.approx(expected, abs=1e-12)
    assert scores["binary"] == (levels == 1)


def test_centreline_figures_weigh_a_thin_vessel_like_a_thick_one():
    thick, thin = np.zeros((2, 40, 540), bool)
    thick[5:14], thin[30] = True, True
    reference = Reference("lines", thick | thin, np.ones_like(thin))
    without_thin = evaluate([(reference, np.float32(thick))]).scores
    assert without_thin["se"] == 0.9
    assert without_thin["thin_recall"] == 0
    assert without_thin["cldice"] == pytest.approx(2 / 3, abs=0.01)
    assert evaluate([(reference, np.float32(thin))]).scores["thin_recall"] == 1
    nothing = evaluate([(reference, np.zeros(thin.shape, np.float32))]).scores
    assert (nothing["auc"], nothing["dice"], nothing["mcc"], nothing["cldice"]) == (0.5, 0, 0, 0)


def test_a_resample_scores_like_the_images_it_draws():
    pairs = noisy_pairs(0)
    weights = np.array([[2.0, 0, 1]])
    direct = evaluate([pairs[0], pairs[0], pairs[2]]).scores
    assert evaluate(pairs).resamplers["auc"](weights) == pytest.approx([direct["auc"]], abs=1e-4)
    assert evaluate(pairs).resamplers["dice"](weights) == pytest.approx([direct["dice"]])


def test_paired_interval_finds_a_small_steady_gain_and_no_other():
    worse, better = (evaluate(noisy_pairs(0, count=8, signal=signal)) for signal in (1.5, 1.55))
    gain = paired_difference([better], [worse], 8)["auc"]
    assert 0 < gain["low"] < gain["difference"] < gain["high"] < 0.02
    assert paired_difference([worse, better], [better, worse], 8)["dice"] == {
        "difference": 0,
        "low": 0,
        "high": 0,
    }


@pytest.fixture
def score_command(drawn, tmp_path):
    drawn.drive(tmp_path / "data")
    for name in sets.DRIVE.test:
        drawn.save(tmp_path / f"predictions/{name}.png", drawn.eye(name)[1])
    return "score", tmp_path / "predictions", "--dataset", "DRIVE", "--data", tmp_path / "data"


def test_probability_formats_score_alike(drawn, cli, score_command, tmp_path):
    for name in sets.DRIVE.test:
        grey = np.where(drawn.eye(name)[2], 255 - drawn.eye(name)[0][..., 0], 0) + np.uint8(30)
        drawn.save(tmp_path / f"predictions/{name}_test_a.png", grey)
        drawn.save(tmp_path / f"predictions/{name}_b.png", grey.astype(np.uint16) * 257)
        drawn.save(tmp_path / f"predictions/epoch_9_{name}_c.tif", np.float32(grey / 255))
        np.save(tmp_path / f"predictions/{name}_d.npy", grey[None] / 255)
    first, *others = (cli(*score_command, "--json", "--pattern", f"*_{kind}.*").stdout for kind in "abcd")
    assert others == [first] * 3
    assert json.loads(first).keys() >= {"se", "sp", "acc", "auc", "dice"}
    assert json.loads(first)["auc"] == 1


def test_score_refuses_missing_doubled_and_unfit_predictions(drawn, refusal, score_command, tmp_path):
    (tmp_path / "predictions/07.png").unlink()
    assert "no prediction for 07" in refusal(*score_command)
    np.save(tmp_path / "predictions/07.npy", np.zeros((8, 9)))
    assert "is 9×8 px but should be 112×104" in refusal(*score_command)
    for value in (-3.0, np.nan):
        np.save(tmp_path / "predictions/07.npy", np.full((104, 112), value))
        assert "not between 0 and 1" in refusal(*score_command)
    drawn.save(tmp_path / "predictions/07_old.png", drawn.eye("07")[1])
    assert "--pattern" in refusal(*score_command)


def test_second_observer_never_stands_in_for_missing_labels(refusal, score_command, tmp_path):
    for label in (tmp_path / "data/test/1st_manual").iterdir():
        label.unlink()
    assert "have no labels" in refusal(*score_command)


def test_score_takes_an_own_folder_and_prints_names_as_text(drawn, cli, tmp_path):
    own = drawn.own(tmp_path / "[bold]clinic:smile:", ["a", "b"])
    output = cli("score", own / "labels", "--dataset", own).stdout
    assert "[bold]clinic:smile: (2 own images), inside the field of view" in output
    assert "1.0000" in output


def test_drive_second_observer_gives_the_known_answers(cli, real_data):
    command = (
        "score",
        real_data / "DRIVE/test/2nd_manual",
        "--dataset",
        "drive",
        "--data",
        real_data,
        "--json",
    )
    scores = json.loads(cli(*command).stdout)
    known = {"se": 0.7746, "sp": 0.9725, "acc": 0.9473, "dice": 0.7891}
    assert {key: scores[key] for key in known} == pytest.approx(known, abs=5e-5)
    assert scores["pixels"] == 4_538_143
    assert scores["whole_frame"]["acc"] == pytest.approx(0.9637, abs=5e-5)
    assert scores["whole_frame"]["mean_image_dice"] == pytest.approx(0.7879, abs=5e-5)
