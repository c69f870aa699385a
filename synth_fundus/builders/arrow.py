"""A sample as one row of an Arrow table, with the `datasets` features that describe it."""

import datasets
import numpy as np
import pyarrow as pa
from datasets import List, Value

from ..config import RANGED_SETTINGS
from ..pictures import LABELS, PICTURES, encode_label, encode_photograph
from ..sample import Sample

FEATURES = datasets.Features(
    {
        **{name: datasets.Image() for name in PICTURES},
        "disc_xy": List(Value("float64"), length=2),
        "fovea_xy": List(Value("float64"), length=2),
        "graph": {
            "xy": datasets.Array2D((None, 2), "float32"),
            "parent": List(Value("int32")),
            "radius": List(Value("float32")),
            "kind": List(Value("uint8")),
            "visible": List(Value("bool")),
        },
        "metadata": {
            **{name: Value("int64") for name in ("seed", "index", "generator_version")},
            **{name: Value("string") for name in ("split", "preset", "label_style", "eye", "centre")},
            "um_per_pixel": Value("float64"),
            "parameters": {name: Value("float64") for name in RANGED_SETTINGS},
        },
    }
)
_SCHEMA = FEATURES.arrow_schema


def to_row(sample: Sample, compress: bool) -> pa.Table:
    """`compress` is for rows that will be stored; it costs as much as making the sample."""
    plain = {
        "image": {"bytes": encode_photograph(sample.image, compress)},
        **{label: {"bytes": encode_label(label, getattr(sample, label))} for label in LABELS},
        "disc_xy": sample.disc_xy,
        "fovea_xy": sample.fovea_xy,
        "metadata": sample.metadata,
    }
    columns = {name: pa.array([value], _SCHEMA.field(name).type) for name, value in plain.items()}
    graph = _SCHEMA.field("graph").type
    parts = [_one_list(sample.graph[part.name], part.type) for part in graph]  # type: ignore[literal-required]
    columns["graph"] = pa.StructArray.from_arrays(parts, fields=list(graph))
    return pa.Table.from_pydict(columns, _SCHEMA)


def _one_list(array: np.ndarray, column_type: pa.DataType) -> pa.Array:
    """Wraps the array's own buffer; going through Python lists takes milliseconds."""
    values = pa.array(array.ravel())
    if array.ndim == 1:
        return pa.ListArray.from_arrays([0, len(array)], values)
    rows = pa.ListArray.from_arrays(np.arange(0, array.size + 1, array.shape[1], dtype=np.int32), values)
    return column_type.wrap_array(pa.ListArray.from_arrays([0, len(array)], rows))
