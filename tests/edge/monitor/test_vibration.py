import pytest

from edge.errors import InputError

STOP = {"stop": {"armed": True, "at_mm": 1.5}, "hook": [{"kind": "output"}]}


@pytest.fixture
def beam(watch):
    def make(**settings):
        path = [{"name": "beam", "channel": 1}]
        return watch(lab={"vibration": True}, method="vibration", model="aluminium", path=path, **settings)

    return make


def test_depth_is_referred_to_the_beams_own_frequency_and_goes_through_store_alarm_and_stop(beam):
    rig = beam(**STOP)
    rig.lab.specimen._length_m *= 1.02
    baseline, healthy = rig.inspect(2)
    assert baseline.frequency_hz == pytest.approx(rig.lab.specimen.frequency_hz, rel=2e-3)
    assert (healthy.state, healthy.depth_mm) == ("healthy", 0.0)
    rig.crack(0.7)
    verdict = rig.inspect(3)[-1]
    assert verdict.depth_mm == pytest.approx(0.7, abs=0.3)
    assert rig.active() == ["crack"]
    assert rig.said[-1]["depth_mm"] == verdict.depth_mm
    assert "mm deep" in rig.said[-1]["text"]
    assert len(rig.store.verdicts.captures([verdict.id])[0][0].volts) == 4000
    assert rig.store.setups.model_path(verdict.model).is_file()
    rig.kill()
    rig.crack(2.0)
    rig.inspect(2)
    assert rig.lab.rig.stop


def test_beyond_the_deepest_training_row_it_reads_at_least(beam):
    rig = beam()
    rig.inspect()
    rig.crack(2.9)
    [verdict] = rig.inspect()
    assert (verdict.at_least, verdict.depth_mm, verdict.depth_mm_high) == (True, rig.monitor.method.limit_mm, None)


def test_a_stop_deeper_than_the_model_knows_is_refused(beam):
    with pytest.raises(InputError, match="model aluminium sizes cracks up to"):
        beam(**STOP | {"stop": {"armed": True, "at_mm": 6}})


def test_the_schedule_chooses_among_the_shakers_stops(beam):
    rig = beam(schedule={"every_cycles": 1000})
    assert [each.cycles for each in rig.inspect(3)] == [0, 1000, 2000]
    assert rig.lab.stand.shots == 3


@pytest.mark.parametrize("mode", ["shaker", "manual"])
def test_no_ring_down_is_taken_while_the_shaker_runs(beam, mode):
    rig = beam(hold={"mode": mode})
    rig.halt()
    rig.do("inspect")
    assert (rig.wait(100), rig.lab.stand.shots) == ([], 0)
    rig.resume()
    rig.wait(30)
    rig.do("inspect")
    assert rig.inspect()[0].state == "baseline"


def test_a_new_baseline_keeps_the_depth(beam):
    rig = beam()
    rig.inspect()
    rig.crack(1.0)
    rig.inspect(3)
    rig.do("baseline", reason="clamped again", crack_mm=1.0)
    _, verdict = rig.inspect(2)
    assert (verdict.state, verdict.depth_mm) == ("cracked", pytest.approx(1.0, abs=0.05))
