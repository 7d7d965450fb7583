"""Text files, told apart by what they hold, for their suffixes say little."""

from pathlib import Path

from edge.files.kinds.abaqus import X_LINE, read_abaqus
from edge.files.kinds.comsol import read_comsol
from edge.files.kinds.delimited import read_delimited
from edge.files.kinds.labview import read_labview
from edge.files.source import as_text, read_lines
from edge.files.trace import Trace


def read(file: Path) -> list[Trace]:
    data = read_lines(file)
    head = as_text(data[:1000])
    if head.startswith("LabVIEW Measurement"):
        return read_labview(file, as_text(data))
    if head.startswith("%") and ("COMSOL" in head or head.startswith("% Model")):
        return read_comsol(file, as_text(data))
    if head.startswith(("\n", " ")) and X_LINE.search(as_text(data[:100_000])):
        return read_abaqus(file, as_text(data))
    return read_delimited(file, data)
