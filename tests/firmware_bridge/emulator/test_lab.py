import numpy as np
import pytest

from firmware_bridge.clock import VirtualClock
from firmware_bridge.emulator.beam import VOLTS_PER_MM
from firmware_bridge.emulator.lab import Lab


def play(bench, lab):
    while not lab.rig.finished:
        if bench.wait(100).hold:
            bench.release()


def packet_v(lab, channel):
    return np.abs(lab.stand.record(channel, 10e6, 4000)[300:520]).max()


def test_a_seed_reproduces_and_another_differs():
    def record(seed):
        with Lab(seed, VirtualClock()).driver() as driver:
            return driver.capture(1).volts.tobytes()

    assert record(4) == record(4) != record(5)


def test_every_seed_has_a_long_healthy_stretch_and_many_holds_from_1_to_3_mm(clock):
    sides = set()
    for seed in range(30):
        specimen, lengths = Lab(seed, clock).specimen, []
        for specimen.cycles in range(0, specimen.life_cycles, 500):  # noqa: B020
            lengths.append([specimen.true_crack_mm(channel) for channel in (1, 2)])
        sides.add(specimen.cracked_channel)
        cracked, other = np.transpose(lengths)[:: 1 if specimen.cracked_channel == 1 else -1]
        assert not other.any()
        assert (cracked == 0).sum() > 100
        assert ((cracked > 1) & (cracked < 3)).sum() >= 15
        assert (np.diff(cracked) >= 0).all()
        assert np.diff(cracked)[-1] > 3 * np.diff(cracked)[cracked[1:] < 1.5][-1]
    assert sides == {1, 2}


@pytest.mark.parametrize(("runout", "outcome", "arrives"), [(False, "fractured", False), (True, "run-out", True)])
def test_a_test_ends_unloaded_and_the_next_specimen_starts_afresh(clock, bench_on, runout, outcome, arrives):
    lab = Lab(1, clock, holds=6, runout=runout)
    bench = bench_on(lab, cycles_per_block=500)
    play(bench, lab)
    assert (lab.rig.outcome, bench.wait(30).collapsed, packet_v(lab, 1) > 0.02) == (outcome, True, arrives)
    lab.next_specimen()
    bench.correct_cycles(0)
    status = bench.wait(30)
    assert (status.hold, status.cycles, status.collapsed) == (True, 0, False)
    assert packet_v(lab, 1) > 0.02


def test_a_disc_comes_off_one_path_and_can_be_bonded_again(lab):
    lab.debond(1, over_holds=2)
    lab.specimen.cycles += 1000
    assert packet_v(lab, 1) < 0.01 < 0.04 < packet_v(lab, 2)
    lab.rebond(1)
    assert packet_v(lab, 1) > 0.04


@pytest.mark.parametrize(("sensor", "silent"), [(False, [1, 3]), (True, [1, 4])])
def test_a_disc_takes_its_cross_path_with_it(clock, sensor, silent):
    lab = Lab(1, clock, cross_paths=True)
    lab.debond(1, over_holds=0, sensor=sensor)
    lab.specimen.cycles += 1
    assert [channel for channel in (1, 2, 3, 4) if packet_v(lab, channel) < 0.01] == silent


def test_a_patient_rig_waits_at_its_hold_for_a_host(clock, bench_on):
    lab = Lab(1, clock, patient=True, hold_s=2, speed=100)
    clock.sleep(1000)
    bench = bench_on(lab, mode="load")
    assert bench.wait(5).cycles == 0
    bench.release()
    assert bench.wait(5).cycles == 500


def test_a_ring_down_has_the_beams_frequency_and_tip_motion(clock):
    lab = Lab(1, clock, vibration=True)
    with lab.driver() as driver:
        capture = driver.ringdown(1)
    spectrum = np.abs(np.fft.rfft(capture.volts, 200_000))
    assert spectrum.argmax() * capture.sample_rate_hz / 200_000 == pytest.approx(lab.specimen.frequency_hz, abs=0.03)
    assert capture.volts.max() / VOLTS_PER_MM == pytest.approx(12, abs=0.8)


def test_the_beam_softens_as_the_measured_aluminium_beams_do(clock, data):
    rows = np.loadtxt(data / "fleet2020" / "aluminium.csv", delimiter=",", skiprows=1)
    beam, errors = Lab(1, clock, vibration=True).specimen, []
    for beam.position_mm, beam._warm_c, frequency_hz, _, depth_mm in rows:
        beam.true_crack_mm = lambda channel, depth_mm=depth_mm: depth_mm
        errors.append(beam.frequency_hz / frequency_hz - 1)
    assert np.sqrt(np.mean(np.square(errors))) < 0.04
