from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from synth_fundus import GENERATOR_VERSION, generate

DIGEST_SCRIPT = Path(__file__).with_name("digest.py")
# When this fails, pixels have changed: raise GENERATOR_VERSION and put its digest here.
GOLDEN = {2: "b5cd685cb8fabaadbeb4514f7e2bec10ff30bf7e50b3f19cb1dc056a3811a9c8"}


def test_pixels_are_those_of_this_generator_version(python):
    assert python(DIGEST_SCRIPT).stdout.strip() == GOLDEN[GENERATOR_VERSION]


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
    assert python(DIGEST_SCRIPT, **plain_cpu).stdout.strip() == GOLDEN[GENERATOR_VERSION]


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


def test_the_camera_leaves_the_vessels_as_they_were():
    usual, other = generate(size=64), generate(size=64, field_deg=30, centre="disc", haze=0.5, pigmentation=0)
    assert np.array_equal(usual.graph["parent"], other.graph["parent"])
