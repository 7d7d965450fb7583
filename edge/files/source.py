"""Opening a user's file, and the limits on what is read."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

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


def read_text(file: Path) -> str:
    """The file as UTF-8, with every kind of line end as a newline. A byte that is not UTF-8 becomes U+FFFD."""
    try:
        text = file.read_bytes().decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Close it in other programs, and check who may read it.") from error
    if text.count("\0", 0, 1000) > min(len(text), 1000) / 20:
        raise InputError(f"{file}: this is binary or UTF-16, not UTF-8 text. Save it as CSV (UTF-8).")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text


@contextmanager
def read_as(file: Path, kind: str) -> Iterator[None]:
    """Name the file when a library fails on it. On a damaged file they raise errors of every type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{file}: cannot be read as {kind} ({error}). Save or copy it again.") from error
