"""Plain rows of numbers through simdjson, which converts them four times as fast as NumPy does.

JSON's numbers are a strict subset of Python's, so whatever passes here has the value that it would have otherwise.
"""

import threading
from collections.abc import Sequence

import numpy as np

from edge.files.trace import Values

try:
    import simdjson
except ImportError:  # it has no wheel for this Python
    simdjson = None  # type: ignore[assignment]

_NEWLINE, _SPACE, _PLUS, _COMMA, _CLOSE, _ZERO, _N, _A = b"\n +,]0NA"
_thread = threading.local()


def quick_numbers(text: str, separator: str, wanted: Sequence[int], width: int) -> Values | None:
    """Shape (rows, wanted), if each row has `width` cells: a number or NA where wanted, and nothing elsewhere."""
    if simdjson is None or "[" in text or not text.isascii():
        return None
    document = bytearray(f"[{text}\n", "ascii")
    codes = np.frombuffer(document, np.uint8)
    is_end = codes == _NEWLINE
    rows = np.count_nonzero(is_end)
    is_end |= codes == ord(separator)
    ends = is_end.nonzero()[0]
    if len(ends) != rows * width or (codes.take(ends[width - 1 :: width]) != _NEWLINE).any():
        return None
    if len(wanted) < width:
        grid, unwanted = ends.reshape(rows, width), [index for index in range(width) if index not in wanted]
        if (np.diff(ends, prepend=0).reshape(rows, width)[:, unwanted] > 1).any():
            return None
        codes[grid[:, unwanted]] = _SPACE
    if text.startswith("+") or f"{separator}+" in text[:200] or "\n+" in text[-200:]:
        starts = np.append(1, ends[:-1] + 1)
        codes[starts[(codes.take(starts) == _PLUS) & (codes.take(starts + 1, mode="clip") >= _ZERO)]] = _SPACE
    if len(wanted) < width:
        ends = grid[:, wanted].ravel()
    codes[ends if separator != "," else ends[len(wanted) - 1 :: len(wanted)]] = _COMMA
    codes[ends[-1]] = _CLOSE
    missing = None
    if "N" in text:
        missing = (codes == _N).nonzero()[0]
        if (codes[missing + 1] != _A).any():
            return None
        codes[missing], codes[missing + 1] = _ZERO, _SPACE

    if not hasattr(_thread, "parser"):
        _thread.parser = simdjson.Parser()
    try:
        numbers = np.frombuffer(_thread.parser.parse(document).as_buffer(of_type="d")).copy()
    except (ValueError, TypeError, RuntimeError):
        return None
    if len(numbers) != len(ends):
        return None
    if missing is not None:
        numbers[ends.searchsorted(missing)] = np.nan
    return numbers.reshape(rows, len(wanted))
