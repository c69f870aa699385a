"""The README.md of a release, from its manifest."""

import json
import re
from collections import Counter
from importlib.resources import files
from string import Template
from typing import Any

import datasets
import pyarrow as pa
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData

from ..files.markdown import Markup, plain, table
from ..labels.table import FIELDS
from ..settings.config import Config
from .scores import card_rows, read_rows
from .statistics import class_table, colour_table, findings_table, instance_table, trait_table

Shards = dict[str, dict[str, Any]]  # entries of the manifest, by path

# Without this, `load_dataset` would take the shards that exist so far for the whole data set.
UNFINISHED_CARD = """---
configs:
- config_name: default
  data_files: this-build-is-unfinished.parquet
---
This release is unfinished. Run the same `synth-fundus build` or `publish` command to finish it.
"""
PROJECT = "The synth_fundus authors"
_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_SIZE_CATEGORIES = {10**3: "n<1K", 10**4: "1K<n<10K", 10**5: "10K<n<100K", 10**6: "100K<n<1M"}


def card_text(manifest: dict[str, Any], schema: pa.Schema) -> str:
    recipe, counts = manifest["recipe"], Counter[str]()
    splits: dict[str, Shards] = {split: {} for split in recipe["splits"]}
    for path, shard in manifest["shards"].items():
        counts.update(shard["tally"])
        splits[shard["split"]][path] = shard
    split_rows = [
        (split, f"{_total(shards, 'samples'):,}", len(shards), f"{_total(shards, 'bytes') / 1e6:,.1f}")
        for split, shards in splits.items()
    ]
    field_rows = [(Markup(f"`{name}`"), Markup(FIELDS[name].meaning)) for name in schema.names]
    statistics = (
        class_table(counts, recipe["labels"]),
        instance_table(counts),
        findings_table(counts),
        trait_table(counts),
        colour_table(counts),
    )
    return Template(files(__package__).joinpath("card.md").read_text("utf-8")).substitute(
        {key: recipe[key] for key in ("name", "version", "license", "seed", "preset")},
        front_matter=_front_matter(recipe, splits, schema),
        title=plain(recipe["name"]),
        description=_paragraphs(recipe["description"]),
        count=f"{counts['samples/all']:,}",
        size="{1}×{0}".format(*manifest["config"]["size"]),
        first_split=next(iter(splits)),
        splits=table(("split", "photographs", "shards", "MB"), split_rows),
        fields=table(("field", "meaning"), field_rows),
        label_style=manifest["config"]["label_style"],
        statistics="\n\n".join(filter(None, statistics)),
        benchmark=_benchmark(recipe),
        settings=_settings(recipe["settings"]),
        authors=" and ".join(map(_tex, recipe["authors"])) or f"{{{_tex(PROJECT)}}}",
        tex_name=_tex(recipe["name"]),
        **{key: manifest[key] for key in ("generator_version", "package_version", "pixels_sha256")},
    )


def _paragraphs(text: str) -> str:
    return "".join(f"{plain(paragraph)}\n\n" for paragraph in re.split(r"\n\s*\n", text) if paragraph)


def _tex(text: str) -> str:
    return re.sub(r"[\\~^{}%&$#_]", lambda found: _TEX.get(found[0], "\\" + found[0]), text)


def _total(shards: Shards, key: str) -> int:
    return sum(shard[key] for shard in shards.values())


def _front_matter(recipe: dict[str, Any], splits: dict[str, Shards], schema: pa.Schema) -> str:
    total = sum(recipe["splits"].values())
    # Every shard by name: with a pattern, `load_dataset` would pass over a missing one.
    data_files = [{"split": split, "path": list(shards)} for split, shards in splits.items()]
    card = DatasetCardData(
        pretty_name=recipe["name"],
        license=recipe["license"],
        annotations_creators=["machine-generated"],
        task_categories=["image-segmentation"],
        size_categories=[next((name for end, name in _SIZE_CATEGORIES.items() if total < end), "1M<n<10M")],
        tags=["synthetic", "medical", "retina", "fundus"],
        configs=[{"config_name": "default", "data_files": data_files}],
    )
    sizes = datasets.SplitDict()
    for split, shards in splits.items():
        sizes.add(datasets.SplitInfo(split, _total(shards, "bytes"), _total(shards, "samples")))
    size = sum(split.num_bytes for split in sizes.values())
    features = datasets.Features.from_arrow_schema(schema)
    info = datasets.DatasetInfo(features=features, splits=sizes, download_size=size, dataset_size=size)
    DatasetInfosDict(default=info).to_dataset_card_data(card)
    return card.to_yaml()


def _benchmark(recipe: dict[str, Any]) -> str:
    rows = card_rows(read_rows(), recipe["generator_version"])
    if not rows or recipe["preset"] != "realistic" or Config.from_preset(**recipe["settings"]) != Config():
        return "No score has been measured for this generator version with these settings."
    steps, seeds = rows[0].steps, rows[0].seeds
    lines = [(row.set, f"{row.scores['auc']:.3f}", f"{row.scores['dice']:.3f}") for row in rows]
    return (
        "These scores show how well a network finds the vessels in real photographs when it was trained on "
        "synthetic ones alone. It was trained on the same generator version and preset as this release, with "
        '`label_style="traced"`, but not on these very files. '
        f"The network is a small Res-U-Net, trained for {steps:,} steps by `python -m benchmarks_seg run`. "
        "The scores pool all pixels inside the field of view, and are "
        + ("from one seed." if seeds == 1 else f"means over {seeds} seeds.")
        + f"\n\n{table(('real test set', 'AUC', 'Dice'), lines)}"
    )


def _settings(settings: dict[str, Any]) -> str:
    changed = ", ".join(f"`{name} = {json.dumps(value)}`" for name, value in settings.items())
    return f" with {changed}" if changed else ""
