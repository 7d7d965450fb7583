"""Load histories, played through a driver into the bench."""

import math
import random

import pytest

from firmware_bridge.drivers.interface import Driver, Identity, Load, Signals
from firmware_bridge.rig.bench import Bench
from firmware_bridge.settings import HoldSettings, LoadSettings, UnitSettings


class Recorded(Driver):
    """Reads `history` (kN against time) at 200 Hz, or with `single` only when asked."""

    def __init__(self, clock, history, noise_kn, holding, single):
        super().__init__(UnitSettings(port="recorded"), clock)
        self.history, self.noise_kn, self.holding, self.single = history, noise_kn, holding, single
        self.rng, self.last, self.lines = random.Random(0), 0.0, {}

    def open(self):
        return Identity("recorded", "1", "", 0)

    def close(self):
        pass

    def set_output(self, line, on):
        self.lines[line] = on

    def signals(self):
        now = self.clock.monotonic()
        times = [now - step / 200 for step in range(1 if self.single else int((now - self.last) * 200) + 1)]
        self.last = now
        if self.history(now) is None:
            return Signals(holding=self.holding(now))
        volts = [((self.history(time) or 3) + self.rng.gauss(0, self.noise_kn)) / 10 for time in times]
        return Signals(Load(volts[0], min(volts), max(volts)), self.holding(now))


@pytest.fixture
def bench_for(clock):
    def make(history, noise_kn=0.005, holding=lambda time: None, single=False, load=None, **hold):
        driver = Recorded(clock, history, noise_kn, holding, single)
        return Bench(driver.settings, load or LoadSettings(), HoldSettings(**hold), clock, driver=driver)

    return make


def cycling(time):
    return 22 - 18 * math.cos(2 * math.pi * 8 * time)


def holds(bench, clock, until_s):
    times = []
    while clock.monotonic() < until_s:
        if bench.wait(1).hold:
            times.append(clock.monotonic())
            bench.release()
    return times


@pytest.mark.parametrize("noise_kn", [0.002, 0.04])
def test_each_hold_counts_once_as_soon_as_its_dwell_is_over(bench_for, clock, noise_kn):
    bench = bench_for(lambda time: cycling(time) if time % 10 < 5 else 3.0, noise_kn)
    assert holds(bench, clock, 29) == pytest.approx([6.1, 16.1, 26.1], abs=0.11)


@pytest.mark.parametrize("load_kn", [3.0, 4.0, 22.0])
def test_cycling_read_in_step_with_its_period_is_no_hold(bench_for, clock, load_kn):
    bench = bench_for(cycling, poll_s=0.125, load_kn=load_kn)
    assert holds(bench, clock, 10) == []
    assert bench.status.cycling


@pytest.mark.parametrize("kn_per_s", [10, 1, 0.3, 0.1, 0.05])
def test_a_ramp_through_the_hold_load_is_no_hold_and_no_cycling(bench_for, clock, kn_per_s):
    bench = bench_for(lambda time: max(3.5 - kn_per_s * time, 1.5))
    assert holds(bench, clock, 1 + 1 / kn_per_s) == []
    assert bench.status.cycling is False


def test_a_frozen_reading_is_no_hold_and_is_reported(bench_for, clock):
    bench = bench_for(lambda time: 3.0, noise_kn=0, mode="handshake", holding=lambda time: True)
    assert holds(bench, clock, 10) == []
    assert "frozen at 3.00 kN" in bench.status.problem


def test_a_reading_that_freezes_during_the_capture_fails_the_recheck(bench_for, clock):
    bench = bench_for(lambda time: 3.0, single=True)
    assert bench.wait(5).hold
    bench.unit.driver.noise_kn = 0
    bench.poll()
    clock.sleep(1.5)
    assert not bench.recheck()
    assert not bench.wait(5).hold


def test_a_converter_too_coarse_to_flicker_can_be_declared(bench_for):
    assert bench_for(lambda time: 3.0, noise_kn=0, load=LoadSettings(noise_free=True)).wait(2).hold


def test_a_stale_reading_is_no_hold(bench_for, clock):
    bench = bench_for(lambda time: 3.0 if time < 0.5 else None)
    assert holds(bench, clock, 5) == []
    assert "no fresh load" in bench.status.problem


def test_a_hold_that_breaks_and_returns_during_the_capture_fails_the_recheck(bench_for, clock):
    bench = bench_for(lambda time: 3.5 if 1.5 < time < 1.55 else 3.0)
    assert bench.wait(5).hold
    clock.sleep(1)
    assert not bench.recheck()
    assert bench.wait(5).hold
    assert bench.recheck()


def test_a_blip_after_the_inspection_does_not_make_a_second_hold(bench_for, clock):
    assert len(holds(bench_for(lambda time: 3.5 if 4 < time < 4.1 else 3.0), clock, 10)) == 1


def test_a_parked_rig_is_inspected_again_only_when_the_operator_asks(bench_for, clock):
    bench = bench_for(lambda time: 3.0)
    assert len(holds(bench, clock, 5)) == 1
    bench.grant_hold()
    assert len(holds(bench, clock, 10)) == 1


def test_a_handshake_needs_both_the_line_and_the_load(bench_for, clock):
    bench = bench_for(lambda time: 3.0 if time < 5 else 4.0, holding=lambda time: time > 5, mode="handshake")
    assert holds(bench, clock, 10) == []
    assert "HOLDING at 4.0" in bench.status.problem


def test_done_rises_at_release_and_falls_after_holding(bench_for):
    bench = bench_for(lambda time: 3.0, holding=lambda time: time < 3, mode="handshake")
    lines = bench.unit.driver.lines
    assert bench.wait(2).hold
    assert lines == {"done": False}
    bench.release()
    bench.wait(1)
    assert lines == {"done": True}
    bench.wait(2)
    assert lines == {"done": False}


@pytest.mark.parametrize("load_kn", [7.0, None])
def test_a_hold_by_hand_is_one_inspection_at_any_steady_load(bench_for, clock, load_kn):
    bench = bench_for(lambda time: load_kn, mode="manual")
    assert holds(bench, clock, 5) == []
    bench.grant_hold()
    assert len(holds(bench, clock, 10)) == 1


def test_a_hold_by_hand_is_not_taken_while_cycling_nor_kept_for_later(bench_for, clock):
    bench = bench_for(lambda time: cycling(time) if time < 70 else 3.0, mode="manual", poll_s=1.0)
    bench.grant_hold()
    assert holds(bench, clock, 80) == []


def test_two_points_calibrate_an_inverted_input_with_an_offset(bench_for):
    load = LoadSettings(volts=(1.0, -1.0), kn=(0.0, 20.0))
    status = bench_for(lambda time: 7.0, load=load).wait(2)
    assert status.hold
    assert status.load_kn == pytest.approx(3.0, abs=0.02)


def test_loading_the_next_specimen_is_not_cycling(bench_for):
    bench = bench_for(lambda time: 22 - 5 * time if time < 4.4 else 0.01 if time < 8 else 3.0, cycles_per_block=100)
    assert bench.wait(20).cycles == 0


def test_without_a_load_each_hold_but_a_specimens_first_ends_a_block(bench_for):
    bench, cycles = bench_for(lambda time: None, mode="manual", cycles_per_block=100), []
    for step in range(5):
        if step == 3:
            bench.correct_cycles(0)
        bench.grant_hold()
        cycles.append(bench.wait(5).cycles)
        bench.release()
    assert cycles == [0, 100, 200, 0, 100]


def test_a_hold_too_short_to_inspect_still_ends_a_block(bench_for):
    bench = bench_for(lambda time: 3.0 if 2 < time < 2.6 or time > 5 else cycling(time), cycles_per_block=100)
    status = bench.wait(10)
    assert (status.hold, status.cycles, status.cycles_estimated) == (True, 200, True)


def test_only_a_rig_that_has_cycled_can_collapse(bench_for):
    bench = bench_for(lambda time: cycling(time) if 5 < time < 10 else 0.01)
    assert not bench.wait(4).collapsed
    assert not bench.wait(7).collapsed
    assert bench.wait(2).collapsed


def test_a_hold_at_no_load_is_no_collapse(bench_for, clock):
    bench = bench_for(lambda time: cycling(time) if time < 5 else 0.01, load_kn=0.0)
    assert len(holds(bench, clock, 30)) == 1
    assert not bench.status.collapsed
