"""Text files, told apart by what they hold, for their suffixes say little."""

from pathlib import Path

from edge.files.kinds.delimited import read_delimited
from edge.files.source import read_text
from edge.files.trace import Trace


def read(file: Path) -> list[Trace]:
    return read_delimited(file, read_text(file))
