import numpy as np
import pytest

from firmware_bridge.burst import Burst
from training.simulation.spectrum import Spectrum


@pytest.mark.parametrize(("speed", "damping_per_ms"), [(1.0, 0.0), (1.02, 8.0), (0.98, 2.0)])
@pytest.mark.parametrize("burst", [Burst(230e3, 5), Burst(200e3, 3.5), Burst(100e3, 10)])
def test_an_echo_that_never_dies_comes_back_delayed_damped_and_unwrapped(burst, speed, damping_per_ms):
    spectrum, time_us = Spectrum(burst, 400), np.arange(4000) / 10
    delays_us = 30 + 110 * np.arange(20)
    response = np.exp(-1j * np.outer(spectrum.omegas, delays_us)).sum(axis=1)
    record = (response @ spectrum.synthesis(time_us, damping_per_ms, speed)).real
    exact = sum(burst.waveform(1e-6 * (time_us - t)) * np.exp(-1e-3 * damping_per_ms * t) for t in delays_us / speed)
    assert np.linalg.norm(record - exact) < 0.02 * np.linalg.norm(exact)
