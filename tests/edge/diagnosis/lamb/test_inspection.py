from dataclasses import replace

import numpy as np
import pytest

from edge.api.judging import judge, take_baseline
from edge.diagnosis.acquisition import Inspection
from edge.diagnosis.lamb.method import lamb_method
from edge.diagnosis.lamb.path_state import PathState
from firmware_bridge.synthetic.sensing import DRIFTING, SHAPE_TERMS, draw_history

BEDDED_SHAPE = 0.3 * np.exp(2j * np.arange(SHAPE_TERMS) ** 2) / np.sqrt(SHAPE_TERMS)


def calls(bundle, baseline, later, **options):
    state, _ = take_baseline(bundle, Inspection([baseline], 22.0), **options)
    return judge(bundle, state, [Inspection([capture], 22.0) for capture in later])[1]


def states(*arguments):
    return {call.state for call in calls(*arguments)}


@pytest.mark.parametrize("build", [0, 3, 5])
def test_an_unseen_specimen_is_healthy_until_it_cracks_and_is_then_sized(centre_hole, sensed, build):
    lengths = [0, 0, 1.5, 3, 5, 7]
    found = calls(centre_hole, sensed(build=build), [sensed(length, build=build) for length in lengths])
    assert [call.state for call in found] == ["healthy"] * 2 + ["cracked"] * 4
    assert [call.crack_mm for call in found[2:]] == pytest.approx(lengths[2:], rel=0.2)
    assert all(call.crack_mm_low <= call.crack_mm <= call.crack_mm_high for call in found[2:])
    assert [call.alarming for call in found[:2] + found[3:]] == [False] * 2 + [True] * 3


def test_a_crack_across_the_hole_is_not_this_paths(centre_hole, sensed):
    assert states(centre_hole, sensed(), [sensed(0, far_mm) for far_mm in (1, 2, 3, 5, 8, 15, 30)]) == {"healthy"}


def test_bedding_in_that_reverts_is_healthy(centre_hole, sensed):
    shares = [0.3, 0.7, 1, 1, 0.7, 0.4, 0.1, 0]
    later = [sensed(log_gain=0.59 * share, phase_rad=1.1 * share, shape=BEDDED_SHAPE * share) for share in shares]
    assert states(centre_hole, sensed(), later) == {"healthy"}


def test_a_rise_that_reverts_while_phase_and_shape_stay_seldom_counts_for_an_alarm(centre_hole, sensed, unseen_builds):
    rng, alarming = np.random.default_rng(0), []
    for build in [*range(len(unseen_builds))] * 3:
        history = replace(draw_history(rng, DRIFTING), reversion=(0.5, 0.2, np.array([1, 0, 0, 0])))
        first, *later = (sensed(build=build, **history.at(at, rng)._asdict()) for at in np.linspace(0, 1, 30))
        alarming += [call.alarming for call in calls(centre_hole, first, later)]
    assert np.mean(alarming) < 0.01


def test_most_cracks_that_come_together_with_a_rise_are_called_and_none_is_healthy(centre_hole, sensed, unseen_builds):
    risen = [
        calls(centre_hole, sensed(build=build), [sensed(4.0, build=build, log_gain=0.4, phase_rad=0.5)])[0].state
        for build in range(len(unseen_builds))
    ]
    assert risen.count("cracked") >= 0.75 * len(risen) and "healthy" not in risen


def test_a_crack_is_seen_while_the_packet_is_still_above_the_baseline(centre_hole, sensed):
    bedded = {"log_gain": 0.55, "phase_rad": 0.8, "shape": BEDDED_SHAPE}
    *healthy, cracked = calls(centre_hole, sensed(), [sensed(**bedded), sensed(**bedded), sensed(3, **bedded)])
    assert [call.state for call in healthy] == ["healthy"] * 2
    assert cracked.state == "cracked" and cracked.log_amplitude > 0


@pytest.mark.parametrize("left", [0.75, 0.4, 0.1])
def test_a_large_fall_of_the_direct_packet_alone_is_never_healthy(centre_hole, sensed, unseen_builds, left):
    gain = np.interp(np.arange(4000), [260, 280, 520, 580], [1, left, left, 1]).astype(np.float32)
    for build in range(len(unseen_builds)):
        capture = sensed(build=build)
        [call] = calls(centre_hole, sensed(build=build), [replace(capture, volts=gain * capture.volts)])
        assert call.state != "healthy"


def test_a_record_too_short_for_the_later_arrivals_still_shows_a_crack(centre_hole, sensed, unseen_builds):
    for build in range(len(unseen_builds)):
        captures = (sensed(length, build=build) for length in (0, 0, 0, 2, 4))
        first, *later = (replace(each, volts=each.volts[:720]) for each in captures)
        assert [call.state for call in calls(centre_hole, first, later)] == ["healthy"] * 2 + ["cracked"] * 2


def test_a_slow_crack_is_never_absorbed(centre_hole, sensed):
    slow = calls(centre_hole, sensed(), [sensed(length, rate_hz=2e6) for length in np.linspace(0, 3, 1000)])
    assert all(call.alarming for call in slow[-100:])
    assert slow[-1].crack_mm == pytest.approx(3, abs=0.4)


def test_one_stray_strong_capture_does_not_spoil_the_reference(centre_hole, sensed):
    found = calls(centre_hole, sensed(), [sensed(log_gain=0.5), sensed(), sensed(), sensed(1.5)])
    assert [call.state for call in found] == ["healthy"] * 3 + ["cracked"]
    assert found[-1].crack_mm == pytest.approx(1.5, abs=0.4)


@pytest.mark.parametrize("warming_c", [-10, 10])
@pytest.mark.parametrize("thermometer", [True, False])
def test_temperature_is_no_crack(centre_hole, sensed, warming_c, thermometer):
    state, _ = take_baseline(centre_hole, Inspection([sensed()], 22.0 if thermometer else None))
    later = [Inspection([sensed(length, temperature_c=22 + warming_c)], 22.0 + warming_c) for length in (0, 2)]
    assert [call.state for call in judge(centre_hole, state, later)[1]] == ["healthy", "cracked"]


def test_one_path_sizes_a_crack_across_the_ligament_and_then_reads_at_least(centre_hole, sensed, unseen_builds):
    lengths = [*range(2, 36, 3), unseen_builds[0].series[0].crack_mm[-1]]
    *sized, last = calls(centre_hole, sensed(), [sensed(length) for length in lengths])
    assert [call.crack_mm for call in sized] == pytest.approx(lengths[:-1], rel=0.25)
    assert (last.at_least, last.crack_mm, last.crack_mm_high) == (True, centre_hole.limit_mm, None)


def test_a_crack_that_comes_at_once_is_sized_at_once_and_keeps_its_length_while_the_gain_drifts(centre_hole, sensed):
    later = [*(sensed() for _ in range(5)), *(sensed(4, log_gain=0.15 * np.sin(at / 15)) for at in range(100))]
    found = calls(centre_hole, sensed(), later)[5:]
    assert [call.crack_mm for call in found] == pytest.approx([4] * 100, abs=0.6)
    assert {(call.site, call.site_mm) for call in found} == {("hole1-upper", (0, 12.5))}


def test_one_outlier_leaves_the_next_length_as_it_was(centre_hole, sensed):
    found = calls(centre_hole, sensed(), [sensed(length) for length in (3, 3, 3, 20, 3)])
    assert found[-1].crack_mm == pytest.approx(found[2].crack_mm, abs=0.3)


def test_drift_that_lowers_the_packet_is_healthy_and_does_not_lengthen_a_later_crack(centre_hole, sensed):
    later = [*(sensed(log_gain=-0.15 * at / 30) for at in range(31)), sensed(3, log_gain=-0.15)]
    *healthy, cracked = calls(centre_hole, sensed(), later)
    assert {call.state for call in healthy} == {"healthy"} and cracked.crack_mm == pytest.approx(3, abs=0.4)


def test_a_batch_and_a_restored_state_give_what_single_inspections_give(centre_hole, sensed):
    state, _ = take_baseline(centre_hole, Inspection([sensed()]))
    inspections = [Inspection([sensed(max(n - 20, 0) / 2, log_gain=min(n, 10) / 50)]) for n in range(50)]
    inspections[7] = Inspection([])
    inspections[9] = Inspection([sensed(log_gain=0.18), sensed(log_gain=0.18, rate_hz=5e6)])
    _, together = judge(centre_hole, state, inspections)
    for inspection, expected in zip(inspections, together, strict=True):
        state, [call] = judge(centre_hole, PathState.from_bytes(state.to_bytes()), [inspection])
        assert (call.state, call.at_least) == (expected.state, expected.at_least)
        assert call.probability == pytest.approx(expected.probability, abs=1e-3)


@pytest.mark.parametrize(("known_mm", "later_mm"), [(2.8, [3.7, 5]), (6.1, [9, 14.9])])
def test_growth_from_a_known_crack_is_sized_from_its_length(centre_hole, sensed, known_mm, later_mm):
    later = [sensed(length) for length in (known_mm, *later_mm)]
    same, *grown = calls(centre_hole, sensed(known_mm), later, crack_mm=known_mm)
    assert (same.state, same.crack_mm, same.alarming) == ("cracked", known_mm, False)
    assert [call.crack_mm for call in grown] == pytest.approx(later_mm, rel=0.15)


def test_a_crack_of_unknown_length_stays_cracked_and_gives_its_least_growth(centre_hole, sensed):
    same, grown = calls(centre_hole, sensed(4), [sensed(4), sensed(7)], cracked=True, crack_mm=None)
    assert (same.state, same.crack_mm, same.crack_mm_low, same.alarming) == ("cracked", None, 0, False)
    assert grown.crack_mm is None and 1 < grown.crack_mm_low <= 3


def test_a_delayed_capture_is_plotted_from_its_burst(centre_hole, sensed):
    capture = sensed()
    late = replace(capture, volts=np.concatenate([np.zeros(500, np.float32), capture.volts[:-500]]))
    state, _ = take_baseline(centre_hole, Inspection([late]))
    placed = lamb_method(centre_hole).waveform(late, state)
    assert placed.time_s[500] * 1e6 == pytest.approx(0, abs=0.1)
    assert placed.window_s[1] - placed.window_s[0] == pytest.approx(16.3e-6, abs=1e-7)
