import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from synth_fundus import GENERATOR_VERSION, draw_eye, generate
from synth_fundus.settings.config import SETTINGS

DIGEST_SCRIPT = Path(__file__).with_name("digest.py")
# When this fails, pixels have changed: raise GENERATOR_VERSION and put its digests here.
GOLDEN = {
    3: {
        "paper": "89db034ba74c655d636bcc34de3e2b965d064eca4932c2fad5da5e3baf3d6130",
        "others": "94e731b15fc5f90cf1a6a162827f3dca4ed5953a4d428bf2399dfa0596562f66",
    }
}


def test_pixels_are_those_of_this_generator_version(python):
    assert json.loads(python(DIGEST_SCRIPT).stdout) == GOLDEN[GENERATOR_VERSION]


def test_same_bytes_without_vector_extensions_and_within_bounds(python, tmp_path):
    plain_cpu = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_BOUNDSCHECK": "1",
        "NUMBA_CACHE_DIR": str(tmp_path),
        "NPY_DISABLE_CPU_FEATURES": " ".join(np._core._multiarray_umath.__cpu_dispatch__),
        "OPENCV_CPU_DISABLE": "AVX512-SKX,AVX512F,AVX2,FMA3,AVX,FP16,SSE4.2,SSE4.1",
        "OPENCV_IPP": "disabled",
        "JSIMD_FORCENONE": "1",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX2,-FMA",
    }
    assert json.loads(python(DIGEST_SCRIPT, **plain_cpu).stdout) == GOLDEN[GENERATOR_VERSION]


def test_order_and_threads_do_not_matter():
    def files(index):
        return generate(0, index, size=150).encode()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(files, range(15, -1, -1)))[::-1] == [files(index) for index in range(16)]


def test_seeds_splits_and_indices_give_different_eyes():
    names = [
        (seed, index, split)
        for seed in (0, 1, 11)
        for index in (0, 1, 11)
        for split in ("train", "validation", "test")
    ]
    assert len({generate(*name, size=64).graph["x"].tobytes() for name in names}) == len(names)


def vessels_on_the_retina(index, **settings):
    return draw_eye(0, index, **{"disease_share": 0, "severity": 0.5} | settings).vessels._asdict()


@pytest.mark.parametrize(
    "settings",
    [
        {"field_deg": 30, "centre": "disc", "aperture_fill": 1.5},
        {"size": (90, 200), "label_style": "traced"},
        *({"eye": eye} for eye in ("left", "right")),
        {"exposure": 0.3, "green_gain": 2, "blue_gain": 0, "vignetting": 3, "haze": 0.5},
        {"blur_um": 60, "fringe_um": 200, "noise_levels": 9, "sharpening": 2, "tone_contrast": 1},
        {"jpeg_share": 1, "jpeg_quality": 30, "artefact_share": 1},
        {"pigmentation": 0, "texture": 8, "vessel_contrast": 3, "young_share": 1},
        *({"disease": name, "disease_share": 1} for name in SETTINGS["disease"].metadata["choices"]),
    ],
    ids=lambda settings: "-".join(map(str, next(iter(settings.items())))),
)
def test_camera_tissue_and_disease_leave_the_vessels_as_they_were(settings):
    for index in range(3):
        usual, other = vessels_on_the_retina(index), vessels_on_the_retina(index, **settings)
        for name in usual:
            np.testing.assert_array_equal(other[name], usual[name], err_msg=name)
