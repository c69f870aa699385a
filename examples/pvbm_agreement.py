"""Score PVBM's vessel measurements, made on our exact masks, against the true ones.

Install it with `pip install --no-deps pvbm==3.0.1.8`: it would otherwise replace your build of OpenCV.
"""

import contextlib
import io
import sys

import click
import numpy as np
from PVBM.CentralRetinalAnalysis import CREVBMs
from PVBM.FractalAnalysis import MultifractalVBMs
from PVBM.GeometryAnalysis import GeometricalVBMs
from skimage.morphology import skeletonize

import synth_fundus

ARTERY, VEIN = 1, 2
ZONE_DISC_RADII = 2, 3
DEEP_RECURSION = 100_000  # PVBM walks a skeleton pixel by pixel


def measured(sample: synth_fundus.Sample) -> dict[str, float]:
    x, y = map(round, sample.disc_xy)
    radius = round(np.sqrt(np.count_nonzero(sample.disc_cup) / np.pi))
    rows, columns = np.indices(sample.fov.shape)
    from_disc = np.hypot(columns - x, rows - y) / radius
    zone = (from_disc >= ZONE_DISC_RADII[0]) & (from_disc <= ZONE_DISC_RADII[1])
    values, tortuosities = {}, []
    for name, kind in (("crae", ARTERY), ("crve", VEIN)):
        mask = np.isin(sample.artery_vein, (kind, ARTERY + VEIN))
        vessels, skeleton = mask.astype(float), skeletonize(mask).astype(float)
        in_zone = vessels * zone, skeleton * zone, x, y, radius
        width_px = CREVBMs().compute_central_retinal_equivalents(*in_zone, kind == ARTERY)[0][name + "k"]
        values[name + "_um"] = width_px * sample.metadata["um_per_pixel"] if width_px > 0 else np.nan
        off_disc = vessels * (from_disc > 1), skeleton * (from_disc > 1), x, y, radius
        tortuosities.append(GeometricalVBMs().compute_geomVBMs(*off_disc)[0][1])
    fractals = MultifractalVBMs(optimize=False, min_proba=0.0001, maxproba=0.9999)
    return values | {
        "avr": values["crae_um"] / values["crve_um"],
        "tortuosity": np.mean(tortuosities),
        "fractal_dimension": fractals.compute_multifractals(sample.vessels.astype(float))[0],
    }


@click.command(help=__doc__)
@click.option("--eyes", default=30)
@click.option("--size", default=1444, help="PVBM is made for photographs of this size.")
def main(eyes: int, size: int) -> None:
    sys.setrecursionlimit(DEEP_RECURSION)
    pairs = {}
    for index in range(eyes):
        sample = synth_fundus.generate(0, index, "test", size=size, centre="disc", field_deg=30)
        with contextlib.redirect_stdout(io.StringIO()):
            for name, value in measured(sample).items():
                pairs.setdefault(name, []).append((sample.findings[name], value))
    print("| measurement | eyes | true mean | PVBM's mean | deviation of their difference | Pearson's r |")
    print("| --- " * 6 + "|")
    for name, values in pairs.items():
        true, found = np.array([pair for pair in values if np.isfinite(pair[1])]).T
        figures = true.mean(), found.mean(), np.std(found - true, ddof=1)
        cells = [f"`{name}`", len(true), *(f"{figure:.4g}" for figure in figures)]
        print("|", " | ".join(map(str, cells)), f"| {np.corrcoef(true, found)[0, 1]:.2f} |")


if __name__ == "__main__":
    main()
