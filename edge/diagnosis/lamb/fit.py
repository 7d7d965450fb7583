"""Whether a baseline is of the burst and path that the bundle was made for, and if not, why."""

from dataclasses import replace

import numpy as np

from edge.diagnosis.lamb.card import Card
from edge.diagnosis.lamb.change import packet_frequency_hz
from edge.diagnosis.lamb.observation import PathBaseline
from edge.diagnosis.verdict import Verdict, fault
from edge.signals.preparation import Preparation
from edge.signals.record import ABSURD_V, cropped
from edge.signals.survey import first_wave_s, strongest_frequency_hz
from firmware_bridge.capture import Capture

# How far a real specimen may lie outside the simulated builds: discs tune the packet, and electronics delay it
_DETUNING, _DELAY_SHARE, _DELAY_PERIODS = 0.05, 0.06, 0.5
_EXPLAINED = ("noise", "bad_record", "no_arrival", "dead_sensor")  # faults that a wrong burst or path also gives
_ADVICE = "Use this specimen's model, or train one with crackwatch-train detector"
_CLEAR_CROSSTALK = 7.0  # times the noise; a spike of interference passes for a fainter one
_NO_BURST = fault(
    "setup",
    "the record does not show when the burst was sent, so its frequency and path cannot be checked against the "
    "model's. Record the drive as well, or trigger on the burst",
)


def misfit(
    card: Card, path: int, capture: Capture, baseline: PathBaseline | Verdict, fixed_window: bool
) -> Verdict | None:
    """The fault of a baseline that does not fit the model. One that was refused is given its true cause."""
    preparation, expected = card.preparations[path], card.packets[path]
    leeway = 1 + 8 * card.allowances.table_error
    low_khz, high_khz = np.multiply(expected.frequency_khz, [1 - _DETUNING * leeway, 1 + _DETUNING * leeway])
    slack_us = leeway * 1e6 * (_DELAY_SHARE * preparation.arrival_s + _DELAY_PERIODS / card.burst.frequency_hz) / 1.5
    early_us, late_us = expected.start_us[0] - slack_us, expected.start_us[1] + slack_us
    capture = cropped(preparation, capture)
    if isinstance(baseline, Verdict):
        if baseline.fault not in _EXPLAINED or not _is_numbers(capture):
            return None
        frequency_hz, start_s = strongest_frequency_hz(preparation.burst, capture), None
    elif (
        baseline.layout.timing == "crosstalk" and baseline.layout.marker_v < _CLEAR_CROSSTALK * baseline.reading.noise_v
    ):
        return _NO_BURST
    else:
        frequency_hz = packet_frequency_hz(preparation, baseline.signal)
        start_s = baseline.layout.window_start_s
        sent_hz = _sent_frequency_hz(preparation, capture, baseline)
        if sent_hz and abs(sent_hz / card.burst.frequency_hz - 1) > _DETUNING * leeway:
            return _wrong_frequency(card, "the burst is", sent_hz)
    if not fixed_window and (wave_s := first_wave_s(preparation, capture)):
        late = wave_s > 1e-6 * late_us + preparation.window_s / 2
        start_s = wave_s if late or start_s is None else start_s

    off_time = not fixed_window and start_s is not None and not early_us <= 1e6 * start_s <= late_us
    if frequency_hz and off_time:  # the window then holds no packet to take a frequency from
        frequency_hz = strongest_frequency_hz(preparation.burst, capture)
    if frequency_hz and not low_khz <= frequency_hz / 1e3 <= high_khz:
        return _wrong_frequency(card, "the waves are", frequency_hz)
    if start_s and off_time:
        found = f"the first wave arrives after {1e6 * start_s:.0f} us"
        length = f"as on a path of about {1e3 * start_s * card.group_velocity_m_s:.0f} mm"
        return fault("setup", f"{found}, {length}, and the model is for {card.paths_mm[path]:.0f} mm. {_ADVICE}")
    return None


def _wrong_frequency(card: Card, subject: str, frequency_hz: float) -> Verdict:
    found = f"{subject} at about {frequency_hz / 1e3:.0f} kHz"
    return fault("setup", f"{found}, and the model is for {card.burst.frequency_hz / 1e3:g} kHz. {_ADVICE}")


def _sent_frequency_hz(preparation: Preparation, capture: Capture, baseline: PathBaseline) -> float | None:
    """The burst's own frequency, from the drive, or from crosstalk that ends before the first wave."""
    if baseline.layout.timing == "drive":
        return strongest_frequency_hz(preparation.burst, capture)
    if baseline.layout.timing == "axis" or preparation.arrival_s < preparation.burst.duration_s:
        return None
    since_s = np.arange(len(capture.volts)) / capture.sample_rate_hz - baseline.reading.zero_s
    during = (since_s > 0) & (since_s < preparation.burst.duration_s)
    return strongest_frequency_hz(
        preparation.burst, replace(capture, volts=(capture.volts - np.median(capture.volts)) * during)
    )


def _is_numbers(capture: Capture) -> bool:
    channels = (each for each in (capture.volts, capture.drive) if each is not None)
    return all(len(each) > 8 and np.abs(each).max() < ABSURD_V for each in channels)
