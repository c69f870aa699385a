"""The report's plots."""

import io
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Gallery = dict[str, dict[str, np.ndarray]]  # RGB pictures by row title and caption


def roc_figure(results: dict[str, Any], key: str) -> bytes:
    """The corner of the ROC plane in which segmenters differ; the whole of it if one stays outside."""
    axes = _axes("1 − specificity", "Sensitivity")
    curves = _plot_runs(axes, results, lambda run: run["roc"][key])
    if observer := results["observers"].get(key):
        axes.plot(1 - observer["sp"], observer["se"], "k*", markersize=9, label="second observer")
    if all(np.interp(0.1, *curve) > 0.6 for curve in curves):
        axes.set(xlim=(0, 0.2), ylim=(0.5, 1))
    return _png(axes)


def loss_figure(results: dict[str, Any]) -> bytes:
    axes = _axes("Step", "Loss on the experiment's own patches")
    _plot_runs(axes, results, lambda run: run["loss_curve"])
    return _png(axes)


def _plot_runs(
    axes: Axes, results: dict[str, Any], curve_of: Callable[[dict[str, Any]], dict[str, list[float]]]
) -> list[tuple[list[float], list[float]]]:
    """A colour for each experiment and a line for each seed. Returns the lines' x and y."""
    curves = []
    for colour, (name, experiment) in enumerate(results["experiments"].items()):
        for place, run in enumerate(experiment["runs"]):
            x, y = curve_of(run).values()
            axes.plot(x, y, color=f"C{colour}", linewidth=1.2, label=None if place else name)
            curves.append((x, y))
    return curves


def _axes(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(4.2, 3.4), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    axes.locator_params(nbins=5)
    return axes


def _png(axes: Axes) -> bytes:
    axes.legend()
    stream = io.BytesIO()
    cast(Figure, axes.figure).savefig(stream, format="png", dpi=160)
    return stream.getvalue()
