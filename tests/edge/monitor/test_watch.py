from datetime import timedelta

import pytest

from edge.errors import InputError

SHORT = {"no_hold_s": 150, "silence_s": 300}


@pytest.fixture
def rig(watch):
    rig = watch(alarms=SHORT)
    rig.inspect(2)
    return rig


def test_a_rig_that_never_holds_is_an_alarm_then_silence_and_both_clear_themselves(rig):
    rig.halt()
    rig.wait(140)
    assert rig.active() == []
    rig.wait(40)
    assert rig.active() == ["no_hold"]
    rig.wait(150)
    assert rig.active() == ["no_hold", "silence"]
    assert [path.condition for path in rig.status().paths] == ["not inspected"] * 2
    rig.resume()
    rig.inspect(2)
    assert rig.events("no_hold") == rig.events("silence") == ["raised", "cleared"]
    assert [alarm.status for alarm in rig.status().alarms] == ["returned"] * 2
    assert rig.status().problems == []
    rig.do("acknowledge")
    assert rig.store.alarms.open() == []


def test_a_rig_that_has_never_held_at_all_is_an_alarm_too(watch):
    rig = watch(alarms=SHORT)
    rig.halt()
    rig.wait(180)
    assert rig.active() == ["no_hold"]


def test_a_lost_unit_is_one_alarm_and_a_short_loss_is_none(rig):
    rig.lab.cable.vanish(rig.clock.monotonic(), 8)
    rig.wait(60)
    assert rig.events("unit_lost") == []
    rig.lab.cable.vanish(rig.clock.monotonic(), 220)
    rig.wait(200)
    assert rig.active() == ["unit_lost"]
    with pytest.raises(InputError, match="clears itself"):
        rig.do("reset", alarm_id=1)
    rig.inspect(3)
    assert rig.events("unit_lost") == ["raised", "cleared"]


def test_a_loose_cable_does_not_chatter(rig):
    for _ in range(8):
        rig.lab.cable.vanish(rig.clock.monotonic(), 70)
        rig.wait(200)
    assert rig.events("unit_lost") == ["raised", "cleared", "raised"]
    rig.wait(700)
    assert "unit_lost" not in rig.active()


def test_a_frozen_load_is_named_without_waiting_for_the_holds_limit(rig):
    rig.lab.stand.frozen_v = 0.3
    assert rig.wait(100) == []
    [alarm] = rig.store.alarms.open()
    assert alarm.kind == "no_hold"
    assert "frozen" in alarm.message


def test_a_sensor_fault_is_an_alarm_for_its_path_that_clears_itself(rig):
    rig.lab.debond(1, over_holds=0)
    rig.inspect(2)
    assert rig.active() == []
    assert rig.status().paths[0].condition == "cannot tell"
    rig.inspect()
    assert [(alarm.kind, alarm.path) for alarm in rig.store.alarms.open()] == [("sensor", "A")]
    for attached in [True, False, True, True, False, *[True] * 5]:
        assert rig.events("sensor") == ["raised"]
        rig.lab.specimen._debonding = {} if attached else {"A1": (-10, 1)}
        rig.inspect()
    assert rig.events("sensor") == ["raised", "cleared"]


def test_holds_that_give_only_faults_are_silence(rig):
    rig.lab.debond(1, over_holds=0)
    rig.lab.debond(2, over_holds=0)
    rig.wait(340)
    assert rig.active() == ["sensor", "sensor", "silence"]


def test_a_restart_neither_clears_silence_nor_starts_its_count_again(rig):
    rig.halt()
    for _ in range(5):
        rig.wait(100)
        rig.kill()
    rig.wait(100)
    assert rig.events("silence") == ["raised"]


def test_a_step_of_the_wall_clock_raises_nothing(rig):
    for hours in (30, -60):
        rig.clock.start += timedelta(hours=hours)
        rig.inspect(2)
    assert rig.store.alarms.all() == []


def test_a_pause_shelves_silence_for_its_time_across_a_restart(rig):
    rig.do("pause", minutes=10)
    rig.halt()
    rig.wait(300)
    rig.restart()
    rig.wait(280)
    assert rig.active() == []
    assert [path.level for path in rig.status().paths] == ["idle"] * 2
    rig.wait(60)
    assert rig.active() == ["no_hold", "silence"]


def test_a_pause_shelves_no_crack_alarm(rig):
    rig.do("pause", minutes=60)
    rig.crack(4.0)
    rig.inspect(3)
    assert rig.active() == ["crack"]


def test_a_collapse_latches_with_its_time_and_cycles_and_no_path_stays_green(watch):
    rig = watch(lab={"holds": 4}, alarms=SHORT)
    rig.inspect(3)
    assert [path.level for path in rig.status().paths] == ["ok", "ok"]
    rig.wait(600)
    [alarm] = rig.store.alarms.open()
    assert (alarm.kind, alarm.cycles) == ("fracture", rig.lab.rig.cycles)
    assert "Rig stopped or specimen fractured" in alarm.message
    collapsed_at = rig.clock.start.timestamp() + rig.lab.rig._since
    assert 0 < alarm.raised_at - collapsed_at < 45
    assert [path.level for path in rig.status().paths] == ["alarm", "alarm"]
    rig.do("acknowledge")
    rig.do("reset")
    assert "ok" not in [path.level for path in rig.status().paths]
    rig.wait(100)
    assert rig.events("fracture") == ["raised", "reset"]


def test_a_collapse_while_the_monitor_was_off_is_found(rig):
    rig.stop()
    rig.unload()
    rig.start()
    rig.wait(45)
    assert rig.active() == ["fracture"]


def test_unloading_in_a_pause_is_no_fracture_unless_it_outlasts_the_pause(rig):
    rig.do("pause", minutes=2)
    rig.unload()
    rig.wait(100)
    assert rig.active() == []
    rig.wait(60)
    assert rig.active() == ["fracture"]


def test_a_rig_running_with_no_specimen_is_an_alarm(rig):
    rig.do("finish", outcome="run-out")
    assert rig.wait(200) == []
    assert "no specimen has been started" in rig.status().problems[0]
    rig.do("start", name="late")
    assert rig.active() == []


def test_a_disk_running_low_is_an_alarm_that_no_pause_shelves(watch):
    rig = watch(alarms={"disk_low_mb": 1e12})
    rig.do("pause", minutes=60)
    assert rig.inspect()[0].state == "baseline"
    assert rig.active() == ["disk_low"]
    rig.restart(alarms={"disk_low_mb": 0})
    rig.wait(70)
    assert rig.events("disk_low") == ["raised", "cleared"]
