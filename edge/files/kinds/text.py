"""Text files, told apart by what they hold, for their suffixes say little."""

from pathlib import Path

from edge.files.kinds.abaqus import X_LINE, read_abaqus
from edge.files.kinds.comsol import read_comsol
from edge.files.kinds.delimited import read_delimited
from edge.files.kinds.labview import read_labview
from edge.files.source import read_text
from edge.files.trace import Trace


def read(file: Path) -> list[Trace]:
    text = read_text(file)
    if text.startswith("LabVIEW Measurement"):
        return read_labview(file, text)
    if text.startswith("%") and ("COMSOL" in text[:1000] or text.startswith("% Model")):
        return read_comsol(file, text)
    if text.startswith(("\n", " ")) and X_LINE.search(text, 0, 100_000):
        return read_abaqus(file, text)
    return read_delimited(file, text)
