"""LabVIEW's .lvm, through lvm_read's parser of text. Its reader of files would write and load a pickle."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from edge.errors import InputError
from edge.files.source import check_values, read_as
from edge.files.trace import Axis, Trace

_SPECIAL_BLOCK = re.compile(
    r"^\*\*\*Start_Special\*\*\*.*\n(?:(?!\*\*\*).*\n)*\*\*\*End_Special\*\*\*.*\n", re.MULTILINE
)
_BLANK_LINES = re.compile(r"\n(?:[ \t,]*\n)+(?=Channels|Notes|Test_|UUT_)")


def read_labview(file: Path, text: str) -> list[Trace]:
    """Segments that go on where the last ended are joined. Any other is a record of its own."""
    from lvm_read import read_str

    separator = "," if re.search(r"^Separator,Comma", text[:1000], re.MULTILINE) else "\t"
    check_values(file, text.count(separator))
    text = _BLANK_LINES.sub("\n\n", _SPECIAL_BLOCK.sub("", re.sub(r"(?m)(?<! ) +$", "", text).rstrip() + "\n"))
    records: list[list[list[Trace]]] = []
    with read_as(file, "a LabVIEW measurement file"):
        parsed = read_str(text, separator)
        for index in range(parsed["Segments"]):
            traces = _segment(file, parsed[index])
            if records and _goes_on(records[-1][-1], traces):
                records[-1].append(traces)
            else:
                records.append([traces])
    return [_joined(parts) for segments in records for parts in zip(*segments, strict=True)]


def _segment(file: Path, segment: dict[str, Any]) -> list[Trace]:
    """The facts of a channel are in its column of the header, less the first."""
    names, data = segment["Channel names"], np.atleast_2d(segment["data"])
    shift = names[0] == "X_Value"
    traces, times = [], None
    for index, (name, values) in enumerate(zip(names, data.T, strict=False)):
        if name == "X_Value":
            times = values
        elif name != "Comment" and (known := np.flatnonzero(~np.isnan(values))).size:
            unit, dimension, start_s, interval_s, samples = (
                next(iter(segment.get(key, [])[index - shift :]), None)
                for key in ("Y_Unit_Label", "X_Dimension", "X0", "Delta_X", "Samples")
            )
            if dimension and dimension != "Time":
                raise InputError(f"{file}: {name} runs along {dimension}, not time. Export the waveform itself.")
            count = samples if samples == known[-1] + 1 else len(values)  # a channel may be shorter than the others
            # A step of exactly 1 is LabVIEW's default for data that were given no timing.
            interval_s = None if interval_s in (None, 1) else float(interval_s)
            axis = Axis(unit="s", interval_s=interval_s, start_s=float(np.nan_to_num(start_s or 0)))
            if times is not None and not np.isnan(times[:count]).all():
                axis = replace(axis, times=times[:count], counted=bool((np.diff(times[:count]) == 1).all()))
            traces.append(Trace(name, values[:count], unit or None, axis))
    return traces


def _goes_on(before: list[Trace], after: list[Trace]) -> bool:
    if not after or [trace.name for trace in before] != [trace.name for trace in after]:
        return False
    old, new = before[0].axis, after[0].axis
    if not old.interval_s or old.interval_s != new.interval_s or (old.times is None) != (new.times is None):
        return False
    old_start_s, new_start_s = (axis.start_s if axis.times is None else axis.times[0] for axis in (old, new))
    return abs((new_start_s - old_start_s) / old.interval_s - len(before[0].values)) < 0.5


def _joined(parts: tuple[Trace, ...]) -> Trace:
    times = [part.axis.times for part in parts if part.axis.times is not None]
    axis = replace(parts[0].axis, times=np.concatenate(times) if len(times) == len(parts) else None)
    return parts[0]._replace(values=np.concatenate([part.values for part in parts]), axis=axis)
