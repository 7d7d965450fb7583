"""Opening a user's file, and the limits on what is read."""

import stat
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import InputError

MOST_BYTES = 1_000_000_000
MOST_VALUES = 50_000_000
MOST_CHANNELS = 4096
_PIECE = 1 << 19  # characters, which bounds the memory and what one odd cell slows down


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


def check_rows(file: Path, columns: int) -> None:
    """Count a long text file's lines before any is parsed. A value takes at least two bytes."""
    if file.stat().st_size > 2 * MOST_VALUES:
        check_values(file, columns * sum(piece.count("\n") for piece in read_pieces(file)))


def read_pieces(file: Path) -> Generator[str, None, None]:
    """A text file in runs of whole lines. Every line end is a newline, and a byte that is not UTF-8 is U+FFFD."""
    try:
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            while piece := stream.read(_PIECE):
                yield piece + stream.readline()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Close it in other programs, and check who may read it.") from error


def read_text(file: Path) -> str:
    return "".join(read_pieces(file))


@contextmanager
def read_as(file: Path, kind: str) -> Iterator[None]:
    """Name the file when a library fails on it. On a damaged file they raise errors of every type."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{file}: cannot be read as {kind} ({error}). Save or copy it again.") from error
