"""What every kind of capture file comes down to, before units and time are settled."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.files.units import find_unit, name_key, split_unit

Values = NDArray[np.float64]

_TIME_NAMES = {
    *("t", "tout", "x", "xaxis", "xvalue", "xvalues"),
    *("zeit", "temps", "tiempo", "tempo", "tijd", "czas", "время", "时间", "時間"),
}
_INDEX_NAMES = {
    *("", "index", "idx", "i", "n", "no", "nr", "sequence", "point", "points", "row", "unnamed0"),
    *("sample", "samples", "sampleno", "samplenumber", "sampleindex"),
}
_CHANNEL = re.compile(r"(ch|channel)\w\d?")


def sample_place(row: int) -> str:
    return f"sample {row + 1}"


@dataclass(frozen=True, slots=True, eq=False)
class Axis:
    """What a file says about time: a column of `times` in `unit`, a stated interval and start, both or neither.

    `counted` times are sample numbers. A `solver` chooses its own steps, so they are resampled and never a gap.
    """

    times: Values | None = None
    unit: str | None = None
    interval_s: float | None = None
    start_s: float = 0.0
    counted: bool = False
    solver: bool = False
    place: Callable[[int], str] = sample_place


class Trace(NamedTuple):
    """One channel. A value that is missing or no number is NaN."""

    name: str
    values: Values
    unit: str | None
    axis: Axis
    full_scale_v: float | None = None


Reader = Callable[[Path], list[Trace]]


@lru_cache(maxsize=1024)
def is_time_name(name: str) -> bool:
    key = name_key(split_unit(name)[0])
    return key in _TIME_NAMES or key.startswith("time") or key.endswith("time") or _is_seconds(name)


def from_columns(
    names: Sequence[str], units: Sequence[str | None], columns: Sequence[Values], stated: Axis
) -> list[Trace]:
    """Tell time and sample numbers from channels. A channel takes the time column on its left, or else the first."""
    axes: dict[int, Axis] = {}
    left_out = set()
    rivals = sum(map(is_time_name, names)) > 1  # such as time, x, y, z, or T for a temperature
    for index, (name, unit, column) in enumerate(zip(names, units, columns, strict=True)):
        key = name_key(split_unit(name)[0])
        unit = unit or split_unit(name)[1] or (name if _is_seconds(name) else None)
        timed = is_time_name(name) or _is_seconds(unit)
        if len(columns) == 1 or not (timed or (index == 0 and not _CHANNEL.fullmatch(key))):
            continue
        counts = _counts(column) and not _is_seconds(unit)
        if counts and not timed and any(map(is_time_name, names[1:])):
            left_out.add(index)
        elif counts or (key in _INDEX_NAMES and name and _rises(column) and not timed):
            axes[index] = replace(stated, times=column, counted=True)
        elif _is_seconds(unit) or (timed and key != "x" and not rivals) or (_rises(column) and not _is_volts(unit)):
            axes[index] = replace(stated, times=column, unit=unit or stated.unit)

    axis = next(iter(axes.values()), stated)
    traces: list[Trace] = []
    for index, (name, unit, column) in enumerate(zip(names, units, columns, strict=True)):
        if index in axes:
            axis = axes[index]
        elif index not in left_out:
            traces.append(Trace(name or f"ch{len(traces) + 1}", column, unit, axis))
    return traces


def _is_seconds(text: str | None) -> bool:
    return bool(text and (unit := find_unit(text)) and unit.base == "s")


def _is_volts(text: str | None) -> bool:
    return bool(text and (unit := find_unit(text)) and unit.base == "V")


def _counts(column: Values) -> bool:
    """Whether these are whole numbers that rise by one, but for any rows that are missing."""
    if len(column) < 2 or column[-1] - column[0] < len(column) - 1:
        return False
    steps = np.diff(column)
    return bool((column == np.rint(column)).all() and steps.min() == 1 and np.median(steps) == 1)


def _rises(column: Values) -> bool:
    """Whether a column without a name is time: it hardly ever falls, as no signal does."""
    steps = np.diff(column[np.isfinite(column)])
    return bool(np.count_nonzero(steps < 0) <= 0.002 * len(steps) < np.count_nonzero(steps > 0) - (len(steps) > 3))
