"""How near real photographs lie to synthetic ones, in the features of a network that knows neither."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

import synth_fundus
from benchmarks_seg.inputs import resize
from benchmarks_seg.model.predicting import predict
from benchmarks_seg.report.tables import Table
from synth_fundus.files.errors import InputError, first_few
from synth_fundus.files.finding import pictures_under

MODEL = "facebook/dinov2-small"
VIEWS, VIEW_PX = ("field", "disc"), 224
SYNTHETIC_COUNT, SYNTHETIC_SIZE = 160, (700, 760)
MOST_OF_CAMERA = 25
FIELD_SQUARE, FRAME_SQUARE = 0.68, 0.97  # the view of the field leaves out the rim, which tells cameras apart
DISC_DIAMETERS = 2.2
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Embed = Callable[[np.ndarray], np.ndarray]  # from uint8 N×H×W×3 to N features


def likeness_table(folders: Sequence[Path], embed: Embed | None = None) -> Table:
    """Each folder holds one camera's photographs."""
    files = {str(folder): pictures_under(folder) for folder in folders}
    if len(files) < 2:
        raise InputError("give folders of at least two cameras, since each is measured against the others")
    if empty := [name for name, found in files.items() if not found]:
        raise InputError(f"there is no photograph in {first_few(empty)}; check the path")
    embed, real = embed or _dinov2(), {}
    for name, found in files.items():
        chosen = found[:: -(-len(found) // MOST_OF_CAMERA)]
        predictions = (predict(file, "disc-cup") for file in chosen)
        real[name] = _features(
            embed, (_views(each.image, each.fov, each.disc_cup) for each in predictions), name
        )
    samples = (synth_fundus.generate(0, index, size=SYNTHETIC_SIZE) for index in range(SYNTHETIC_COUNT))
    ours = _features(embed, (_views(each.image, each.fov, each.disc_cup) for each in samples), "synthetic")
    ratios = np.transpose(
        [distance_ratios({k: v[view] for k, v in real.items()}, ours[view]) for view in VIEWS]
    )
    rows = [*zip(real, ratios, strict=True), ("mean", ratios.mean(axis=0))]
    return Table(
        "Distance to the nearest synthetic photograph, over that to the nearest from another camera",
        ["", *VIEWS],
        [[name, *(f"{value:.2f}" for value in values)] for name, values in rows],
    )


def distance_ratios(real: Mapping[str, np.ndarray], synthetic: np.ndarray) -> list[float]:
    """For each camera, of the mean cosine distances."""

    def nearest(own: np.ndarray, others: np.ndarray) -> float:
        own, others = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (own, others))
        return float(np.mean(1 - (own @ others.T).max(axis=1)))

    return [
        nearest(own, synthetic) / nearest(own, np.vstack([real[other] for other in real if other != name]))
        for name, own in real.items()
    ]


def _views(image: np.ndarray, fov: np.ndarray, disc: np.ndarray | None) -> dict[str, np.ndarray]:
    left, top, *sides = cv2.boundingRect(fov)
    side = min(FIELD_SQUARE * max(sides), FRAME_SQUARE * min(sides))
    views = {"field": _square(image, left + sides[0] / 2, top + sides[1] / 2, side)}
    if disc is not None and disc.any():
        left, top, *sides = cv2.boundingRect(disc)
        views["disc"] = _square(image, left + sides[0] / 2, top + sides[1] / 2, DISC_DIAMETERS * max(sides))
    return views


def _square(image: np.ndarray, x: float, y: float, side: float) -> np.ndarray:
    move = np.array([[1, 0, round(side / 2 - x)], [0, 1, round(side / 2 - y)]], float)
    return resize(cv2.warpAffine(image, move, (round(side),) * 2), (VIEW_PX, VIEW_PX))


def _features(embed: Embed, views: Iterable[dict[str, np.ndarray]], name: str) -> dict[str, np.ndarray]:
    seen = list(tqdm(views, name, leave=False, disable=None))
    if not any("disc" in each for each in seen):
        raise InputError(f"no photograph in {name} shows a disc; leave that folder out")
    return {view: np.vstack([embed(each[view][None]) for each in seen if view in each]) for view in VIEWS}


def _dinov2() -> Embed:
    import torch
    from transformers import AutoModel  # takes seconds

    model = AutoModel.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def embed(images: np.ndarray) -> np.ndarray:
        scaled = torch.tensor((images / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION, dtype=torch.float32)
        return model(scaled.permute(0, 3, 1, 2)).pooler_output.numpy()

    return embed
