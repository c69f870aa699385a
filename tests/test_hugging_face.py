import resource

import datasets
import imagecodecs
import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from datasets.distributed import split_dataset_by_node
from torch.utils.data import DataLoader, default_collate

from synth_fundus import SettingError, generate
from synth_fundus.builders import arrow, hugging_face
from synth_fundus.builders.hugging_face import SynthFundusBuilder
from synth_fundus.labels.table import CLASSES, PICTURES
from synth_fundus.settings.presets import PRESETS


@pytest.fixture
def load(tmp_path):
    def load(*arguments, **keywords):
        small = {"size": 64, "num_samples": 6, "cache_dir": str(tmp_path)}
        return datasets.load_dataset("synth_fundus", *arguments, **small | keywords)

    return load


def indices(rows):
    return [int(row["metadata"]["index"]) for row in rows]


def check_row(row, sample):
    for name in PICTURES:
        assert np.array_equal(row[name], getattr(sample, name))
    for name, column in sample.graph.items():
        assert np.array_equal(row["graph"][name], column)
    assert (tuple(row["disc_xy"]), tuple(row["fovea_xy"])) == (sample.disc_xy, sample.fovea_xy)
    assert row["metadata"] == sample.metadata


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("streaming", [False, True])
def test_rows_are_the_samples_of_generate(load, streaming, preset):
    splits = load(preset, seed=3, label_style="traced", streaming=streaming)
    assert list(splits) == ["train", "validation", "test"]
    for split, rows in splits.items():
        assert indices(rows) == list(range(6))
        check_row(list(rows)[4], generate(3, 4, split, preset, size=64, label_style="traced"))


def check_batch(batch, **settings):
    samples = [generate(0, int(index), size=64, **settings) for index in batch["metadata"]["index"]]
    assert len({len(sample.graph["x"]) for sample in samples}) == 4
    assert batch["metadata"]["conditions"] == [sample.metadata["conditions"] for sample in samples]
    for place, sample in enumerate(samples):
        for name in CLASSES:
            assert np.array_equal(batch[name][place].squeeze(), getattr(sample, name))
        nodes = batch["graph"]["kind"][place] > 0
        for name, column in sample.graph.items():
            assert np.array_equal(batch["graph"][name][place][nodes], column)
        assert (batch["graph"]["parent"][place][~nodes] == -1).all()


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("form", "shape"), [("torch", (4, 3, 64, 64)), ("numpy", (4, 64, 64, 3))])
@pytest.mark.parametrize("streaming", [False, True])
def test_the_default_collation_batches_whole_rows(load, streaming, form, shape, preset):
    rows = load(preset, split="train", streaming=streaming, num_samples={"train": 4})
    (batch,) = DataLoader(rows.with_format(form), batch_size=4)
    assert (batch["image"].shape, batch["image"].dtype) == (shape, torch.uint8)
    check_batch(batch, preset=preset)


def test_rows_collate_after_a_map_and_a_trip_to_disk(load, tmp_path):
    rows = load(split="train", num_samples={"train": 4}).map(lambda row: {"weight": 2}).shuffle(seed=0)
    rows.select_columns([*CLASSES, "graph", "metadata", "weight"]).save_to_disk(tmp_path / "saved")
    (batch,) = DataLoader(datasets.load_from_disk(tmp_path / "saved").with_format("torch"), batch_size=4)
    check_batch(batch)
    assert batch["weight"].tolist() == [2] * 4


def test_rows_collate_in_a_spawned_worker(load):
    rows = load(split="train", num_samples={"train": 4}).shuffle(seed=0).with_format("torch")
    (batch,) = DataLoader(rows, batch_size=4, num_workers=1, multiprocessing_context="spawn")
    check_batch(batch)


def test_other_dicts_collate_as_ever():
    assert default_collate([{"conditions": ["a"]}, {"conditions": ["b"]}]) == {"conditions": [("a", "b")]}
    with pytest.raises(RuntimeError, match="equal size"):
        default_collate([{"x": torch.zeros(1)}, {"x": torch.zeros(2)}])


@pytest.mark.parametrize("streaming", [False, True])
def test_columns_select_and_the_rest_is_not_encoded(load, streaming, monkeypatch):
    assert list(next(iter(load(split="train", streaming=streaming, columns="image")))) == ["image"]
    monkeypatch.delattr("synth_fundus.labels.forms.encode_photograph")
    rows = load(split="train", streaming=streaming, columns=["disc_xy", "disc_cup"])
    row = next(iter(rows))
    assert list(row) == rows.column_names == ["disc_xy", "disc_cup"]
    assert np.array_equal(row["disc_cup"], generate(size=64).disc_cup)


@pytest.mark.parametrize("piled_up", [False, True])
def test_streamed_pictures_are_pngs_like_the_stored_ones(load, monkeypatch, piled_up):
    monkeypatch.setattr(arrow, "PILED_UP_BYTES", 0 if piled_up else 2**60)
    stream, stored = (load(split="train", size=(67, 70), streaming=each) for each in (True, False))
    assert stream.features == stored.features
    row, files = next(iter(stream)), next(iter(stream.decode(False)))
    assert (len(files["fov"]["bytes"]) < 67 * 70) == piled_up
    for name in PICTURES:
        assert (row[name], row[name].format) == (stored[0][name], "PNG")  # compares modes and palettes too
        read = imagecodecs.png_decode(files[name]["bytes"])  # libpng checks the checksums
        assert np.array_equal(read, row[name].convert("RGB"))


def test_a_saved_stream_is_as_small_as_the_cache(load, tmp_path):
    stream = load(split="train", streaming=True)
    stream.to_parquet(tmp_path / "saved.parquet")
    saved, stored = pq.read_table(tmp_path / "saved.parquet"), load(split="train").data
    for name in PICTURES:
        assert saved[name].to_pylist() == stored[name].to_pylist()
    assert len(next(iter(stream.decode(False)))["image"]["bytes"]) > 64 * 64 * 3


def test_processes_and_slices(load):
    rows = load(split="test[2:5]", num_proc=2, num_samples={"test": 7})
    assert indices(rows) == [2, 3, 4]
    check_row(rows[2], generate(0, 4, "test", size=64))


def test_the_cache_is_keyed_by_what_decides_the_pixels(load, monkeypatch):
    def cache(*arguments, **keywords):
        return load(*arguments, split="train", **{"num_samples": 1} | keywords).cache_files[0]["filename"]

    usual = cache()
    assert usual == cache("realistic", seed=np.int64(0), size=[64, 64], field_deg=(26, 60))
    others = [
        cache(seed=1),
        cache(haze=0.1),
        cache(size=65),
        cache(num_samples=2),
        cache(label_style="traced"),
    ]
    monkeypatch.setattr("synth_fundus.generator.GENERATOR_VERSION", 999)
    assert len({usual, *others, cache()}) == 7


def test_nodes_and_workers_share_a_stream_out(load):
    stream = load(split="train", streaming=True, num_samples=50).select_columns("metadata")
    shares = [
        indices(DataLoader(split_dataset_by_node(stream, rank, 2), batch_size=None, num_workers=2))
        for rank in range(2)
    ]
    assert len(shares[0]) == len(shares[1])
    assert sorted(shares[0] + shares[1]) == list(range(50))


def test_a_stream_resumes_and_shuffles(load):
    stream, again = (load(split="train", streaming=True, num_samples=100) for _ in range(2))
    rows = iter(stream)
    before = indices(next(rows) for _ in range(7))
    again.load_state_dict(stream.state_dict())
    assert before + indices(again) == list(range(100))
    shuffled = indices(load(split="train", streaming=True, num_samples=20).shuffle(seed=0, buffer_size=4))
    assert shuffled != sorted(shuffled) == list(range(20))


@pytest.mark.parametrize(
    ("keywords", "named"),
    [
        ({"name": "nope"}, "preset"),
        ({"name": "realistic", "preset": "other"}, "two presets"),
        ({"seed": -1}, "seed"),
        ({"seed": None}, "seed"),
        ({"hase": 0.1}, "hase"),
        ({"haze": (0.3, 0.1)}, "reversed"),
        ({"size": 10**5, "streaming": True}, "size"),
        ({"num_samples": 0}, "num_samples"),
        ({"num_samples": {"val": 3}}, "split"),
        ({"columns": ["image", "veins"]}, "veins"),
        ({"columns": []}, "columns is empty"),
        ({"revision": "v1"}, "revision"),
        ({"data_dir": "here"}, "data_dir"),
    ],
)
def test_bad_input(load, keywords, named):
    with pytest.raises(SettingError, match=named):
        load(**keywords)


def test_a_full_disk_is_named(python, tmp_path):
    code = (
        "import synth_fundus, datasets; datasets.load_dataset('synth_fundus', num_samples=9, cache_dir='c')"
    )
    full = python(
        "-c", code, check=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6,) * 2)
    )
    assert full.stderr.splitlines()[-1].startswith("OSError: cannot write to c (")
    assert not list(tmp_path.rglob("*.arrow"))


@pytest.mark.parametrize(
    "imports", ["import synth_fundus; from datasets import *", "from datasets import *; import synth_fundus"]
)
def test_the_name_is_known_in_either_import_order(python, imports):
    code = (
        f"{imports};n='synth_fundus';print(get_dataset_config_names(n), list(load_dataset(n, streaming=1)))"
    )
    assert python("-c", code).stdout.strip() == f"{list(PRESETS)} ['train', 'validation', 'test']"


def test_other_names_are_left_alone(tmp_path):
    (tmp_path / "rows.csv").write_text("a\n1\n")
    rows = datasets.load_dataset("csv", data_files=str(tmp_path / "rows.csv"), cache_dir=str(tmp_path))
    assert rows["train"][0] == {"a": 1}


def test_the_builder_works_without_the_name(tmp_path):
    builder = hugging_face.SynthFundusBuilder(seed=2, size=64, num_samples=2, cache_dir=str(tmp_path))
    builder.download_and_prepare()
    check_row(builder.as_dataset("train")[1], generate(2, 1, size=64))


def test_a_subclass_that_workers_cannot_import_fills_the_cache(tmp_path):
    class Own(SynthFundusBuilder):
        pass

    builder = Own(size=64, num_samples={"train": 48}, columns="fov", cache_dir=str(tmp_path))
    builder.download_and_prepare()
    assert len(builder.as_dataset("train")) == 48
