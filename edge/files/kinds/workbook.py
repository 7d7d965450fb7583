"""A capture that was pasted into a spreadsheet."""

from pathlib import Path

from edge.files.kinds.delimited import read_delimited
from edge.files.sheets import read_sheets
from edge.files.trace import Trace


def read(file: Path) -> list[Trace]:
    """The sheet with the most rows."""
    rows = max((rows for _, rows in read_sheets(file)), key=len, default=[])
    return read_delimited(file, "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows))
