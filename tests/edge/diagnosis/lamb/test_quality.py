import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from edge.api.judging import judge, take_baseline
from edge.diagnosis.acquisition import Inspection
from firmware_bridge.burst import Burst
from firmware_bridge.capture import Capture
from firmware_bridge.synthetic.sensing import SHAPE_TERMS


def altered(capture, volts):
    return replace(capture, volts=np.asarray(volts, np.float32))


def driven(capture, volts=20.0):
    return replace(capture, drive=(volts * Burst().waveform(np.arange(4000) / 10e6)).astype(np.float32))


def interference(level_v):
    return level_v * np.sin(2 * np.pi * 225e3 * np.arange(4000) / 10e6)


def call_on(bundle, baseline, *repeats, temperature_c=22.0):
    state, _ = take_baseline(bundle, Inspection([baseline], 22.0))
    return judge(bundle, state, [Inspection(repeats, temperature_c)])[1][0]


SPOILT = {
    "flat": (lambda sensed: altered(sensed(), np.full(4000, 0.3)), "dead_sensor"),
    "unplugged": (lambda sensed: sensed(log_gain=-30, crosstalk_v=0), "dead_sensor"),
    "crosstalk only": (lambda sensed: sensed(log_gain=-30), "no_arrival"),
    "clipped": (lambda sensed: altered(sensed(), sensed().volts.clip(-0.05, 0.05)), "clipping"),
    "noisy": (lambda sensed: sensed(noise_v=0.1), "noise"),
    "interference": (lambda sensed: altered(sensed(), sensed().volts + interference(0.05)), "noise"),
    "not a number": (lambda sensed: altered(sensed(), np.r_[sensed().volts[:-1], np.nan]), "bad_record"),
    "overrange": (lambda sensed: altered(sensed(), np.r_[sensed().volts[:-1], 9.9e37]), "bad_record"),
    "short": (lambda sensed: altered(sensed(), sensed().volts[:500]), "bad_record"),
    "empty": (lambda sensed: altered(sensed(), []), "bad_record"),
    "slow": (lambda sensed: Capture(sensed().volts[::20], 500e3), "bad_record"),
}


@pytest.mark.parametrize("name", SPOILT)
def test_a_spoilt_capture_is_a_fault_and_no_baseline(centre_hole, sensed, name):
    make, kind = SPOILT[name]
    call = call_on(centre_hole, sensed(), make(sensed))
    assert (call.state, call.fault, call.probability) == ("fault", kind, None)
    state, call = take_baseline(centre_hole, Inspection([make(sensed)]))
    assert state is None and call.state == "fault" and call.reason.startswith("unusable baseline")
    assert judge(centre_hole, state, [Inspection([sensed()])])[1][0].fault == "no_baseline"


def test_a_coarse_converter_is_not_clipping(centre_hole, sensed):
    def coarse():
        return altered(sensed(), np.round(sensed().volts[:900] * 150) / 150)

    assert call_on(centre_hole, coarse(), coarse()).state == "healthy"


def test_the_drive_channel_shows_a_lost_or_changed_drive(centre_hole, sensed):
    baseline = driven(sensed())
    assert call_on(centre_hole, baseline, driven(sensed(log_gain=-30, crosstalk_v=0), 0)).fault == "lost_drive"
    assert call_on(centre_hole, baseline, driven(sensed(log_gain=np.log(0.7)), 14)).fault == "gain"
    assert call_on(centre_hole, baseline, sensed()).fault == "bad_record"
    assert call_on(centre_hole, baseline, driven(sensed(3))).state == "cracked"


def test_crosstalk_is_no_gain_reference(centre_hole, sensed):
    assert {call_on(centre_hole, sensed(), sensed(crosstalk_v=v)).state for v in (0.03, 0.22)} == {"healthy"}


def test_a_temperature_far_from_the_baselines_is_a_fault(centre_hole, sensed):
    assert call_on(centre_hole, sensed(), sensed(temperature_c=45), temperature_c=45).fault == "temperature"


def test_repeats_that_disagree_are_a_fault(centre_hole, sensed):
    assert call_on(centre_hole, sensed(), sensed(), sensed(log_gain=0.2)).state == "healthy"
    assert call_on(centre_hole, sensed(), sensed(), sensed(phase_rad=2)).fault == "noise"


def damped(capture):
    return altered(capture, capture.volts * np.exp(-np.clip(np.arange(4000) - 220, 0, 600) / 1000))


CHANGED = {
    "another specimen": (lambda sensed: sensed(build=1, phase_rad=0.6), "unexplained"),
    "swapped cables": (lambda sensed: sensed(path=1), "unexplained"),
    "reversed lead": (lambda sensed: sensed(phase_rad=np.pi), "unexplained"),
    "gain of 2": (lambda sensed: sensed(log_gain=np.log(2)), "gain"),
    "finger": (lambda sensed: damped(sensed()), "unexplained"),
}


@pytest.mark.parametrize("name", CHANGED)
def test_after_steady_inspections_a_change_that_is_no_crack_is_a_fault_until_it_is_undone(centre_hole, sensed, name):
    make, kind = CHANGED[name]
    state, _ = take_baseline(centre_hole, sensed())
    _, calls = judge(centre_hole, state, [make(sensed) if 5 <= at < 10 else sensed() for at in range(12)])
    assert [call.fault or call.state for call in calls] == ["healthy"] * 5 + [kind] * 5 + ["healthy"] * 2


@pytest.mark.parametrize(("noise_v", "found"), [(1e-3, "bad_record"), (0, "healthy")])
def test_the_same_record_again_is_a_fault_unless_it_has_no_noise(centre_hole, sensed, noise_v, found):
    first, *later = (sensed(noise_v=noise_v, log_gain=at / 1000) for at in range(5))
    _, calls = judge(centre_hole, take_baseline(centre_hole, first)[0], later + later[-1:] * 3)
    assert [call.fault or call.state for call in calls] == ["healthy"] * 4 + [found] * 3


def test_samples_that_merely_share_the_highest_code_are_not_clipping(centre_hole, sensed):
    volts = np.round(sensed(crosstalk_v=0).volts[:900] * 2000) / 2000
    top = 310 + int(volts[310:450].argmax())
    volts[top - 1 : top + 2], volts[top + 21 : top + 23] = volts.max(), volts.min()
    assert take_baseline(centre_hole, volts)[1].fault != "clipping"


@pytest.mark.parametrize(
    ("rate_hz", "delay", "cause"), [(8e6, 0, "at about 1[89]\\d kHz"), (10e6, 150, "path of about 2[34]\\d mm")]
)
def test_a_baseline_of_another_burst_or_path_is_refused_with_the_cause(centre_hole, sensed, rate_hz, delay, cause):
    volts = sensed().volts
    state, call = take_baseline(
        centre_hole, np.r_[volts[:250], sensed().volts[3000 : 3000 + delay], volts[250:]], sample_rate_hz=rate_hz
    )
    assert state is None and call.fault == "setup" and re.search(cause, call.reason)


@pytest.mark.parametrize("log_gain", [-0.28, -0.7, -2])
def test_a_debonding_disc_scales_the_whole_record_and_is_a_sensor_fault(centre_hole, sensed, log_gain):
    call = call_on(centre_hole, sensed(), sensed(log_gain=log_gain, phase_rad=0.2))
    assert call.fault == "gain" and "bond" in call.reason


def test_a_crack_that_comes_with_a_discs_loss_is_never_healthy(centre_hole, sensed):
    call = call_on(centre_hole, sensed(), sensed(3, log_gain=-0.6))
    assert call.state != "healthy"


@pytest.mark.parametrize(("distortion", "most_alarmed"), [(0, 0), (0.02, 0), (0.08, 5)])
def test_of_24_discs_that_slowly_come_off_only_a_few_that_distort_the_wave_count_for_a_crack_alarm(
    centre_hole, sensed, unseen_builds, distortion, most_alarmed
):
    rng, alarmed = np.random.default_rng(0), 0
    for build in [*range(len(unseen_builds))] * 4:
        shape = rng.standard_normal((SHAPE_TERMS, 2)) @ [distortion, 1j * distortion]
        later = [
            sensed(build=build, log_gain=-loss, shape=loss * shape, rate_hz=2e6) for loss in np.linspace(0, 0.8, 40)
        ]
        _, calls = judge(centre_hole, take_baseline(centre_hole, later[0])[0], later[1:])
        assert calls[-1].state != "healthy"
        alarmed += sum(call.alarming for call in calls) >= 3
    assert alarmed <= most_alarmed


def test_another_specimen_is_a_fault_after_steady_inspections_even_with_the_same_gain(
    centre_hole, sensed, unseen_builds
):
    found = []
    for build, other in permutations(range(len(unseen_builds)), 2):
        first, *later = (sensed(build=each, rate_hz=2e6) for each in (*[build] * 5, other))
        found.append(judge(centre_hole, take_baseline(centre_hole, first)[0], later)[1][-1].state)
    assert found.count("fault") >= 0.85 * len(found)
