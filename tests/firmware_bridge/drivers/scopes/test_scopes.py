"""What holds for each of the three scope drivers, on the vendor's real Python package."""

import socket
from dataclasses import replace

import numpy as np
import pytest

from edge.api.doctor.doctor import examine
from edge.api.doctor.instruments import list_instruments
from edge.monitor.monitor import Monitor
from edge.settings.rig import read_settings
from edge.store.store import create_store
from firmware_bridge.drivers.contract import check_driver
from firmware_bridge.drivers.registry import make_driver
from firmware_bridge.drivers.scopes import relay
from firmware_bridge.errors import UnitLost, UnitRefused, WrongUnit
from firmware_bridge.rig.bench import Bench
from firmware_bridge.settings import UnitSettings

every_driver = pytest.mark.parametrize("driver", ["visa", "picoscope", "tiepie"])
one_box = pytest.mark.parametrize("driver", ["picoscope", "tiepie"])


def problems(findings):
    return [each for each in findings if each.result == "problem"]


@every_driver
def test_it_keeps_the_contract(rig_with, driver):
    assert check_driver(rig_with(driver).driver) == []


@every_driver
def test_from_init_through_doctor_to_a_crack_alarm(rig_with, clock, driver):
    rig = rig_with(driver, {"dwell_s = 1.0": "dwell_s = 0.25"}, hold_s=600, holds=70)
    rig.leads.volts_per_volt = 0.03
    assert problems(examine(rig.settings, clock)) == []
    settings = read_settings(rig.file)
    assert 0.01 < settings.unit.options["range_v"] < 0.2
    with (
        create_store(settings.store_folder, settings.name, "live") as store,
        Monitor(settings, store, clock) as monitor,
    ):
        while not (rig.lab.rig.finished or monitor.campaign.board.active("crack")):
            if verdicts := monitor.step():
                assert "fault" not in {each.state for each in verdicts}
                rig.lab.rig.done = True
                monitor.bench.wait(0.2)
    assert 0 < rig.lab.specimen.true_crack_mm(rig.lab.specimen.cracked_channel) < 4.5


@every_driver
def test_loopback_finds_the_burst_at_its_height_on_every_channel(rig_with, clock, driver):
    rig = rig_with(driver)
    rig.leads.loopback = True
    findings = [each for each in examine(rig.settings, clock, loopback=True) if each.check == "loopback"]
    assert [each.result for each in findings] == ["ok"] * len(rig.settings.path)
    peak_v = float(findings[0].text.split("peak of ")[1].split()[0])
    assert peak_v == pytest.approx(0.976 * rig.settings.unit.options["drive_v"], rel=0.02)


@pytest.mark.parametrize(
    ("driver", "mode"), [("visa", "trigger"), ("tiepie", "trigger"), ("picoscope", "trigger"), ("picoscope", "cycling")]
)
def test_it_fires_while_the_rig_cycles_and_refuses_the_wrong_load(rig_with, clock, driver, mode):
    edits = {'mode = "load"': f'mode = "{mode}"', "load_kn = 3.0": "load_kn = 28.0"}
    rig = rig_with(driver, edits, no_holds=True, speed=1)
    with Bench(rig.settings.unit, rig.settings.load, rig.settings.hold, clock) as bench:
        assert bench.wait(10).hold
        assert bench.capture(1).volts.max() > 0.01
        assert bench.burst_kn == pytest.approx(28.1, abs=0.3)
        if mode == "trigger":
            rig.lab.rig.procedure = replace(rig.lab.rig.procedure, trigger_kn=15)
            assert "fired at 15." in str(bench.record([1])[0])
        rig.lab.rig.stop = True
        assert "that the rig is cycling" in str(bench.record([1])[0])


@one_box
def test_an_unplugged_scope_is_lost_and_found_again(rig_with, clock, driver):
    rig = rig_with(driver, hold_s=600)
    with Bench(rig.settings.unit, rig.settings.load, rig.settings.hold, clock) as bench:
        assert bench.wait(10).hold
        rig.device.plugged = False
        with pytest.raises(UnitLost, match="cable"):
            bench.capture(1)
        assert not bench.wait(5).connected
        rig.device.plugged = True
        assert bench.wait(30).hold


@every_driver
def test_only_the_named_unit_is_accepted(rig_with, driver):
    with pytest.raises(WrongUnit if driver == "visa" else UnitLost):
        rig_with(driver, {"cycles = 5\n": 'cycles = 5\nidentity = "another"\n'}).driver.open()


@one_box
def test_doctor_lists_the_scope_and_searches_no_network(rig_with, monkeypatch, driver):
    rig = rig_with(driver)
    sockets = []
    monkeypatch.setattr(socket, "socket", lambda *kind: sockets.append(kind))
    assert ("JO123/0045" if driver == "picoscope" else "HS5 29619") in list_instruments().text
    assert not (sockets or getattr(rig.device, "searched_network", False))


def test_a_record_that_comes_twice_is_refused(rig_with):
    rig = rig_with("picoscope")
    with rig.driver:
        rig.driver.capture(1)
        rig.device.GetValues = lambda *arguments: None
        with pytest.raises(UnitLost, match="last record again"):
            rig.driver.capture(1)


@pytest.mark.parametrize("series", ["3000a", "2000a"])
def test_the_older_picoscopes_take_their_own_arguments(rig_with, series):
    assert check_driver(rig_with("picoscope", {'series = "5000a"': f'series = "{series}"'}).driver) == []


def test_two_sensors_on_one_actuator_share_a_burst(rig_with):
    edits = {"load_input = 2": "", "channels = [{ output = 1, input = 1 }]\n": "channels = [{}, { input = 2 }]\n"}
    rig = rig_with("tiepie", edits | {"# averages = 1": "averages = 3"})
    rig.leads.sensors, rig.leads.load_input = {1: {1: 1}, 2: {1: 2}}, None
    starts, start = [], rig.device.generator_start
    rig.device.generator_start = lambda handle: starts.append(start(handle))
    with rig.driver:
        assert all(each.volts.max() > 0.03 for each in rig.driver.capture_all([1, 2]))
    assert len(starts) == 3


@pytest.mark.parametrize("stuck", [False, True])
def test_a_relay_gives_one_output_two_paths_and_doctor_sees_it_stick(rig_with, clock, monkeypatch, stuck):
    second = '[[path]]\nname = "A2-S2"\nchannel = 2\n[schedule]'
    edits = {"channels = [{ output = 1, input = 1 }]\n": "", "# channels": "channels", "# relay": "relay"}
    rig = rig_with("picoscope", edits | {"\n[schedule]": f"\n{second}"}, hold_s=600)
    monkeypatch.setattr(relay.SerialLink, "open", lambda link, port: None)
    monkeypatch.setattr(
        relay.SerialLink, "write", lambda link, data: setattr(rig.leads, "position", 1 if stuck else 1 + data[2])
    )
    findings = list(examine(rig.settings, clock))
    assert problems(findings) == []
    assert any("same signal" in each.text for each in findings) == stuck


@pytest.mark.parametrize("volts_per_volt", [0.01, 3.0])
def test_doctor_fits_the_range_once_and_keeps_the_comments(rig_with, clock, volts_per_volt):
    rig = rig_with("picoscope", hold_s=600)
    rig.leads.volts_per_volt = volts_per_volt * 5
    before = rig.file.read_text(encoding="utf-8").splitlines()
    assert problems(examine(rig.settings, clock)) == []
    after = rig.file.read_text(encoding="utf-8").splitlines()
    assert [line.split()[0] for line in after if line not in before] == ["range_v"]
    assert set(before) <= set(after)
    with make_driver(read_settings(rig.file).unit, clock) as driver:
        capture = driver.capture(1)
    assert 0.15 < np.abs(capture.volts).max() / capture.full_scale_v < 0.6


def test_a_range_is_not_fitted_to_a_dead_sensor(rig_with, clock):
    rig = rig_with("picoscope", hold_s=600)
    rig.leads.sensors = {}
    assert [each.check for each in problems(examine(rig.settings, clock))] == ["path A1-S1"]
    assert "range_v" not in read_settings(rig.file).unit.options


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"load_input": 1}, "two jobs"),
        ({"channels": [{}, {}]}, "same output and input"),
        ({"channels": [{}, {"output": 2}]}, "add a relay"),
        ({"relay": {"port": "COM5", "positions": ["on"]}}, "positions"),
    ],
)
def test_wiring_that_cannot_be_is_refused(clock, options, complaint):
    with pytest.raises(UnitRefused, match=complaint):
        make_driver(UnitSettings(driver="tiepie", port="USB", options=options), clock)
