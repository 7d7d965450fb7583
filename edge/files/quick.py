"""Plain rows of numbers through simdjson, which converts them three times as fast as NumPy does.

The rows become one JSON array by overwriting single bytes. JSON's numbers are a strict subset of Python's, so what
passes here has the value that it would have otherwise.
"""

import re
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edge.files.trace import Values

try:
    import simdjson
except ImportError:  # it has no wheel for this Python
    simdjson = None  # type: ignore[assignment]

Codes = NDArray[np.uint8]
Places = NDArray[np.intp]

_NEWLINE, _SPACE, _PLUS, _COMMA, _POINT, _CLOSE, _ZERO, _N, _A, _E = b"\n +,.]0NAe"
_LEADING_PLUS = re.compile(rb"[^eE]\+")
_NINETEEN_DIGITS = re.compile(rb"\.\d{18}e")
_thread = threading.local()


def quick_numbers(rows: str, separator: str, wanted: Sequence[int], width: int) -> Values | None:
    """Shape (rows, wanted), if each row has `width` cells: a number or NA where wanted, and nothing elsewhere."""
    if simdjson is None or "[" in rows:
        return None
    document = bytearray(f"[{rows}\n", "utf-8")
    codes = np.frombuffer(document, np.uint8)
    ends = _cell_ends(codes, ord(separator), width)
    if ends is None:
        return None
    if _LEADING_PLUS.search(document, 0, 100):
        signs = np.append(1, ends[:-1] + 1)
        codes[signs[(codes.take(signs) == _PLUS) & (codes.take(signs + 1, mode="clip") >= _ZERO)]] = _SPACE
    if _NINETEEN_DIGITS.search(document, 0, 60):
        _drop_last_digit(codes, ends)
    if len(wanted) < width and (ends := _without_empty_columns(codes, ends, wanted, width)) is None:
        return None
    if separator != "," and _COMMA in document:
        codes[codes == _COMMA] = _POINT
    codes[ends if separator != "," else ends[len(wanted) - 1 :: len(wanted)]] = _COMMA
    codes[ends[-1]] = _CLOSE
    missing = _zero_missing(codes, ends) if _N in document else None

    if not hasattr(_thread, "parser"):
        _thread.parser = simdjson.Parser()
    try:
        numbers = np.frombuffer(_thread.parser.parse(document).as_buffer(of_type="d"))
    except (ValueError, TypeError, RuntimeError):
        return None
    if len(numbers) != len(ends):
        return None
    if missing is not None:
        numbers[missing] = np.nan
    return numbers.reshape(-1, len(wanted))


def _cell_ends(codes: Codes, separator: int, width: int) -> Places | None:
    """Where each cell ends, if every row has `width` of them."""
    is_end = codes == _NEWLINE
    count = np.count_nonzero(is_end)
    is_end |= codes == separator
    ends = is_end.nonzero()[0]
    return ends if len(ends) == count * width and (codes.take(ends[width - 1 :: width]) == _NEWLINE).all() else None


def _without_empty_columns(codes: Codes, ends: Places, wanted: Sequence[int], width: int) -> Places | None:
    grid, unwanted = ends.reshape(-1, width), sorted(set(range(width)).difference(wanted))
    if (np.diff(ends, prepend=0).reshape(-1, width)[:, unwanted] > 1).any():
        return None
    codes[grid[:, unwanted]] = _SPACE
    return grid[:, wanted].ravel()


def _zero_missing(codes: Codes, ends: Places) -> Places:
    """Write each NA as a zero, and say which cells they were."""
    cells = (codes.take(ends - 1) == _A).nonzero()[0]
    places = ends.take(cells) - 2
    places = places[codes.take(places) == _N]
    codes[places], codes[places + 1] = _ZERO, _SPACE
    return cells


def _drop_last_digit(codes: Codes, ends: Places) -> None:
    """NumPy saves 19 digits, one more than simdjson takes at speed and two more than a double holds."""
    ends = ends[np.diff(ends, prepend=0) > 24]
    ends = ends[(codes.take(ends - 4) == _E) & (codes.take(ends - 23) == _POINT) & (codes.take(ends - 5) - _ZERO < 10)]
    exponents = np.ndarray(len(codes) - 3, "V4", codes, strides=(1,))
    exponents[ends - 5] = exponents[ends - 4]
    codes[ends - 1] = _SPACE
