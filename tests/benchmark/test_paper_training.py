"""What is ours in the training of the paper's networks."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks_seg.data.cases import Case, Labels
from benchmarks_seg.networks.architectures import build_network
from benchmarks_seg.networks.device import logits_of, to_device
from benchmarks_seg.runs.plan import Options, make_plan
from benchmarks_seg.tasks import TASKS
from benchmarks_seg.tasks.base import Lesson
from benchmarks_seg.training import muon
from benchmarks_seg.training.augmentation import BrightnessContrast, SensorNoise
from benchmarks_seg.training.optimizer import WIDE_RATE_SHARE, Optimizer
from benchmarks_seg.training.patches import PatchCutter
from synth_fundus.files.errors import InputError
from synth_fundus.files.photographs import Photograph

VESSELS = TASKS["vessels"]
PAPER = VESSELS.profiles["paper"].recipe


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
@pytest.mark.parametrize(("bfloat16", "tolerance"), [(True, 0), (False, 0.03)])
def test_muon_goes_on_from_the_state_of_pytorchs_and_takes_its_steps(monkeypatch, shape, bfloat16, tolerance):
    monkeypatch.setattr(muon, "has_bfloat16", lambda _: bfloat16)
    start, first, second = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    theirs = start.clone()
    reference = torch.optim.Muon([theirs], 0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw")
    theirs.grad = first
    reference.step()
    ours, before = theirs.clone(), theirs.clone()
    optimizer = muon.Muon([ours])
    optimizer.param_groups[0]["lr"] = 0.02
    optimizer.state[ours] = {name: tensor.clone() for name, tensor in reference.state[theirs].items()}
    ours.grad = theirs.grad = second
    reference.step()
    optimizer.step()
    assert (ours - theirs).norm() <= tolerance * (theirs - before).norm()


def test_layers_too_wide_for_muon_take_small_steps():
    network = to_device(
        torch.nn.Sequential(torch.nn.Conv2d(3, 80, 1), torch.nn.Conv2d(80, 80, 1)), torch.device("cpu")
    )
    before = [layer.weight.clone() for layer in network]
    Optimizer(network, PAPER).descend(network(torch.ones(1, 3, 1, 1)).sum(), PAPER.steps // 2)
    narrow, wide = (
        (layer.weight - old).abs().max().item() for layer, old in zip(network, before, strict=True)
    )
    assert wide / narrow == pytest.approx(WIDE_RATE_SHARE, rel=0.01)


def test_an_untrained_paper_network_is_blind_to_even_colour():
    colours = torch.tensor([[200, 90, 30], [90, 40, 60]], dtype=torch.uint8).view(2, 1, 1, 3)
    logits = logits_of(build_network("paper-small").eval(), colours.expand(2, 192, 192, 3))
    assert logits[:, 0, 96, 96].sigmoid().tolist() == pytest.approx([0.12, 0.12], abs=0.005)


def test_contrast_pivots_on_the_retina_and_leaves_the_surround_black():
    image = np.zeros((4, 4, 3), np.uint8)
    image[2], image[3] = (180, 90, 40), (200, 110, 60)
    changed = BrightnessContrast().apply(image, np.float32([0.5, 2, 1]), np.float32([1, 1, 0.5]), 0)
    assert changed[:, 0].tolist() == [[0, 0, 0], [0, 0, 0], [185, 80, 20], [195, 120, 30]]


def test_the_channels_share_some_of_the_noise():
    noise = SensorNoise(10, 128, p=1, partly_grey=True)
    noise.set_random_seed(0)
    shared = [np.corrcoef(noise.get_params()["noise"].reshape(-1, 3).T)[0, 1] for _ in range(30)]
    assert min(shared) < 0.2
    assert max(shared) > 0.8


def test_the_loss_counts_the_surround_of_plain_photographs_only(drawn):
    image, vessels, fov = drawn.eye("a")
    ignored = np.zeros(fov.shape, bool)
    ignored[40:50, 40:50] = True
    case = Case("a", Photograph(image, "a"), fov > 0, Labels(vessels > 0, ignored))
    plain, flat = (VESSELS.targets(case, fov.shape, replace(PAPER, flatten=each)) for each in (False, True))
    assert np.array_equal(plain.weights > 0, ~ignored)
    assert np.array_equal(flat.weights > 0, (fov > 0) & ~ignored)


def test_the_batch_is_the_papers_unless_it_is_given_and_must_halve(drawn, tmp_path):
    options = Options(tmp_path / "out", drawn.drive(tmp_path), profile="paper")
    assert make_plan(options).recipe.patches(16) == 16
    assert make_plan(replace(options, batch_size=4)).recipe.patches(16) == 2
    assert make_plan(replace(options, batch_size=3, experiments=("real",))).recipe.batch_size == 3
    with pytest.raises(InputError, match="mixed cannot halve a batch of 3"):
        make_plan(replace(options, batch_size=3))


def test_synthetic_patches_are_all_augmented_and_have_soft_targets_and_most_real_ones_stay(drawn):
    image, vessels, fov = drawn.eye("a")
    case = Case("a", Photograph(image, "a"), np.ones(fov.shape, bool), Labels(vessels > 0))
    lesson = Lesson(np.full_like(image, 100), VESSELS.targets(case, fov.shape, PAPER))
    random = np.random.default_rng(0)
    for synthetic, share in ((True, 1), (False, 0.2)):
        cut = PatchCutter(PAPER, synthetic=synthetic)
        images, targets, _ = map(np.array, zip(*(cut(lesson, random) for _ in range(100)), strict=True))
        assert (images != 100).any((1, 2, 3)).mean() == pytest.approx(share, abs=0.1)
        assert (len(np.unique(targets)) > 2) == synthetic
