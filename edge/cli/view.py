"""How a running test is shown: JSON Lines, plain lines, or a live view in a terminal."""

import time
from collections.abc import Callable
from typing import Any, TextIO

from edge.cli.output import COLOURS, Record, is_terminal, json_line, printable, record_line, verdict_cells

_REDRAW_S = 0.2


class Lines:
    """One flushed line a record."""

    def __init__(self, stream: TextIO, line: Callable[[Record], str]) -> None:
        self._stream = stream
        self._line = line

    def show(self, record: Record) -> None:
        self._stream.write(self._line(record) + "\n")
        self._stream.flush()

    def refresh(self, activity: Callable[[], dict[str, str]]) -> None:
        pass

    def close(self) -> None:
        pass


class LiveView:
    """Events scroll by. Below them stand each path's latest verdict, the open alarms and what each rig is doing.

    All text goes to Rich as `Text`, which is never read as markup.
    """

    def __init__(self, stream: TextIO) -> None:
        from rich.console import Console
        from rich.live import Live

        console = Console(file=stream, markup=False, emoji=False, highlight=False)
        self._live = Live(console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False)
        self._verdicts: dict[tuple[Any, ...], Record] = {}
        self._alarms: dict[tuple[Any, ...], Record] = {}
        self._activity: dict[str, str] = {}
        self._drawn_at = 0.0
        self._live.start()

    def show(self, record: Record) -> None:
        from rich.text import Text

        rig, specimen = record.get("rig"), record.get("specimen")
        if "state" in record:
            for shown in (self._verdicts, self._alarms):
                for key, kept in list(shown.items()):
                    if key[0] == rig and kept.get("specimen") not in (specimen, None):
                        del shown[key]
            self._verdicts[rig, specimen, record["path"]] = record
        else:
            style = ""
            if "topic" in record:
                key = (rig, record["alarm"], record.get("path"))
                if record["event"] in ("raised", "escalated"):
                    self._alarms[key], style = record, _alarm_style(record)
                else:
                    self._alarms.pop(key, None)
            self._live.console.print(Text(record_line(record), style))
        if time.monotonic() - self._drawn_at >= _REDRAW_S:
            self._draw()

    def refresh(self, activity: Callable[[], dict[str, str]]) -> None:
        self._activity = activity()
        self._draw()

    def close(self) -> None:
        self._activity = {}
        self._draw()
        self._live.stop()

    def _draw(self) -> None:
        from rich import box
        from rich.console import Group
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        several = len({key[0] for key in self._verdicts}) > 1
        for header in ["Rig"] * several + ["Specimen", "Path", "Cycles", "State", "p", "Crack", "Reason"]:
            table.add_column(header, justify="right" if header == "Cycles" else "left", no_wrap=header != "Reason")
        alarmed = {(key[0], key[2]) for key in self._alarms}
        for (rig, _, path), verdict in self._verdicts.items():
            cells = [Text(cell) for cell in verdict_cells(verdict)]
            if verdict["state"] != "healthy" or not alarmed & {(rig, path), (rig, None)}:
                cells[3].stylize(COLOURS[verdict["state"]])
            table.add_row(*[Text(printable(rig))] * several, *cells)
        alarms = [Text(f"ALARM {printable(alarm['text'])}", _alarm_style(alarm)) for alarm in self._alarms.values()]
        activity = [Text(printable(f"{rig}: {text}")) for rig, text in self._activity.items()]
        self._live.update(Group(*[table] * bool(self._verdicts), *alarms, *activity), refresh=True)
        self._drawn_at = time.monotonic()


def _alarm_style(notice: Record) -> str:
    return COLOURS["fault" if notice["topic"] == "equipment" else "cracked"]


def open_view(stream: TextIO, as_json: bool) -> Lines | LiveView:
    if as_json:
        return Lines(stream, json_line)
    return LiveView(stream) if is_terminal(stream) else Lines(stream, record_line)
