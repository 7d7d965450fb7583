"""What users stored with a release opens whole. Each folder was written by its release, and never will be again."""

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

TABLES = ("verdicts", "captures", "baselines", "alarms", "logbook", "outbox")


class NextHolds(crackwatch.Driver):
    """The unit, giving the captures that followed the stored ones."""

    def __init__(self, settings, clock, verdicts):
        super().__init__(settings, clock)
        self.left = list(zip(sorted(Path("exported").rglob("*.npz"))[-len(verdicts) :], verdicts, strict=True))

    def open(self):
        return crackwatch.Identity("emulated", "EMU-0001", "1", 4)

    def close(self):
        pass

    def signals(self):
        return crackwatch.Signals(temperature_c=self.left[0][1]["temperature_c"] if self.left else None)

    def capture(self, channel):
        return crackwatch.read_recording(self.left.pop(0)[0]).capture()

    def set_output(self, line, on):
        pass


class Release:
    """A copy of a release's folder, as the working directory. `verdicts` also has the holds after the stored ones.

    Numbers may differ from the release's by this `share`.
    """

    call = (
        "specimen",
        "path",
        "state",
        "probability",
        "crack_mm",
        "crack_mm_low",
        "crack_mm_high",
        "at_least",
        "alarming",
    )

    def __init__(self, share):
        self.verdicts, self.share = self.lines("verdicts.jsonl"), share

    def lines(self, file):
        return [json.loads(line) for line in Path(file).read_text("utf-8").splitlines()]

    def run(self, *arguments):
        result = CliRunner().invoke(assemble("edge.cli", ""), [*arguments, "--json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    def assert_alike(self, found, released, keys=None):
        """Later releases may add keys."""
        assert len(found) == len(released)
        for new, old in zip(found, released, strict=True):
            wanted = {key: old[key] for key in keys or old if key in old}
            for key, value in wanted.items():  # lengths are rounded to 0.01 mm
                assert new[key] == (pytest.approx(value, self.share, 0.011) if isinstance(value, float) else value), key

    def rows(self, table):
        with closing(sqlite3.connect("store/rig.sqlite")) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(f"SELECT * FROM {table}")]

    def assert_goes_on(self, following):
        """A run on the store gives the verdicts that the release went on to give, and changes no stored row."""
        settings, clock = crackwatch.read_settings("rig.toml"), VirtualClock(datetime(2025, 1, 6, 8, 8, tzinfo=UTC))
        settings = settings.model_copy(
            update={"hold": settings.hold.model_copy(update={"mode": "manual", "poll_s": 0.1})}
        )
        before, found = {table: self.rows(table) for table in TABLES}, []
        driver = NextHolds(settings.unit, clock, following)
        with create_store(Path("store"), "rig") as store, Monitor(settings, store, clock, driver=driver) as monitor:
            for _ in range(len(following) // len(settings.path)):
                monitor.apply(crackwatch.parse_action({"action": "inspect"}))
                found += [verdict.as_json() for verdict in monitor.step(20)]
        self.assert_alike(found, following, (*self.call, "model", "baseline_id", "inspection", "id"))
        for table, old in before.items():
            self.assert_alike(self.rows(table)[: len(old)], old)


@pytest.fixture
def release(request, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / request.module.VERSION, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Release(getattr(request.module, "SHARE", 0))
