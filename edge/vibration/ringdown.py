"""The first mode of an impact record: the lowest one that rings down."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edge.errors import InputError
from edge.files.captures import read_recording
from edge.vibration.decay import Decay, fit_decay
from edge.vibration.model import Values
from edge.vibration.search import LEAST_SAMPLES, find_onset, find_stretch, peaks

MOST_DAMPING = 0.15
_LEAST_DAMPING = 3e-4
_LEAST_STRENGTH = 80.0
_MOST_MISFIT = 0.05
_MOST_ERROR = 0.01
_MAINS_HZ = np.outer([50.0, 60.0], [1, 2, 3]).ravel()


class NoRingdown(InputError):
    """The record holds no first mode that can be trusted."""


class Ringdown(NamedTuple):
    """`frequency_hz` is the damped frequency, and `frequency_error_hz` its standard error from noise.

    `amplitude` is the first mode's alone, in the record's unit, at `start_s` after the first sample.
    """

    frequency_hz: float
    amplitude: float
    damping_ratio: float
    start_s: float
    frequency_error_hz: float


class _Ring(NamedTuple):
    decay: Decay
    start: int
    count: int
    sudden: bool


def measure_ringdown(
    values: ArrayLike, sample_rate_hz: float, *, min_hz: float = 0.0, max_hz: float = math.inf
) -> Ringdown:
    """The lowest decaying mode between the limits. Steady tones, such as hum, are passed over.

    A lower peak that may be the first mode, but cannot be measured, raises NoRingdown: a higher mode never stands in.
    """
    record, scale = _levelled(np.asarray(values, float))
    to_hz, reason = sample_rate_hz / (2 * math.pi), "no oscillation stands out from the noise"
    for angle in peaks(record):
        if angle * to_hz > 1.05 * max_hz:
            break
        if angle * to_hz < 0.95 * min_hz or not (ring := _follow(record, angle)):
            continue
        pole, phasor, error, _, misfit = ring.decay
        frequency_hz, damping, loss = pole.imag * to_hz, -pole.real / abs(pole), -pole.real * ring.count
        if not min_hz <= frequency_hz <= max_hz:
            continue
        mains = np.abs(frequency_hz / _MAINS_HZ - 1).min() < 0.005 + 3 * error / pole.imag
        decays = -pole.real > 4 * error and loss > (0.2 if mains else 0.02)
        if decays and misfit < _MOST_MISFIT and (ring.sudden or loss > 3):
            start_s = ring.start / sample_rate_hz
            return Ringdown(frequency_hz, abs(phasor) * scale, damping, start_s, error * to_hz)
        reason = f"the oscillation at {frequency_hz:.4g} Hz does not die away"
        steady = misfit < _MOST_MISFIT and -pole.real + 3 * error < _LEAST_DAMPING * pole.imag
        if not (mains or steady):
            raise NoRingdown(f"{reason} as a free vibration does")
    raise NoRingdown(reason)


def file_ringdown(
    file: str | Path,
    channel: str | None = None,
    *,
    sample_rate_hz: float | None = None,
    time_unit: str | None = None,
    min_hz: float = 0.0,
    max_hz: float = math.inf,
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """A capture file's ring-down with its channel and unit, on the file's time axis; and notes for the user."""
    if not min_hz < max_hz:
        raise InputError(f"--min-hz {min_hz:g} is not below --max-hz {max_hz:g}. Widen the band.")
    recording = read_recording(file, sample_rate_hz=sample_rate_hz, time_unit=time_unit)
    name = recording.find(channel)
    try:
        found = measure_ringdown(recording.signal(name), recording.rate(name), min_hz=min_hz, max_hz=max_hz)
    except NoRingdown as error:
        raise NoRingdown(
            f"{file}, channel {name}: no ring-down: {error}. Record one impact with the shaker stopped, until the "
            "motion has clearly fallen; or set the band to search with --min-hz and --max-hz."
        ) from error
    signal = recording.signals[name]
    found = found._replace(start_s=found.start_s + signal.start_s)
    return found._asdict() | {"amplitude_unit": signal.unit, "channel": name}, recording.notes


def _levelled(values: Values) -> tuple[Values, float]:
    """The record without offset and slope, scaled to a peak of one; and that scale."""
    if values.ndim != 1 or len(values) < LEAST_SAMPLES or not np.isfinite(values).all():
        raise NoRingdown(f"a record is one channel of at least {LEAST_SAMPLES} samples, all of them numbers")
    largest = float(np.abs(values).max()) or 1.0
    ramp, record = np.linspace(-1, 1, len(values)), values / largest
    record -= record.mean() + ramp * (record @ ramp / (ramp @ ramp))
    if (peak := float(np.abs(record).max())) < 1e-12:
        raise NoRingdown("the record is flat")
    return record / peak, peak * largest


def _follow(record: Values, angle: float) -> _Ring | None:
    """Fit the oscillation near this frequency from its onset. None if there is none."""
    start, stop, guess, sudden, fading = find_stretch(record, angle)
    if not (ring := _fit(record, start, stop, complex(-guess, angle), sudden)):
        return None
    if ring.decay.misfit > _MOST_MISFIT / 5:  # driven or clipped at first, perhaps
        later = _fit(record, fading, stop, ring.decay.pole, False)
        if later and later.decay.misfit < ring.decay.misfit / 10 and later.decay.pole.real * later.count < -3:
            return later
    onset = find_onset(record, start, ring.decay)
    return ring if onset == start else _fit(record, onset, stop, ring.decay.pole, sudden) or ring


def _fit(record: Values, start: int, stop: int, pole: complex, sudden: bool) -> _Ring | None:
    count = min(stop - start, max(round(10 / abs(pole.real)), 2 * LEAST_SAMPLES))
    if count < LEAST_SAMPLES or count * pole.imag < 4 * math.pi:
        return None
    decay = fit_decay(record[start : start + count], pole)
    found = decay.pole
    real = decay.strength > _LEAST_STRENGTH and decay.error < _MOST_ERROR * found.imag
    same = abs(found.imag - pole.imag) < 0.15 * pole.imag and abs(found.real) < MOST_DAMPING * abs(found)
    return _Ring(decay, start, count, sudden) if real and same and found.imag < math.pi else None
