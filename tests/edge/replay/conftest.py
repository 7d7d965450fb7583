import numpy as np
import pytest

from edge.models.bundle import load_bundle
from firmware_bridge.burst import Burst


@pytest.fixture(scope="session")
def bundle():
    return load_bundle("centre-hole")


@pytest.fixture
def record(tmp_path):
    """Writes a scope's file: crosstalk, a direct packet of this height, and steady echoes. At 0, only noise."""
    rng = np.random.default_rng(0)

    def write(name, height=1.0, rate_hz=1e7):
        time_s, burst = np.arange(round(400e-6 * rate_hz)) / rate_hz, Burst().waveform
        echoes = sum(0.2 * burst(time_s - delay_s) for delay_s in (75e-6, 105e-6, 140e-6))
        volts = (0.05 * burst(time_s) + 0.3 * height * burst(time_s - 30.3e-6) + echoes) * (height > 0)
        columns = np.column_stack([time_s, volts + rng.normal(0, 1e-3, len(time_s))])
        np.savetxt(tmp_path / name, columns, "%.6e", ",", header="time_s,volts", comments="")
        return name

    return write
