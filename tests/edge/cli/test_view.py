import io

from edge.cli.view import open_view

VERDICT = {"rig": "r", "specimen": "[/red]", "path": "A1-S1", "cycles": 1000, "state": "healthy", "reason": ":cat:"}
NOTICE = {"rig": "r", "specimen": "[/red]", "path": "A1-S1", "topic": "crack", "alarm": "crack", "text": "[b]Crack."}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def last_frame(monkeypatch, *records):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.delenv("NO_COLOR", raising=False)
    view = open_view(terminal := Terminal(), as_json=False)
    for record in records:
        view.show(record)
    view.close()
    return terminal.getvalue().rpartition("Specimen")[2]


def test_the_live_view_keeps_each_paths_latest_verdict_and_markup_stays_text(monkeypatch):
    frame = last_frame(monkeypatch, VERDICT, VERDICT | {"cycles": 2000}, VERDICT | {"path": "A2-S2", "cycles": 3000})
    assert [text in frame for text in ("1,000", "2,000", "3,000", "[/red]", ":cat:")] == [False] + [True] * 4
    assert "\x1b[32mhealthy" in frame


def test_an_alarm_stays_in_view_until_reset_and_nothing_is_green_under_it(monkeypatch):
    raised = [VERDICT, NOTICE | {"event": "raised"}, VERDICT]
    frame = last_frame(monkeypatch, *raised)
    assert "ALARM [b]Crack." in frame
    assert "\x1b[32m" not in frame
    assert "ALARM" not in last_frame(monkeypatch, *raised, NOTICE | {"event": "reset"})


def test_the_next_specimen_replaces_the_last(monkeypatch):
    frame = last_frame(monkeypatch, VERDICT, NOTICE | {"event": "raised"}, VERDICT | {"specimen": "S2"})
    assert ("S2" in frame, "[/red]" in frame, "ALARM" in frame) == (True, False, False)


def test_a_pipe_gets_plain_lines():
    view = open_view(pipe := io.StringIO(), as_json=False)
    view.show(NOTICE | {"event": "raised", "cycles": 1000})
    assert pipe.getvalue() == "r  [/red]  1,000 cycles  ALARM raised:  [b]Crack.\n"
