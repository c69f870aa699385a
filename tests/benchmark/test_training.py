from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch

from benchmarks_seg.data.cases import Case, Labels
from benchmarks_seg.data.synthetic import SyntheticCases
from benchmarks_seg.formats import CHECKPOINT
from benchmarks_seg.inputs import NEUTRAL, network_input
from benchmarks_seg.model.trained import runnable
from benchmarks_seg.networks.architectures import count_parameters
from benchmarks_seg.networks.checkpoint import Checkpoint, Progress
from benchmarks_seg.recipes import Experiment, TrainingRecipe
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.training import trainer
from benchmarks_seg.training.batches import Batches, photograph_count
from synth_fundus import generate
from synth_fundus.files.errors import InputError
from synth_fundus.files.photographs import Photograph

CPU = torch.device("cpu")
VESSELS = TASKS["vessels"]
RECIPE = TrainingRecipe(steps=4, field_px=97)


@pytest.fixture
def case(drawn):
    image, vessels, fov = drawn.eye("a")
    return Case("a", Photograph(image, "a"), fov > 0, Labels(vessels > 0))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(Experiment, "real_patches", 2)


def test_paper_networks_have_the_published_sizes():
    assert count_parameters("paper-small") == 96_561
    assert count_parameters("paper-large") == 24_808_129


def test_default_network_still_fits_stored_checkpoints():
    """Checkpoints name their network. One of another shape needs a new name."""
    assert count_parameters("default") == 323_476


def test_any_smp_network_is_built_by_name():
    assert count_parameters("fpn:mobilenet_v2") > 1e6
    with pytest.raises(InputError, match="unet:resnet18"):
        count_parameters("unet:no-such-encoder")


def test_input_hardly_depends_on_resolution_or_exposure(case):
    plain = network_input(case.image, case.fov, RECIPE)
    tripled, fov = (pixels.repeat(3, axis=0).repeat(3, axis=1) for pixels in (case.image, case.fov))
    other = network_input(tripled // 2, fov, RECIPE)
    assert other.shape == plain.shape
    assert cv2.absdiff(plain, other).mean() < 1.5
    assert np.all(plain[~case.fov] == NEUTRAL)
    assert plain[case.labels.values].mean() < NEUTRAL - 20


def batch_at(step, batches):
    return [part.numpy() for part in next(iter(batches.loader(step)))]


def test_labels_move_with_their_patches(case):
    batches = Batches(
        [VESSELS.lesson(case, RECIPE)], SyntheticCases(VESSELS.label_of), Experiment("real", 0), RECIPE
    )
    images, vessels, fov = batch_at(0, batches)
    assert images.shape == (32, 128, 128, 3)
    for green, label, inside in zip(images[..., 1], vessels, fov > 0, strict=True):
        assert np.corrcoef(green[inside], label[inside])[0, 1] < -0.6


def test_mixed_batch_is_half_real_and_depends_on_seed_and_step_alone(case, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "synth_fundus.generate",
        lambda *key, **settings: asked.append((*key, settings)) or generate(*key, **settings),
    )
    unlabelled = VESSELS.lesson(replace(case, labels=Labels(np.zeros_like(case.fov))), RECIPE)

    def batches(seed):
        synthetic = SyntheticCases(VESSELS.label_of, settings={"size": 100}, seed=seed)
        return Batches([unlabelled], synthetic, Experiment("mixed", 16), replace(RECIPE, steps=17))

    first, *_, last = ([part.numpy() for part in batch] for batch in batches(0).loader())
    assert len(asked) == len({key[:4] for key in asked})
    assert max(key[1] for key in asked) < photograph_count(Experiment("mixed", 16), batches(0).recipe)
    assert {(split, settings["label_style"]) for _, _, split, _, settings in asked} == {("train", "traced")}
    assert last[1].any(axis=(1, 2)).tolist() == [False] * 16 + [True] * 16
    assert all(map(np.array_equal, last, batch_at(16, batches(0))))
    assert np.array_equal(last[0], list(batches(0).loader(13, num_workers=2))[-1][0])
    assert not np.array_equal(first[0], last[0])
    assert not np.array_equal(first[0], batch_at(0, batches(1))[0])


@pytest.mark.parametrize(("profile", "network"), [("standard", "default"), ("paper", "paper-small")])
def test_interrupted_training_ends_with_the_same_weights(
    case, small_batches, tmp_path, monkeypatch, profile, network
):
    recipe = replace(TASKS["vessels"].profiles[profile].recipe, steps=4, field_px=97)
    batches = Batches(
        [VESSELS.lesson(case, recipe)],
        SyntheticCases(VESSELS.label_of),
        Experiment("real", 0, network),
        recipe,
    )
    straight, straight_progress = trainer.train(batches, tmp_path / "straight", CPU)

    def save_then_stop(self, path, save=Checkpoint.save):
        save(self, path)
        if len(self.progress.losses) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(Checkpoint, "save", save_then_stop)
    with pytest.raises(KeyboardInterrupt):
        trainer.train(batches, tmp_path / "stopped", CPU)
    resumed, progress = trainer.train(batches, tmp_path / "stopped", CPU)
    assert progress.losses == straight_progress.losses
    torch.testing.assert_close(resumed.state_dict(), straight.state_dict(), rtol=0, atol=0)


def test_losses_are_read_in_groups_and_a_diverged_network_is_not_saved(
    case, small_batches, tmp_path, monkeypatch
):
    real = [VESSELS.lesson(case, RECIPE)]
    batches = Batches(real, SyntheticCases(VESSELS.label_of), Experiment("real", 0), RECIPE)
    losses = []
    for every in (1, 3):
        monkeypatch.setattr(trainer, "READ_LOSSES_EVERY", every)
        losses.append(trainer.train(batches, tmp_path / str(every), CPU)[1].losses)
    assert losses[0] == losses[1]
    factors = iter([1, torch.nan, 1, 1])
    monkeypatch.setattr(trainer, "_loss", lambda logits, *_: logits.mean() * next(factors))
    with pytest.raises(InputError, match="diverged at step 1;"):
        trainer.train(batches, tmp_path / "diverged", CPU)
    assert not (tmp_path / "diverged").exists()


def test_default_network_learns_to_find_vessels(case, small_batches, drawn, tmp_path):
    recipe = replace(RECIPE, steps=60)
    batches = Batches(
        [VESSELS.lesson(case, recipe)], SyntheticCases(VESSELS.label_of), Experiment("real", 0), recipe
    )
    network, _ = trainer.train(batches, tmp_path / "network", CPU)
    image, vessels, fov = (pixels.repeat(2, axis=0).repeat(2, axis=1) for pixels in drawn.eye("unseen"))
    marked = (
        VESSELS.answer(runnable(network, recipe).logits(network_input(image, fov > 0, recipe)), fov > 0)
        >= 0.5
    )
    assert 2 * np.sum(marked & (vessels > 0)) / (marked.sum() + np.sum(vessels > 0)) > 0.8
    assert not marked[fov == 0].any()


def test_newer_and_damaged_checkpoints_are_named(tmp_path, monkeypatch):
    path = tmp_path / "network.safetensors"
    Checkpoint("default", RECIPE, Progress([0.5]), {"weight": torch.ones(3)}, {}).save(path)
    assert Checkpoint.load(path).recipe == RECIPE
    monkeypatch.setitem(vars(CHECKPOINT), "version", 0)
    with pytest.raises(InputError, match="upgrade synth-fundus"):
        Checkpoint.load(path)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(InputError, match="not a whole checkpoint"):
        Checkpoint.load(path)
