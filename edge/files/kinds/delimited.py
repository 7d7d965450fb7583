"""Delimited text as oscilloscopes, loggers and spreadsheets save it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from edge.files.block import read_block, without_footer
from edge.files.cells import split_line
from edge.files.kinds.headings import headings_above, headings_beside
from edge.files.kinds.layout import end_of_rows, find_preamble, find_shape, line_at, starts_settings
from edge.files.kinds.preamble import stated_axis, statements
from edge.files.source import check_rows, check_values
from edge.files.trace import Trace, from_columns, sample_place
from edge.files.units import name_key


def read_delimited(file: Path, head: str, rest: Iterable[str] = ()) -> list[Trace]:
    """The layout is found in `head`, the first run of lines."""
    end = end_of_rows(head)
    shape = find_shape(file, head, end)
    above, start = find_preamble(file, head, end, shape)
    first = split_line(line_at(head, start), shape.separator)
    facts = statements(above, shape.separator)
    if starts_settings(first[0]):
        names, units, wanted = headings_beside(head[start : start + 20_000], shape, facts)
    else:
        names, units, wanted = headings_above(file, above, first, shape, facts)
    width = max(shape.width, len(first), wanted[-1] + 1)
    check_rows(file, len(wanted))
    pieces = without_footer(chain([head[start:]], rest), end_of_rows)
    columns, place = read_block(file, pieces, len(above) + 1, shape.separator, wanted, width)
    if len(columns) > max(len(columns[0]), 32) and len(columns[0]) <= 16 and not any(names):  # a record on each row
        columns, place = columns.T, sample_place
        names, units = [""] * len(columns), [None] * len(columns)
    check_values(file, 0, len(columns))

    by_key = {name_key(name): values for name, values in facts.items()}
    time_unit = next((by_key[key][0] for key in ("horizontalunits", "hunit", "xunits") if key in by_key), None)
    stated = stated_axis({name: values[0] for name, values in facts.items()})
    traces = from_columns(names, units, list(columns), replace(stated, unit=time_unit, place=place))
    vertical = next((by_key[key] for key in ("verticalunits", "vunit", "yunits") if key in by_key), [])
    vertical = [unit for unit in vertical if unit and name_key(unit) != "verticalunits"]
    if len(vertical) == len(traces):
        traces = [trace._replace(unit=trace.unit or unit) for trace, unit in zip(traces, vertical, strict=True)]
    return traces
