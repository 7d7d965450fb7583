"""Records as JSON and sizes as words, alike on the console, on a page and in a hook."""

import json
import math
from collections.abc import Mapping
from datetime import date
from pathlib import PurePath
from typing import Any

Record = Mapping[str, Any]


def plain(value: Any) -> Any:
    """`value` in JSON's own types, with None for what is not a finite number."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    return plain(value.tolist())


_STRICT = json.JSONEncoder(allow_nan=False)


def json_line(record: Record) -> str:
    try:
        return _STRICT.encode(record)
    except (ValueError, TypeError):
        return _STRICT.encode(plain(record))


def size_text(verdict: Record) -> str:
    """The crack's length or depth with its interval, or nothing where it is unknown."""
    key = "depth_mm" if verdict.get("depth_mm") is not None else "crack_mm"
    size, low, high = (plain(verdict.get(key + end)) for end in ("", "_low", "_high"))
    if size is None or (size == 0 and verdict["state"] != "cracked"):
        return ""
    digits = 2 if key == "depth_mm" else 1
    if verdict.get("at_least"):
        return f"at least {size:.{digits}f} mm"
    interval = "" if low is None or high is None else f" ({low:.{digits}f}-{high:.{digits}f})"
    return f"{size:.{digits}f} mm{interval}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
