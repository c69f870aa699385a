"""Train segmenters on real, synthetic and mixed data, score them, and apply the ones that ship."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchmarks_seg.model.predicting import predict
    from benchmarks_seg.tasks.prediction import Prediction

__all__ = ["Prediction", "predict"]

# Otherwise albumentations calls PyPI when it is imported.
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")
# Otherwise torch's idle threads spin for so long that any other busy process slows training fivefold.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def __getattr__(name: str) -> Any:
    """The public names need onnxruntime, which is slow to load."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("benchmarks_seg.model.predicting"), name)
