"""What users stored with a release opens whole.

`released/0.1.0` was written by that release, from the emulator, and must never be written again. The store ends with an
acknowledged crack alarm on specimen S2. `verdicts.jsonl` and `exported` also hold the two holds that came next.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

import crackwatch
from edge.cli.program import assemble
from edge.monitor.monitor import Monitor
from edge.store.store import create_store
from firmware_bridge.clock import VirtualClock

RELEASED = Path(__file__).parent / "released/0.1.0"
BUNDLE = "store/models/a2e0ae46ed90"
CALL = ("specimen", "path", "state", "probability", "crack_mm", "crack_mm_low", "crack_mm_high", "at_least", "alarming")


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


VERDICTS = lines((RELEASED / "verdicts.jsonl").read_text("utf-8"))
STORED, NEXT = VERDICTS[:-4], VERDICTS[-4:]


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    result = CliRunner().invoke(assemble("edge.cli", ""), [*arguments, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return lines(result.stdout)


def assert_alike(found, released, keys=None):
    """Later releases may add keys."""
    assert len(found) == len(released)
    for new, old in zip(found, released, strict=True):
        wanted = {key: old[key] for key in keys or old if key in old}
        for key, value in wanted.items():  # lengths are rounded to 0.01 mm
            assert new[key] == (pytest.approx(value, abs=0.011) if isinstance(value, float) else value), key


def rows(table):
    with closing(sqlite3.connect("store/rig.sqlite")) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(f"SELECT * FROM {table}")]


def test_a_store_exports_every_verdict():
    assert_alike(run("export", "--store", "store"), STORED)


def test_a_stores_captures_give_the_same_verdicts_again():
    assert_alike(run("rejudge", "--store", "store"), STORED, (*CALL, "depth_mm", "model"))


def test_a_store_keeps_its_alarm_and_campaign():
    [alarm] = run("alarms")
    assert "Crack on A1-S1" in alarm["message"]
    assert [(each["name"], each["outcome"]) for each in run("specimen", "list")] == [("S1", "run-out"), ("S2", None)]
    run("report", "--store", "store")
    page = Path("report.html").read_text("utf-8")
    assert all(text in page for text in ("B1", "S2 re-bonded", "Crack on A1-S1", "3.4 mm", "20 µm deep"))


class NextHolds(crackwatch.Driver):
    """The unit, giving the captures that followed the stored ones."""

    def __init__(self, settings, clock):
        super().__init__(settings, clock)
        self.left = list(zip(sorted(Path("exported").rglob("*.npz"))[-4:], NEXT, strict=True))

    def open(self):
        return crackwatch.Identity("emulated", "EMU-0001", "1", 2)

    def close(self):
        pass

    def signals(self):
        return crackwatch.Signals(temperature_c=self.left[0][1]["temperature_c"] if self.left else None)

    def capture(self, channel):
        return crackwatch.read_recording(self.left.pop(0)[0]).capture()


def test_a_run_goes_on_with_its_own_model_after_an_upgrade_retrains_the_shipped_one():
    card = Path(shutil.copytree(BUNDLE, "centre-hole"), "card.json")
    card.write_text(card.read_text().replace('"margin_mm": 0.06', '"margin_mm": 2.0'))
    assert crackwatch.load_bundle("centre-hole").identity != Path(BUNDLE).name
    text = Path("rig.toml").read_text().replace('mode = "load" ', 'mode = "manual" ')
    Path("rig.toml").write_text(text + '[[hook]]\nkind = "command"\nname = "mail"\ncommand = ["notify"]\n')
    settings, clock = crackwatch.read_settings("rig.toml"), VirtualClock(datetime(2025, 1, 6, 8, 8, tzinfo=UTC))
    before = {table: rows(table) for table in ("verdicts", "captures", "baselines", "alarms", "logbook", "outbox")}
    assert any(notice["status"] == "pending" for notice in before["outbox"])

    found = []
    driver = NextHolds(settings.unit, clock)
    with create_store(Path("store"), "rig") as store, Monitor(settings, store, clock, driver=driver) as monitor:
        for _ in range(2):
            monitor.apply(crackwatch.parse_action({"action": "inspect"}))
            found += [verdict.as_json() for verdict in monitor.step(20)]

    assert_alike(found, NEXT, (*CALL, "model", "baseline_id", "inspection", "id"))
    for table, old in before.items():
        assert_alike(rows(table)[: len(old)], old)


def test_a_bundle_replays_an_exported_manifest_to_the_stored_verdicts():
    found = run("replay", "exported/manifest.csv", "--model", BUNDLE)
    assert_alike(found, [each for each in VERDICTS if each["specimen"] == "S2"], (*CALL, "cycles"))


def test_a_depth_model_gives_the_same_depths():
    assert_alike(run("depth", "beams.csv", "--model", "ridge.json"), lines(Path("depths.jsonl").read_text()))


def test_the_settings_that_init_wrote_mean_the_same():
    rig, beam = crackwatch.read_settings("rig.toml"), crackwatch.read_settings("beam.toml")
    assert (rig.name, rig.model, rig.unit.port, rig.unit.burst) == ("rig", "centre-hole", "COM3", crackwatch.Burst())
    assert [(path.name, path.channel, path.length_mm) for path in rig.path] == [("A1-S1", 1, 160), ("A2-S2", 2, 160)]
    assert (rig.hold.mode, rig.load.to_kn(0.3), rig.alarms.confirm, rig.stop.armed) == ("load", 3, 3, False)
    assert (beam.vibration, beam.model, beam.hold.mode) == (True, "aluminium", "shaker")
