import json

import datasets
import numpy as np
import pytest
from huggingface_hub import DatasetCard
from markdown_it import MarkdownIt
from PIL import Image

from synth_fundus import GENERATOR_VERSION, generate
from synth_fundus.builders.arrow import features, schema
from synth_fundus.builders.release.recipe import Recipe
from synth_fundus.cards.card import card_text
from synth_fundus.cards.scores import Row

MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


@pytest.fixture
def card(built):
    """The card that the tiny release would have with other keys in its recipe."""
    manifest = json.loads((built / "out/manifest.json").read_text())

    def text(**keys):
        return card_text(manifest | Recipe.checked(manifest["recipe"] | keys).identity(), schema("realistic"))

    return text


def test_the_front_matter_describes_the_data(out):
    data = DatasetCard.load(out / "README.md").data
    assert (data.license, data.size_categories) == ("mit", ["n<1K"])
    info = datasets.info.DatasetInfosDict.from_dataset_card_data(data)["default"]
    assert info.features == features("realistic")
    assert {name: split.num_examples for name, split in info.splits.items()} == {"train": 7, "test": 2}


def test_statistics_and_gallery_are_those_of_the_samples(out):
    samples = [
        generate(7, index, split, size=(64, 80), disease_share=1)
        for split, count in (("train", 7), ("test", 2))
        for index in range(count)
    ]
    text = (out / "README.md").read_text("utf-8")
    veins = np.mean([sample.artery_vein == 2 for sample in samples])
    assert f"| `artery_vein` | 2 | vein | {100 * veins:.3g}% |" in text
    green = np.concatenate([sample.image[sample.fov > 0, 1] for sample in samples])
    assert f"| green | {green.mean():.1f} | {green.std():.1f} |" in text
    assert f"| left eye | {sum(sample.metadata['eye'] == 'left' for sample in samples)} |" in text
    assert "not for diagnosis" in text
    second = np.array(Image.open(out / "gallery.jpg"), int)[:64, 160:240]
    assert np.abs(second - samples[1].image).mean() < 6


def test_figures_appear_only_for_what_was_measured(card, monkeypatch):
    def measured_with(generator):
        keys = {"task": "vessels", "set": "DRIVE", "images": 20, "name": "synthetic", "seeds": 1}
        rows = [Row(**keys, generator=generator, scores={"auc": 0.9123, "dice": 0.7654})]
        monkeypatch.setattr("synth_fundus.cards.card.read_rows", lambda: rows)

    measured_with(GENERATOR_VERSION)
    row = "| DRIVE | 0.912 | 0.765 |"
    assert row in card(settings={})
    assert row in card(settings={"size": [584, 565]})
    assert row not in card(settings={"haze": 0})
    assert row not in card(settings={}, preset="drive")
    measured_with(GENERATOR_VERSION - 1)
    assert row not in card(settings={})


def test_a_release_of_generator_2_keeps_its_scores(built):
    manifest = json.loads((built / "out/manifest.json").read_text())
    manifest["recipe"] |= {"generator_version": 2, "settings": {}}
    assert "means over 3 seeds.\n\n| real test set" in (text := card_text(manifest, schema("realistic")))
    assert "| DRIVE | 0.979 | 0.808 |" in text


def test_a_users_words_are_escaped_in_the_card(card):
    text = card(name="a_b", description="---\n\n<b>$seed</b>", authors=["R&D {lab}", "Eyes_1"])
    assert "<p>---</p>\n<p>&lt;b&gt;$seed&lt;/b&gt;</p>" in MARKDOWN.render(text)
    assert r"author = {R\&D \{lab\} and Eyes\_1}" in text
    assert DatasetCard(text).data.pretty_name == "a_b"
