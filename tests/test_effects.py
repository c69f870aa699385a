"""Each setting moves what it names in the right direction, by a measure of the picture or the labels."""

import cv2
import numpy as np
import pytest

from synth_fundus import correspondence, generate
from synth_fundus.scene.colour import BLUE, GREEN, RED
from synth_fundus.scene.graph import ARTERY, VEIN
from synth_fundus.settings.config import RANGED_SETTINGS

# A plain eye and a clear camera, so that nothing hides the setting under test.
PLAIN = {
    **dict.fromkeys(("disease_share", "tortuous_share", "beading_share", "young_share", "artefact_share"), 0),
    **dict.fromkeys(("choroid_contrast", "fibre_sheen", "texture", "vignetting", "haze", "fringe_um"), 0),
    **dict.fromkeys(("noise_levels", "sharpening", "tone_contrast", "jpeg_share"), 0),
    **{"size": 400, "centre": "macula", "field_deg": 45, "blur_um": 5},
    **{"exposure": 0.7, "green_gain": 1, "blue_gain": 1, "pigmentation": 0.5},
}


def plain(index, **settings):
    return generate(0, index, **PLAIN | settings)


def log_level(sample, channel=GREEN):
    return np.log(sample.image[..., channel] + np.float32(1))


def detail(plane, sigma_px):
    return plane - cv2.GaussianBlur(plane, (0, 0), sigma_px)


def inner(sample):
    """The field, less its rim and the disc."""
    return cv2.erode(sample.fov * (sample.disc_cup == 0), np.ones((21, 21)), borderValue=0) > 0


def bare(sample):
    return inner(sample) & (cv2.dilate(sample.vessels, np.ones((5, 5))) == 0)


def mm_from(sample, xy):
    rows, columns = np.indices(sample.fov.shape)
    return np.hypot(columns - xy[0], rows - xy[1]) * sample.metadata["um_per_pixel"] / 1000


def level(sample, channel=GREEN):
    return np.median(sample.image[bare(sample), channel])


def ratio(sample, near, far):
    """Of the green levels in two parts of the bare fundus."""
    return np.median(sample.image[bare(sample) & near, GREEN]) / np.median(
        sample.image[bare(sample) & far, GREEN]
    )


def roughness(sample, sigma_px):
    return np.abs(detail(log_level(sample), sigma_px))[bare(sample)].mean()


def vessel_darkness(sample):
    return -detail(log_level(sample), 5)[inner(sample) & (sample.vessels > 0)].mean()


def crispness(sample):
    return np.abs(detail(log_level(sample), 0.7))[inner(sample) & (sample.vessels > 0)].mean()


def segment_lengths(sample):
    graph = sample.graph
    return np.hypot(*(graph[axis] - graph[axis][graph["parent"]] for axis in "xy"))[graph["parent"] >= 0]


def winding(sample):
    """The mean turn from one segment of a vessel to the next."""
    parent, xy = sample.graph["parent"], sample.graph["x"] + 1j * sample.graph["y"]
    nodes = np.flatnonzero((parent > 1) & (parent == np.arange(len(parent)) - 1))
    step = xy - xy[parent]
    return np.abs(np.angle(step[nodes] / step[parent[nodes]])).mean()


def vein_swellings(sample):
    graph = sample.graph
    return np.sum((graph["kind"] == VEIN) & (graph["radius"] > graph["radius"][graph["parent"]])) + 1


def centreline_level(sample):
    """On the wide vessels."""
    x, y = (np.rint(sample.graph[axis]).astype(int) for axis in "xy")
    wide = (sample.graph["radius"] > 1.5) & (np.minimum(x, y) >= 0) & (np.maximum(x, y) < len(sample.fov))
    return sample.image[y[wide], x[wide], GREEN][inner(sample)[y[wide], x[wide]]].mean()


def sheen_by_the_disc(sample):
    from_disc = mm_from(sample, sample.disc_xy)
    return ratio(sample, from_disc < 2.5, from_disc > 7)


def macular_darkness(sample):
    from_fovea = mm_from(sample, sample.fovea_xy)
    return ratio(sample, from_fovea > 3, from_fovea < 0.8)


def rim_darkness(sample):
    from_centre = mm_from(sample, np.divide(sample.fov.shape, 2))
    return ratio(sample, from_centre < 3, from_centre > 5)


def colour_mismatch(sample):
    """How badly the detail in blue lines up with that in green."""
    return 1 - np.corrcoef([detail(log_level(sample, c), 2)[inner(sample)] for c in (GREEN, BLUE)])[0, 1]


def blockiness(sample):
    """Steps between JPEG's blocks of 8 pixels, against those within them."""
    steps = np.abs(np.diff(sample.image.astype(int), axis=1)).sum(2) * inner(sample)[:, 1:]
    return steps[:, 7::8].mean() / steps.mean()


def uneven_light(sample):
    return np.std(cv2.GaussianBlur(log_level(sample), (0, 0), 3)[bare(sample)])


def glints(sample):
    return np.percentile(detail(log_level(sample, BLUE), 6)[inner(sample)], 99.5)


def shared_with_first_shot(sample):
    return np.isfinite(correspondence(sample, plain(sample.metadata["index"]))).sum()


def lesion_area(sample):
    return np.count_nonzero(sample.lesions) + 1


# The measure is larger at the second value than at the first, under the further settings.
EFFECTS = {
    "disc_diameter_mm": (1.4, 2.0, lambda s: np.sum(s.disc_cup > 0)),
    "cup_disc_ratio": (0.3, 0.7, lambda s: np.sum(s.disc_cup == 2)),
    "artery_diameter_um": (120, 220, lambda s: np.sum(s.artery_vein == ARTERY)),
    "vein_diameter_um": (160, 300, lambda s: np.sum(s.artery_vein == VEIN)),
    "vessel_density": (0.6, 1.6, lambda s: segment_lengths(s).sum()),
    "tortuosity": (0.3, 2, winding),
    "pigmentation": (1, 0, level),
    "choroid_contrast": (0, 1.4, lambda s: roughness(s, 6), {"pigmentation": 0}),
    "fibre_sheen": (0, 3, sheen_by_the_disc),
    "texture": (0.5, 6, lambda s: roughness(s, 2)),
    "macula_contrast": (0.4, 2, macular_darkness),
    "vessel_contrast": (0.6, 2, vessel_darkness),
    "central_reflex": (0, 2, centreline_level, {"vessel_contrast": 2.5}),
    "disease_share": (0, 1, lesion_area, {"disease": "retinopathy", "severity": 0.5}),
    "severity": (0.2, 0.9, lesion_area, {"disease": "retinopathy", "disease_share": 1}),
    "tortuous_share": (0, 1, winding),
    "beading_share": (0, 1, vein_swellings),
    "young_share": (0, 1, glints),
    "artefact_share": (0, 1, uneven_light),
    "overlap": (0.4, 0.9, shared_with_first_shot, {"shot": 1}),
    "field_deg": (55, 35, lambda s: abs(s.disc_xy[0] - s.fovea_xy[0])),
    "aperture_fill": (0.7, 1.0, lambda s: s.fov.sum()),
    "exposure": (0.5, 0.9, level),
    "green_gain": (0.6, 1.2, lambda s: level(s, GREEN) / level(s, RED)),
    "blue_gain": (0.5, 1.5, lambda s: level(s, BLUE) / level(s, GREEN)),
    "vignetting": (0.2, 1.5, rim_darkness),
    "haze": (0.6, 0.05, vessel_darkness),
    "blur_um": (40, 5, crispness),
    "fringe_um": (0, 100, colour_mismatch),
    "noise_levels": (0.5, 4, lambda s: roughness(s, 1)),
    "sharpening": (0, 1.5, crispness),
    "tone_contrast": (0, 1, lambda s: level(s, RED) / level(s, BLUE)),
    "jpeg_share": (0, 1, blockiness, {"jpeg_quality": 40}),
    "jpeg_quality": (95, 30, blockiness, {"jpeg_share": 1}),
    "tracer_width": (0.8, 1.3, lambda s: s.vessels.sum(), {"label_style": "traced"}),
    "tracer_detail": (0.2, 1, lambda s: s.vessels.sum(), {"label_style": "traced", "noise_levels": 2}),
}


@pytest.mark.parametrize("name", RANGED_SETTINGS)
def test_a_setting_acts_in_its_direction(name):
    first, second, measure, *further = EFFECTS[name]
    for index in range(3):
        less, more = (measure(plain(index, **dict(*further), **{name: v})) for v in (first, second))
        assert 0 < 1.05 * less < more
