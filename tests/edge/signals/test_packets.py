from dataclasses import replace

import numpy as np
import pytest

from edge.signals.packets import prepare
from edge.signals.preparation import Preparation
from edge.signals.survey import survey
from firmware_bridge.burst import Burst
from firmware_bridge.capture import Capture

BURST = Burst()
PREPARATION = Preparation(BURST, arrival_s=30.3e-6, window_s=45.1e-6, points=24, stretch_per_c=2.5e-4)


def record(rate_hz=10e6, delay_s=0.0, crosstalk=0.5, duration_s=400e-6, driven=False, stretch=1.0):
    """A weak first arrival at 30.3 us and a far larger one at 55 us."""
    time_s = np.arange(round(duration_s * rate_hz)) / rate_hz - delay_s
    waves = 0.2 * BURST.waveform(time_s / stretch - 30.3e-6) + BURST.waveform(time_s / stretch - 55e-6)
    drive = (20 * BURST.waveform(time_s)).astype(np.float32) if driven else None
    return Capture((waves + crosstalk * BURST.waveform(time_s)).astype(np.float32), rate_hz, drive=drive)


def difference(baseline, later, warming_c=0.0):
    layout, _ = survey(PREPARATION, baseline, None)
    signals, readings = prepare(PREPARATION, layout, [baseline, later], [0.0, warming_c])
    assert [reading.problem for reading in readings] == [None, None]
    return np.linalg.norm((signals[1] - signals[0])[:24]) / np.linalg.norm(signals[0, :24])


@pytest.mark.parametrize(
    ("options", "timing"),
    [
        ({}, "trigger"),
        ({"crosstalk": 0}, "axis"),
        ({"delay_s": 80e-6}, "crosstalk"),
        ({"delay_s": 30e-6}, "crosstalk"),
        ({"delay_s": 80e-6, "driven": True, "crosstalk": 0}, "drive"),
    ],
)
def test_the_window_starts_at_the_first_arrival_and_not_the_largest(options, timing):
    layout, frequency_hz = survey(PREPARATION, record(**options), None)
    assert layout.timing == timing
    assert layout.window_start_s == pytest.approx(30.3e-6, abs=0.6e-6)
    assert frequency_hz == pytest.approx(230e3, rel=0.02)


def test_the_packet_is_the_signal_in_the_window():
    layout, _ = survey(PREPARATION, record(), None)
    signals, _ = prepare(PREPARATION, layout, [record()], [0.0])
    time_s = layout.window_start_s + np.arange(24) * 45.1e-6 / 24
    truth = 0.2 * BURST.waveform(time_s - 30.3e-6) + BURST.waveform(time_s - 55e-6)
    assert signals[0, :24].real == pytest.approx(truth, abs=0.02)


def test_a_fixed_window_is_on_the_captures_own_axis():
    layout, _ = survey(PREPARATION, record(delay_s=52e-6), window_start_us=82)
    assert layout.window_start_s == pytest.approx(30e-6, abs=0.05e-6)


@pytest.mark.parametrize("rate_hz", [1e6, 7.8125e6, 15.625e6, 48e6])
def test_any_sample_rate_gives_the_same_packet(rate_hz):
    assert difference(record(), record(rate_hz)) < 0.003


@pytest.mark.parametrize("driven", [False, True])
@pytest.mark.parametrize("slip_s", [64e-9, -130e-9, 2.2e-6, 25e-6])
def test_a_timing_slip_is_taken_out(slip_s, driven):
    assert difference(record(delay_s=50e-6, driven=driven), record(delay_s=50e-6 + slip_s, driven=driven)) < 0.005


def test_a_drive_whose_overrange_reads_zero_still_keeps_time():
    def blanked(delay_s):
        capture = record(delay_s=delay_s, driven=True)
        return replace(capture, drive=np.where(np.abs(capture.drive) > 8, 0, capture.drive))

    assert max(difference(blanked(50e-6), blanked(50e-6 + slip_s)) for slip_s in np.linspace(0, 5e-6, 11)) < 0.08


def test_the_trigger_stands_in_when_crosstalk_fades():
    assert difference(record(), record(crosstalk=0)) < 0.01


def test_a_thermometer_takes_out_the_delay_of_warming():
    warm = record(stretch=1 + 10 * 2.5e-4)
    assert difference(record(), warm) > 0.15
    assert difference(record(), warm, warming_c=10) < 0.015


def test_a_very_long_record_gives_the_same_packet():
    assert difference(record(delay_s=50e-6), record(delay_s=0.03, duration_s=0.05)) < 0.005
