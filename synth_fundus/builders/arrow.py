"""A sample as one row of an Arrow table, with the `datasets` features that describe it."""

from functools import cache

import datasets
import pyarrow as pa
from datasets import List, Value

from ..labels.pictures import LABELS, PICTURES, encode_label, encode_photograph
from ..sample import Sample
from ..settings.config import ranged_settings

FIELDS = (*PICTURES, "disc_xy", "fovea_xy", "graph", "metadata")


@cache
def features(preset: str) -> datasets.Features:
    return datasets.Features(
        {
            **{name: datasets.Image() for name in PICTURES},
            "disc_xy": List(Value("float64"), length=2),
            "fovea_xy": List(Value("float64"), length=2),
            "graph": {
                **{name: List(Value("float32")) for name in ("x", "y", "radius")},
                "parent": List(Value("int32")),
                "kind": List(Value("uint8")),
                "visible": List(Value("bool")),
            },
            "metadata": {
                **{name: Value("int64") for name in ("seed", "index", "generator_version")},
                **{name: Value("string") for name in ("split", "preset", "label_style", "eye", "centre")},
                "conditions": List(Value("string")),
                "um_per_pixel": Value("float64"),
                "parameters": {name: Value("float64") for name in ranged_settings(preset)},
            },
        }
    )


def features_of(preset: str, fields: tuple[str, ...]) -> datasets.Features:
    return datasets.Features({name: features(preset)[name] for name in fields})


@cache
def schema(preset: str, fields: tuple[str, ...] = FIELDS) -> pa.Schema:
    return features_of(preset, fields).arrow_schema


def to_row(sample: Sample, compress: bool, fields: tuple[str, ...] = FIELDS) -> pa.Table:
    """`compress` is for rows that will be stored; it costs as much as making the sample."""
    row = {name: getattr(sample, name) for name in fields}
    if "image" in row:
        row["image"] = {"bytes": encode_photograph(sample.image, compress)}
    row |= {label: {"bytes": encode_label(label, row[label])} for label in LABELS if label in row}
    return pa.Table.from_pylist([row], schema(sample.metadata["preset"], fields))
