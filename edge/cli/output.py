"""What commands print: JSON Lines for programs, and lines and tables for people."""

import os
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import TextIO

from edge.formatting import Record, json_line, plain, size_text

COLOURS = {"baseline": "cyan", "healthy": "green", "cracked": "bold red", "fault": "bold yellow", "cross": "dim"}
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}


def print_json(record: Record) -> None:
    print_line(json_line(record))


def print_line(text: str) -> None:
    """Write and flush one line. What the stream's encoding lacks is escaped, never an error."""
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write((text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)) + "\n")
    sys.stdout.flush()


def print_notes(notes: Iterable[str]) -> None:
    """Remarks on the input, kept off standard output."""
    for note in notes:
        print(f"note: {printable(note)}", file=sys.stderr)


def printable(value: object) -> str:
    """Users' text on one line, with no character that a terminal would obey."""
    return "" if value is None else str(value).translate(_CONTROLS)


def verdict_cells(verdict: Record) -> tuple[str, ...]:
    """Specimen, path, cycles, state, probability, size and reason, as text."""
    cycles, probability = verdict.get("cycles"), plain(verdict.get("probability"))
    return (
        printable(verdict.get("specimen")),
        printable(verdict.get("path")),
        "" if cycles is None else f"{'~' if verdict.get('cycles_estimated') else ''}{cycles:,}",
        "cross" if verdict.get("fault") == "cross_path" else verdict["state"],
        "" if probability is None else f"{probability:.2f}",
        size_text(verdict),
        printable(verdict.get("reason")),
    )


def verdict_line(verdict: Record) -> str:
    specimen, path, cycles, state, probability, size, reason = verdict_cells(verdict)
    parts = (
        printable(verdict.get("rig")),
        specimen,
        path,
        cycles and f"{cycles:>9} cycles",
        f"{state:<8}",
        probability and f"p={probability}",
        size,
        reason,
    )
    return "  ".join(filter(None, parts)).rstrip()


def is_alarming(record: Record) -> bool:
    return "topic" in record and record["event"] in ("raised", "escalated")


def record_line(record: Record) -> str:
    """A verdict, an alarm's notice, or anything else that has a `text`."""
    if "state" in record:
        return verdict_line(record)
    cycles = record.get("cycles")
    parts = (
        record.get("rig"),
        record.get("specimen"),
        cycles is not None and f"{cycles:,} cycles",
        is_alarming(record) and f"ALARM {record['event']}:",
        record["text"] if "text" in record else json_line(record),
        record.get("unsaved") and "(not yet stored)",
    )
    return printable("  ".join(str(part) for part in parts if part))


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def print_verdicts(verdicts: Iterable[Record], as_json: bool) -> None:
    """Print each verdict as it comes. A terminal gets a table for each specimen."""
    if as_json or not is_terminal(sys.stdout):
        for verdict in verdicts:
            print_line(json_line(verdict) if as_json else verdict_line(verdict))
        return
    from rich.console import Console
    from rich.text import Text

    console, heading, width = Console(), None, 0
    for verdict in verdicts:
        specimen, path, cycles, state, probability, size, reason = verdict_cells(verdict)
        if specimen != heading or len(path) > width:
            heading, width = specimen, max(len(path), width, 5)
            titles = f"{'Path':<{width}}  {'Cycles':>11}  {'State':<8}  {'p':<4}  {'Crack':<20}  Reason"
            console.print(Text(f"\nSpecimen {specimen}\n{titles}", "bold"), soft_wrap=True)
        row = Text.assemble(f"{path:<{width}}  {cycles:>11}  ", (f"{state:<8}", COLOURS[state]))
        row.append(f"  {probability:<4}  {size:<20}  ")
        lines = textwrap.wrap(reason, max(console.width - len(row), 20))
        console.print(row.append(("\n" + " " * len(row)).join(lines)), soft_wrap=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns of plain text."""
    table = [list(headers), *([printable(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print_line("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
