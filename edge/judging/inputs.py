"""The network's inputs."""

import numpy as np
from numpy.typing import NDArray

from edge.judging.path_state import Baseline
from edge.models.card import Setup

CHANNELS = {"referred": 20, "raw": 1}
_FINE = np.float32(1 / 0.02)  # changes below 2 % pass in proportion, and larger ones as their logarithm
_TINY = np.float32(1e-20)


def changes(
    setup: Setup, baseline: Baseline, signals: NDArray[np.complex64], references: NDArray[np.complex64]
) -> NDArray[np.complex64]:
    """Four changes for each signal, shape (n, 4, points + 1).

    They are: packet from baseline, reference from baseline, packet from reference, and the part of the first that is not
    along the second, which a reverting rise leaves small. Each is the relative change of shape at every point of the
    window (real: amplitude; imaginary: phase), then the direct packet's log amplitude plus i times its phase.
    """
    points, direct = setup.points, setup.preparation.direct_points
    first = baseline.signal[:points]
    pair = np.concatenate([signals[:, None, :points], references[:, None, :points]], axis=1)
    energy = np.vdot(first[:direct], first[:direct]).real
    gain = np.sqrt(np.vecdot(pair[..., :direct], pair[..., :direct]).real / energy) + _TINY
    overlap = np.vecdot(first[:direct], pair[..., :direct]) + _TINY
    gain = gain * np.sign(overlap)
    result = np.empty((len(signals), 4, points + 1), np.complex64)
    result[:, :2, :points] = (pair / gain[..., None] - first) * (
        first.conj() / (np.abs(first) ** 2 + 0.3 * energy / direct)
    )
    result[:, :2, points] = np.log(gain)
    change, drift = result[:, 0], result[:, 1]
    result[:, 2] = change - drift
    overlap, length = np.vecdot(drift[:, None], result[:, :2]).real.T
    result[:, 3] = change - np.minimum(np.maximum(overlap / (length + 0.01), 0), 1.5)[:, None] * drift
    return result


def network_inputs(
    setup: Setup,
    baseline: Baseline,
    signals: NDArray[np.complex64],
    change: NDArray[np.complex64],
    circumstances: list[tuple[float, float, float]],
) -> NDArray[np.float32]:
    """Shape (n, channels, points). Circumstances are relative noise, warming / 100 C, and 0.1 without a thermometer."""
    points = setup.points
    if setup.inputs == "raw":
        return min_max(signals[:, :points].real)
    parts = (
        change.view(np.float32).reshape(len(change), 4, points + 1, 2).transpose(0, 1, 3, 2).reshape(-1, 8, points + 1)
    )
    inputs = np.empty((len(change), CHANNELS["referred"], points), np.float32)
    inputs[:, :8] = parts[..., :points]
    scalars = np.concatenate([parts[..., points], np.array(circumstances, np.float32).reshape(-1, 3)], axis=1)
    np.arcsinh(inputs[:, :8] * _FINE, out=inputs[:, :8])
    inputs[:, 8:19] = np.arcsinh(scalars * _FINE)[..., None]
    inputs[:, 19] = np.abs(baseline.signal[:points]) / baseline.reading.direct_v
    return inputs


def min_max(windows: NDArray[np.float32]) -> NDArray[np.float32]:
    """The paper's input: each window scaled to run from 0 to 1."""
    low = windows.min(axis=1, keepdims=True)
    return ((windows - low) / (windows.max(axis=1, keepdims=True) - low + _TINY))[:, None]
