"""Opening a user's file, and the limits on what is read."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from edge.errors import InputError

MOST_BYTES = 1_000_000_000
MOST_VALUES = 50_000_000
MOST_CHANNELS = 4096


def check_file(file: Path) -> None:
    """Refuse what is missing, empty, too large or no ordinary file, before anything is read."""
    try:
        status = file.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', error)}. Check the name and the folder.") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{file}: this is not a file. Name the file itself.")
    if not status.st_size:
        raise InputError(f"{file}: the file is empty. Save or export it again.")
    check_bytes(file, status.st_size)


def check_bytes(file: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{file}: {size / 1e6:.0f} MB is past the limit of {MOST_BYTES // 10**6} MB. Export less of it."
        )


def check_values(file: Path, count: int, channels: int = 1) -> None:
    if count > MOST_VALUES:
        raise InputError(f"{file}: {count:,} values are past the limit of {MOST_VALUES:,}. Export a shorter record.")
    if channels > MOST_CHANNELS:
        raise InputError(
            f"{file}: {channels:,} columns are past the limit of {MOST_CHANNELS}. Put each sample on a row."
        )


def read_lines(file: Path) -> bytes:
    """A text file's bytes, with every kind of line end as a newline."""
    try:
        with file.open("rb", buffering=0) as stream:
            data = stream.read()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Close it in other programs, and check who may read it.") from error
    if data.count(0, 0, 400) > min(len(data), 400) / 20:
        raise InputError(f"{file}: this is binary or UTF-16, not UTF-8 text. Save it as CSV (UTF-8).")
    if b"\r" not in data:
        return data
    if b"\n" not in data:
        return data.replace(b"\r", b"\n")
    # Dropping each CR and counting the pairs is several times as fast as replacing pairs.
    dropped = data.replace(b"\r", b"")
    pairs = (np.frombuffer(data, "<u2", (len(data) - odd) // 2, odd) == 0x0A0D for odd in (0, 1))
    if sum(map(np.count_nonzero, pairs)) == len(data) - len(dropped):
        return dropped
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def as_text(data: bytes) -> str:
    """A byte that is not UTF-8 becomes U+FFFD."""
    return data.decode(errors="replace").removeprefix("\ufeff")


@contextmanager
def read_as(file: Path, kind: str) -> Iterator[None]:
    """Name the file when a library fails on it. On a damaged file they raise errors of every type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{file}: cannot be read as {kind} ({error}). Save or copy it again.") from error
