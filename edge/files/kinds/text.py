"""Text files, told apart by what they hold, for their suffixes say little."""

from contextlib import closing
from pathlib import Path

from edge.files.kinds.abaqus import X_LINE, read_abaqus
from edge.files.kinds.comsol import read_comsol
from edge.files.kinds.delimited import read_delimited
from edge.files.kinds.labview import read_labview
from edge.files.source import read_pieces
from edge.files.trace import Trace


def read(file: Path) -> list[Trace]:
    with closing(read_pieces(file)) as rest:
        head = next(rest, "")
        if head.startswith("LabVIEW Measurement"):
            return read_labview(file, head + "".join(rest))
        if head.startswith("% Model") or (head.startswith("%") and "COMSOL" in head[:1000]):
            return read_comsol(file, head + "".join(rest))
        if head.startswith(("\n", " ")) and X_LINE.search(head[:100_000]):
            return read_abaqus(file, head + "".join(rest))
        return read_delimited(file, head, rest)
