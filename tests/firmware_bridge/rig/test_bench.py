"""The bench against the emulated laboratory."""

from datetime import timedelta

import pytest

from firmware_bridge.emulator.lab import Lab
from firmware_bridge.errors import UnitLost
from firmware_bridge.rig.cycles import CycleCount


def pass_holds(bench, number):
    statuses = []
    for _ in range(number):
        statuses.append(bench.wait(1000))
        assert statuses[-1].hold
        bench.release()
    return statuses


counting = pytest.mark.parametrize("block", [None, 500])


@counting
def test_cycles_agree_with_the_rig(lab, bench_on, block):
    statuses = pass_holds(bench_on(lab, cycles_per_block=block), 4)
    assert [(each.cycles, each.cycles_estimated) for each in statuses] == [(n * 500, False) for n in range(4)]


@counting
def test_a_restart_is_exact_with_a_counter_and_estimated_without(clock, bench_on, block):
    lab = Lab(1, clock, hold_s=15)
    with bench_on(lab, cycles_per_block=block, poll_s=1.0) as bench:
        pass_holds(bench, 3)
        saved = bench.count.model_dump_json()
    clock.sleep(170)
    bench = bench_on(lab, CycleCount.model_validate_json(saved), cycles_per_block=block, poll_s=1.0)
    [status] = pass_holds(bench, 1)
    assert (status.cycles, status.cycles_estimated) == (lab.rig.cycles, block is not None)
    assert status.cycles == 2500
    bench.correct_cycles(7000)
    [status] = pass_holds(bench, 1)
    assert (status.cycles, status.cycles_estimated) == (7500, False)


def test_waiting_at_the_first_hold_between_two_commands_adds_no_cycles(clock, bench_on):
    lab = Lab(1, clock, patient=True, hold_s=1e5)
    with bench_on(lab, cycles_per_block=500) as first:
        assert first.wait(5).hold
    clock.sleep(3600)
    statuses = pass_holds(bench_on(lab, first.count, cycles_per_block=500), 2)
    assert [(each.cycles, each.cycles_estimated) for each in statuses] == [(0, False), (500, False)]


def test_a_counter_that_resets_never_lowers_the_count(lab, clock, bench_on):
    bench = bench_on(lab, poll_s=1.0)
    pass_holds(bench, 3)
    bench.wait(20)
    clock.start -= timedelta(hours=1)
    lab.unit.reboot(clock.monotonic())
    statuses = pass_holds(bench, 2)
    assert [each.cycles for each in statuses] == pytest.approx([1500, 2000], abs=20)
    assert all(each.cycles_estimated for each in statuses)


def test_a_hold_is_offered_again_when_the_unit_returns_within_it(lab, bench_on):
    bench = bench_on(lab, poll_s=0.5)
    assert bench.wait(5).hold
    lab.cable.faults.planned.append("vanish")
    with pytest.raises(UnitLost):
        bench.capture(1)
    assert not bench.recheck()
    assert bench.wait(50).hold
    assert lab.rig.cycles == 0


def test_reconnection_backs_off_and_never_gives_up(lab, clock, bench_on):
    bench = bench_on(lab, poll_s=1.0)
    bench.connect()
    attempts, ports = [], bench.unit.driver.link.ports
    bench.unit.driver.link.ports = lambda: attempts.append(clock.monotonic()) or ports()
    lab.cable.vanish(clock.monotonic(), 600)
    assert "check the name" in bench.wait(590).problem
    assert len(attempts) < 50
    assert bench.wait(30).connected


def test_a_swapped_unit_is_left_alone_until_the_right_one_returns(lab, clock, bench_on):
    bench = bench_on(lab, poll_s=1.0)
    assert bench.set_output("alarm", True)
    lab.cable.swap(clock.monotonic(), 30)
    assert "EMU-0002 answers, not EMU-0001" in bench.wait(20).problem
    assert lab.cable._stranger.outputs == 0
    assert bench.wait(40).connected


def test_a_stop_that_could_not_be_sent_goes_out_on_reconnection(lab, clock, bench_on):
    bench = bench_on(lab, poll_s=1.0)
    pass_holds(bench, 1)
    lab.unit.reboot(clock.monotonic())
    assert not bench.set_output("stop", True)
    assert bench.wait(10).collapsed
    assert lab.rig.outcome == "stopped"


def test_a_rig_that_ignores_a_stop_is_seen_cycling(clock, bench_on):
    bench = bench_on(Lab(1, clock, obeys_stop=False), poll_s=1.0)
    pass_holds(bench, 1)
    assert bench.set_output("stop", True)
    bench.wait(2)
    assert all(bench.wait(1).cycling for _ in range(30))


def test_hold_request_brings_a_hold_forward(lab, bench_on):
    bench = bench_on(lab, request_line=True, poll_s=0.5)
    pass_holds(bench, 1)
    bench.wait(10)
    bench.request_hold()
    early, usual = pass_holds(bench, 2)
    assert 70 < early.cycles < 90
    assert usual.cycles == 500


def test_without_done_the_rig_goes_on_after_its_own_time_out(clock, bench_on):
    lab = Lab(1, clock, hold_s=5)
    assert [each.cycles for each in pass_holds(bench_on(lab, mode="load", poll_s=0.5), 2)] == [0, 500]
    assert lab.unit.outputs == 0


def test_a_ring_down_is_void_if_the_shaker_starts_during_it(clock, bench_on):
    bench = bench_on(Lab(1, clock, vibration=True, hold_s=2), poll_s=0.5)
    assert bench.wait(5).hold
    bench.ringdown(1)
    assert not bench.recheck()
    assert bench.status.cycling


def test_an_error_from_a_vendors_library_is_a_lost_unit(lab, bench_on):
    bench = bench_on(lab)
    bench.unit.driver.signals = lambda: 1 / 0
    assert "ZeroDivisionError" in bench.poll().problem
