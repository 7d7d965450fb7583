"""The paper's augmentation: the amplitude and the phase of the analytic signal, each times a coefficient."""

import numpy as np
from numpy.typing import NDArray

_HEALTHY = [(0.82 + 0.02 * gain, 0.82 + 0.03 * phase) for gain in range(20) for phase in range(14)]
_CRACKED = [(0.80 + 0.15 * step,) * 2 for step in range(4)]


def augment(records: NDArray[np.floating], cracked: NDArray[np.bool_]) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """280 samples from each healthy record (or window) and 4 from each cracked one, and the row that each came from.

    The phase is scaled as it is, within +-pi. Unwrapped, scaling it would change the burst's frequency.
    """
    from scipy.signal import hilbert  # slow to import

    grids = [_CRACKED if is_cracked else _HEALTHY for is_cracked in cracked]
    rows = np.repeat(np.arange(len(records)), [len(grid) for grid in grids])
    gain, phase = np.concatenate(grids).T[:, :, None]
    analytic = hilbert(records)
    return gain * np.abs(analytic)[rows] * np.cos(phase * np.angle(analytic)[rows]), rows
