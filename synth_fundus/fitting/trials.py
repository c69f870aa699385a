"""Makes photographs with trial settings, and measures them as the user's were."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..files.field import derive_fov
from ..generator import generate
from ..settings.checks import SettingError
from ..settings.config import MIN_SIDE, Config
from ..workers.threads import ordered_map
from .measures import WORKING_DIAMETER_PX, measure
from .tracing import measure_tracing, read_tracing

SAMPLES = 10
# A larger frame is tried in miniature. A few photographs of its own size then correct the miniatures.
LARGEST_FRAME_PX, FULL_SIZE_PX_A_ROUND = 1_100_000, 6_000_000
OF_FULL_SIZE_ONLY = ("noise_levels", "tracer_width", "tracer_detail", "edge_softness")
OF_ANY_SIZE = ("disc_size", "fovea_distance")

Measures = dict[str, float]


def measure_trial(
    settings: Mapping[str, Any], widths: tuple[float, float] | None, seed: int, workers: int
) -> Measures:
    """The typical measures of these settings. With `widths`, those of traced labels are among them."""
    area = np.prod(settings["size"])
    full_count = SAMPLES if area <= LARGEST_FRAME_PX else int(max(1, FULL_SIZE_PX_A_ROUND // area))
    jobs = [(index, settings, widths) for index in range(full_count)]
    if full_count < SAMPLES:
        jobs += [(index, _miniature(settings), None) for index in range(SAMPLES)]
    made = list(ordered_map(lambda job: _measure_sample(seed, *job), jobs, workers))
    if not any(made):
        raise SettingError("these photographs are too dark to imitate: use better lit ones")
    full, small = made[:full_count], made[full_count:]
    if not small:
        return medians(full)
    offsets = medians(
        {name: twin[name] - miniature[name] for name in twin.keys() & miniature.keys() - set(OF_ANY_SIZE)}
        for twin, miniature in zip(full, small, strict=False)
    )
    corrected = {
        name: value + offsets.get(name, 0)
        for name, value in medians(small).items()
        if name not in OF_FULL_SIZE_ONLY
    }
    return corrected | {name: value for name, value in medians(full).items() if name in OF_FULL_SIZE_ONLY}


def medians(measured: Iterable[Measures]) -> Measures:
    """Each measure's, over the photographs that have it."""
    measured = list(measured)
    names = {name for each in measured for name in each}
    return {name: float(np.median([each[name] for each in measured if name in each])) for name in names}


def _miniature(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Settings for nearly what reducing the photographs to the working size would leave of them."""
    config = Config(**settings)
    scale = WORKING_DIAMETER_PX / (np.mean(config.aperture_fill) * np.sqrt(np.prod(config.size)))
    return dict(
        settings,
        size=tuple(max(MIN_SIDE, round(scale * side)) for side in config.size),
        noise_levels=tuple(min(scale, 1) * end for end in config.noise_levels),
        sharpening=0,
        jpeg_share=0,
    )


def _measure_sample(
    seed: int, index: int, settings: Mapping[str, Any], widths: tuple[float, float] | None
) -> Measures:
    sample = generate(seed, index, **settings)
    fov = derive_fov(sample.image)
    measures = measure(sample.image, fov) or {}
    if measures and widths and (tracing := read_tracing(sample.image, fov, sample.vessels)):
        measures |= measure_tracing(tracing, widths)
    return measures
