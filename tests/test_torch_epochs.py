"""Epochs under ranks, copies and Lightning."""

import copy
import pickle
from itertools import islice

import lightning
import pytest
import torch
from torch.utils.data import DataLoader, TensorDataset

from synth_fundus.torch import SynthFundus, SynthPatches, mixed_loader

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")
STEPS = 4


def patches():
    return SynthPatches(24, size=64, patches_per_eye=1)


def mixed(**options):
    images = torch.arange(16, dtype=torch.uint8)[:, None, None, None].expand(16, 3, 24, 24)
    real = TensorDataset(images, torch.ones(16, 24, 24))
    return mixed_loader(real, patches(), real_per_batch=4, synthetic_per_batch=7, **options)


def bare(**options):
    return DataLoader(patches(), 7, **options)


def pixels(loader, count=STEPS):
    return [images.numpy().tobytes() for images, _ in islice(loader, count)]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
@pytest.mark.parametrize("make", [mixed, bare, lambda **more: DataLoader(SynthFundus(4, size=64), **more)])
def test_a_copy_has_epochs_of_its_own(make, duplicate):
    original, expected = make(num_workers=1, persistent_workers=True), make(num_workers=0)
    twin = duplicate(original)
    first = pixels(twin)
    for loader in (twin, expected):
        loader.dataset.set_epoch(5)
    assert pixels(twin) == pixels(expected) != first
    assert pixels(original) == first


def test_forked_ranks_do_not_move_each_others_epochs(monkeypatch):
    def rank(number):
        monkeypatch.setenv("RANK", str(number))
        monkeypatch.setenv("WORLD_SIZE", "2")
        assert pixels(stream) == pixels(bare())
        assert pixels(whole) == pixels(SynthFundus(1, size=64))
        whole.set_epoch(1)

    stream, whole = bare(num_workers=1), SynthFundus(1, size=64)
    for number in range(2):
        process = torch.multiprocessing.get_context("fork").Process(target=rank, args=(number,))
        process.start()
        process.join()
        assert process.exitcode == 0


def test_the_sampler_takes_the_epoch_and_counts_on_from_a_chosen_one():
    loader, expected = mixed(), mixed()
    epochs = [pixels(expected) for _ in range(4)]
    loader.sampler.set_epoch(1)
    assert pixels(loader) == epochs[1]
    loader.dataset.set_epoch(2)
    for count in range(2):  # as Lightning Fabric counts after a restart
        loader.sampler.set_epoch(count)
        assert pixels(loader) == epochs[2 + count]


class Recorder(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight, self.seen = torch.nn.Parameter(torch.ones(())), []

    def training_step(self, batch):
        self.seen += pixels([batch])
        return self.weight**2

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


def fit(loader, folder, checkpoint=None, **saving):
    saver = lightning.pytorch.callbacks.ModelCheckpoint(folder, "{step}", save_top_k=-1, **saving)
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    trainer = lightning.Trainer(
        accelerator="cpu", max_epochs=3, limit_train_batches=STEPS, callbacks=saver, **quiet
    )
    trainer.fit(model := Recorder(), loader, ckpt_path=checkpoint)
    return model.seen


@pytest.mark.parametrize("options", [{}, {"num_workers": 2}, {"num_workers": 2, "persistent_workers": True}])
@pytest.mark.parametrize("make", [mixed, bare])
def test_a_lightning_resume_goes_on_where_it_stopped(tmp_path, make, options):
    whole = fit(make(**options), tmp_path / "steps", every_n_train_steps=1)
    assert len(set(whole)) == 3 * STEPS
    for step in (7, 8):
        resumed = fit(make(**options), tmp_path / "epochs", tmp_path / "steps" / f"step={step}.ckpt")
        assert resumed == whole[step:]
    assert fit(make(**options), tmp_path / "more", tmp_path / "epochs" / "step=8.ckpt") == whole[8:]


def test_a_further_trainer_gets_new_eyes(tmp_path):
    loader = bare()
    assert len({*fit(loader, tmp_path / "first"), *fit(loader, tmp_path / "second")}) == 6 * STEPS


DDP_SPAWN = """
import lightning, torch
from synth_fundus.torch import SynthPatches, mixed_loader

class Recorder(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(()))

    def training_step(self, batch):
        with open(f"{self.current_epoch}-{self.global_rank}.txt", "a") as file:
            print(*(image.numpy().tobytes().hex() for image in batch[0]), file=file)
        return self.weight**2

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)

if __name__ == "__main__":
    real = [(torch.full((3, 24, 24), n, dtype=torch.uint8), torch.ones(24, 24)) for n in range(32)]
    options = dict(real_per_batch=4, synthetic_per_batch=4, num_workers=1, multiprocessing_context="fork")
    loader = mixed_loader(real, SynthPatches(24, size=64), **options)
    ranks = dict(accelerator="cpu", devices=2, strategy="ddp_spawn")
    lightning.Trainer(max_epochs=2, barebones=True, **ranks).fit(Recorder(), loader)
"""


def test_spawned_ranks_see_each_real_item_once_and_no_eye_twice(python, tmp_path):
    (tmp_path / "train.py").write_text(DDP_SPAWN)
    python("train.py")
    synthetic = set()
    for epoch in range(2):
        files = tmp_path.glob(f"{epoch}-*.txt")
        batches = [line.split() for file in files for line in file.read_text().splitlines()]
        assert sorted(int(image[:2], 16) for batch in batches for image in batch[:4]) == list(range(32))
        synthetic |= {image for batch in batches for image in batch[4:]}
    assert len(synthetic) == 64
