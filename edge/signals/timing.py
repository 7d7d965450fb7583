"""Time zero: where the burst starts in a record, to a small fraction of a sample."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.signals.band import Band
from edge.signals.preparation import Layout
from firmware_bridge.burst import Burst

_CLEAR_OF_NOISE = 5.0
_CROSSTALK_FALL = 0.2  # at constant drive, crosstalk varies 2.7 times on real joints


class Marker(NamedTuple):
    """A burst found in a record: its start by the envelope, its height, and its carrier's phase there."""

    start_s: float
    height_v: float
    phase_rad: float


def peaks(heights: NDArray[np.float32], floor_v: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Which lags are local maxima above each row's floor."""
    ring = np.concatenate([heights[:, -1:], heights, heights[:, :1]], axis=1)
    return heights > np.maximum(np.maximum(ring[:, :-2], ring[:, 2:]), floor_v[:, None])


def marker_at(band: Band, correlation: NDArray[np.complex64], lag: int) -> Marker:
    """The marker at a peak of one record's correlation, placed between lags by a parabola."""
    before, at, after = (correlation.item((lag + step) % len(correlation)) for step in (-1, 0, 1))
    curvature = abs(before) - 2 * abs(at) + abs(after)
    offset = max(-1.0, min(1.0, 0.5 * (abs(before) - abs(after)) / curvature)) if curvature < 0 else 0.0
    start_s = (lag + offset) * band.lag_s
    turn = cmath.phase(after * before.conjugate()) / 2
    phase = cmath.phase(at) + turn * offset + band.omega.item(0) * start_s
    return Marker(start_s - band.duration_s * (start_s > band.usable_s), abs(at), phase)


def burst_starts(
    band: Band, spectra: NDArray[np.complex64], noise_v: NDArray[np.float32], burst: Burst, layout: Layout
) -> tuple[list[float], list[float]]:
    """Each record's time zero and marker height, which is 0 where no marker stands out.

    The envelope picks the carrier cycle, and the phase against the baseline's marker places the burst within it.
    """
    correlation = band.correlate(spectra)
    heights = np.abs(correlation)
    floor_v = _CLEAR_OF_NOISE * noise_v
    if layout.timing == "drive":
        lags = heights.argmax(axis=1)
    else:
        floor_v = np.maximum(floor_v, _CROSSTALK_FALL * layout.marker_v)
        # A burst that starts with the record may peak at the last lag, one step before the first.
        found = peaks(heights, floor_v)
        lags = np.where(found[:, -1], -1, found.argmax(axis=1))
    starts, sizes = [], []
    for row, lag, floor in zip(correlation, lags.tolist(), floor_v.tolist(), strict=True):
        marker = marker_at(band, row, lag)
        slip = math.remainder(marker.phase_rad - layout.marker_rad, math.tau) / (math.tau * burst.frequency_hz)
        seen = marker.height_v > floor
        starts.append(marker.start_s - slip if seen else 0.0)
        sizes.append(marker.height_v if seen else 0.0)
    return starts, sizes
