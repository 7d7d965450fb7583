"""What a running monitor says about itself.

It is a small file beside the database: it changes every few seconds, need not survive a power cut, and has to be able
to say that the database cannot be written.
"""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

VERSION = 1
STALE_S = 60.0


class Live(NamedTuple):
    """`time` is when this was written by the PC's clock, and `rig_time` by the clock of the records, which in a demo is
    virtual. `stop_mm` is the stop's threshold, and None unless the stop is armed.
    """

    time: float
    running: bool
    waiting_for: str
    specimen: str | None = None
    paths: tuple[str, ...] = ()
    connected: bool = False
    load_kn: float | None = None
    cycles: int | None = None
    cycles_estimated: bool = False
    last_good_at: float | None = None
    stop_mm: float | None = None
    store_error: str | None = None
    problem: str | None = None
    rig_time: float | None = None
    hook_error: str | None = None


def write_live(file: Path, live: Live) -> None:
    """A failed write leaves the last one, which readers see growing stale."""
    draft = file.with_suffix(".part")
    with suppress(OSError):
        draft.write_text(json.dumps({"version": VERSION, **live._asdict()}), encoding="utf-8")
        draft.replace(file)


def read_live(file: Path) -> Live | None:
    try:
        fields = json.loads(_read(file))
        return Live(**fields | {"paths": tuple(fields["paths"])}) if fields.pop("version") == VERSION else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except PermissionError:  # on Windows, at the moment when it is replaced
        time.sleep(0.05)
        return file.read_bytes()
