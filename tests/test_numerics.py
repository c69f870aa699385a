import math

import numpy as np
import pytest

from synth_fundus.kernels.numerics import direction, exp, log
from synth_fundus.kernels.streams import Stream, jitter, noise


def test_elementary_functions_are_as_close_as_they_say():
    for x in np.linspace(-6, 6, 241):
        assert exp(x) == pytest.approx(math.exp(x), rel=1e-4)
        assert direction(x) == pytest.approx((math.cos(x), math.sin(x)), abs=1e-6)
    for limit, error in ((1e4, 1e-4), (1e5, 3e-4)):
        for x in np.geomspace(1 / limit, limit, 201):
            assert log(x) == pytest.approx(math.log(x), abs=error)


def test_draws_are_even_and_unrelated():
    a, b = Stream(0, "a"), Stream(0, "b")
    draws = np.array([(a.uniform(-1, 1), b.uniform(-1, 1), jitter(0, n), jitter(1, n)) for n in range(4000)])
    assert np.abs(draws.mean(0)).max() < 0.03
    assert np.allclose(np.cov(draws.T), np.eye(4) / 3, atol=0.025)


def test_noise_is_smooth_and_has_no_pattern():
    lattice = np.array([[noise(5, float(x), float(y)) for x in range(-40, 40)] for y in range(-40, 40)])
    correlation = np.fft.irfft2(np.abs(np.fft.rfft2(lattice)) ** 2).ravel()
    assert np.abs(correlation[1:]).max() < 0.07 * correlation[0]
    assert np.abs(np.diff([noise(5, x, 0.3) for x in np.linspace(-3, 3, 601)])).max() < 0.031
