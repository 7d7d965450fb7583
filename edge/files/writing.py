"""Writing tables that a spreadsheet opens safely, and captures that read back exactly."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from edge.errors import InputError
from edge.files.kinds.arrays import FORMAT_VERSION
from firmware_bridge.capture import Capture

SENSOR, DRIVE = "volts", "drive"
_FORMULA = re.compile(r"'*[-=+@\t\r]")


class TableWriter:
    """CSV in which None is an empty cell, and text that a spreadsheet would run has an apostrophe before it."""

    def __init__(self, stream: TextIO, headers: Sequence[str]) -> None:
        self._writer = csv.writer(stream, lineterminator="\r\n")
        self._writer.writerow(headers)

    def add(self, row: Sequence[object]) -> None:
        self._writer.writerow([_cell(value) for value in row])


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def new_file(file: Path) -> Iterator[TextIO]:
    """A text file that appears whole or not at all. CSV starts with the mark by which Excel knows UTF-8."""
    draft = file.with_name(f"{file.name}.part")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("w", encoding="utf-8-sig" if file.suffix.lower() == ".csv" else "utf-8", newline="") as stream:
            yield stream
        draft.replace(file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Close it in other programs, or choose another place.") from error
    finally:
        if draft.is_file():
            draft.unlink()


def write_capture(file: Path, capture: Capture) -> None:
    """An .npz with the channels SENSOR and, if it was recorded, DRIVE."""
    arrays: dict[str, Any] = {
        SENSOR: capture.volts,
        DRIVE: capture.drive,
        "sample_rate_hz": capture.sample_rate_hz,
        "start_s": capture.start_s,
        "full_scale_v": capture.full_scale_v,
        "crackwatch_version": FORMAT_VERSION,
    }
    np.savez(file, **{name: value for name, value in arrays.items() if value is not None})
