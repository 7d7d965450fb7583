"""Delimited text as oscilloscopes, loggers and spreadsheets save it."""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.files.block import read_block
from edge.files.cells import SPACES, is_missing, split_line, to_number
from edge.files.kinds.preamble import is_timing_name, stated_axis, statements
from edge.files.source import as_text, check_values
from edge.files.trace import Trace, from_columns, sample_place
from edge.files.units import find_unit, name_key

_MOST_PREAMBLE_LINES = 2000
_SAMPLED_LINES = 5
_COMMA_NUMBER = re.compile(r"\s*[-+]?\d+(,\d+)?([eE][-+]?\d+)?\s*")
_NO_INTEGER = re.compile(r"^\s*-0,|,0\d|,\d+[eE]")
_WORD = re.compile(r"[^\W\d]")
_NOT_A_NUMBER = re.compile(r"(?i)#[a-z][\w/]*[!?]?|[-+]?(inf|infinity|∞)")
_RIGOL_NAME = re.compile(r"(CH\d)(m?V)")
_FOOTER = re.compile(r"(?i)```|[#%]\s|\*\*\*|(total|sum|mean|average|end)\b")
_HAS_NUMBER = re.compile(r"(?:^|[\s,;\"])[-+\u2212]?\.?\d")
_BRACKETS = "()[] "


class Shape(NamedTuple):
    """How the rows are split, which of their cells hold numbers, and how many cells they have."""

    separator: str
    numeric: list[int]
    width: int
    labelled: bool = False  # each row starts with a word


def read_delimited(file: Path, data: bytes) -> list[Trace]:
    end = _end_of_rows(data)
    shape = _shape(file, data, end)
    above, start = _preamble(file, data, end, shape)
    first = split_line(_line_at(data, start), shape.separator)
    facts = statements(above, shape.separator)
    if first[0] == "Record Length":
        names, units, wanted = _beside(as_text(data[start : start + 20_000]), shape, facts)
    else:
        names, units, wanted = _headings(file, above, first, shape, facts)
    width = max(shape.width, len(first), wanted[-1] + 1)
    columns, place = read_block(file, memoryview(data)[start:end], len(above) + 1, shape.separator, wanted, width)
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


def _line_at(data: bytes, start: int) -> str:
    end = data.find(b"\n", start)
    return as_text(data[start:] if end < 0 else data[start:end])


def _end_of_rows(data: bytes) -> int:
    """Where the last row ends. After it may come blank rows, a code fence, a comment or a spreadsheet's totals."""
    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        line = as_text(data[start:end]).strip(' \t,;"\x1a\0')
        if line and not _FOOTER.match(line):
            break
        end = start - 1
    return max(end, 0)


def _shape(file: Path, data: bytes, end: int) -> Shape:
    """Judged from the last rows, which no preamble reaches."""
    lines: list[str] = []
    while end > 0 and len(lines) < _SAMPLED_LINES:
        start = data.rfind(b"\n", 0, end) + 1
        if (line := as_text(data[start:end])).strip(" \t,;"):
            if lines and not _HAS_NUMBER.search(line):
                break
            lines.append(line)
        end = start - 1
    sample = "".join(lines)
    present = (each for each in ";\t,|" if each in sample)
    separator = next((each for each in present if 2 * sum(each in line for line in lines) > len(lines)), SPACES)
    if separator == "," and _has_decimal_commas(file, data, lines):
        separator = SPACES
    rows = [split_line(line, separator) for line in lines]
    counts = [len(cells) - list(map(to_number, cells)).count(None) for cells in zip_longest(*rows, fillvalue="")]
    enough = max(counts, default=0) / 2
    numeric = [index for index, count in enumerate(counts) if count and count >= enough]
    if not numeric:
        raise InputError(
            f"{file}: no rows of numbers were found at its end. Export the waveform as CSV, a sample a row."
        )
    return Shape(separator, numeric, sorted(map(len, rows))[len(rows) // 2], bool(_WORD.match(rows[0][0])))


def _has_decimal_commas(file: Path, data: bytes, lines: list[str]) -> bool:
    """`0,25` is one number or two. Two whole numbers have no leading zero, or else a heading each."""
    if not all(_COMMA_NUMBER.fullmatch(cell) for line in lines for cell in line.split()):
        return False
    head = as_text(data[:20_000]).split("\n")[:-1]
    rows = [line for line in head if all(map(_COMMA_NUMBER.fullmatch, line.split())) and line.strip()]
    if any(map(_NO_INTEGER.search, rows + lines)) or any(len(line.split()) > 1 for line in lines):
        return True
    headings = [line for line in head[: head.index(rows[0])] if line.strip()] if rows else []
    if headings:
        return "," not in headings[-1]
    if len({row.partition(",")[0] for row in rows}) == len(rows):  # a sample number and a count
        return False
    raise InputError(
        f"{file}, line 1: {lines[-1].strip()!r} is one number with a decimal comma, or two whole numbers. "
        "Add a first row that names each column."
    )


def _preamble(file: Path, data: bytes, end: int, shape: Shape) -> tuple[list[str], int]:
    """The lines above the first row of samples, and where that row starts."""
    above: list[str] = []
    start = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    while start < end and len(above) < _MOST_PREAMBLE_LINES:
        line = _line_at(data, start)
        after = data.find(b"\n", start) + 1 or len(data)
        if _is_row(line, shape) and not (len(shape.numeric) > 1 and _is_heading(_line_at(data, after), shape)):
            return above, start
        above.append(line)
        start = after
    raise InputError(f"{file}: no row of samples starts in the first {len(above)} lines. Export the waveform as CSV.")


def _is_row(line: str, shape: Shape) -> bool:
    row = split_line(line, shape.separator)
    cells = [row[index] for index in shape.numeric if index < len(row)]
    if len(cells) < len(shape.numeric) or not any(cells[1:] or cells):  # Keysight starts with rows of time alone
        return False
    if shape.separator == SPACES and len(row) > shape.width:
        return False
    if to_number(cells[0]) is not None:
        return shape.labelled or row[0] == "Record Length" or is_missing(row[0]) or not _WORD.match(row[0])
    gap = is_missing(cells[0]) or _NOT_A_NUMBER.fullmatch(cells[0])
    if len(cells) == 1:
        return bool(gap) and cells[0].strip("-") != ""
    return bool(gap and cells[0]) and any(to_number(cell) is not None for cell in cells)


def _is_heading(line: str, shape: Shape) -> bool:
    row = split_line(line, shape.separator)
    return len(row) > shape.numeric[-1] and all(
        _WORD.match(row[index]) and not is_missing(row[index]) for index in shape.numeric
    )


def _headings(
    file: Path, above: list[str], first: list[str], shape: Shape, facts: dict[str, list[str]]
) -> tuple[list[str], list[str | None], list[int]]:
    """Names and units from the last lines of the preamble, and the columns that are read."""
    rows = [row for line in above[-8:] if any(row := _split_heading(line, shape)) and re.search(r"\w", line)]
    while rows and len(shape.numeric) > 1 and to_number(rows[-1][0]) is not None and not any(rows[-1][1:]):
        rows.pop()
    units: list[str] = []
    if rows and _are_units(rows[-1], shape) and (len(rows) > 1 or shape.numeric == [0]):
        units = rows.pop()
    names = rows[-1] if rows else []
    if len(names) > 1 and is_timing_name(names[0]) and to_number(names[1]) is not None:
        names = []
    names = ["", *facts["TraceName"]] if "TraceName" in facts else names  # Yokogawa
    if not units and any(map(_RIGOL_NAME.fullmatch, names)):
        names = [_RIGOL_NAME.sub(r"\1 (\2)", name) for name in names]
    if (stated := next((at for at, name in enumerate(names) if "=" in name), 0)) > shape.numeric[-1]:
        names = names[:stated]
    for name, value in zip(names, units, strict=False):  # Rigol's Start and Increment
        if is_timing_name(name):
            facts[name] = [value]
    if len(names) <= shape.numeric[-1]:
        if shape.separator == "," and len(names) > 1 and 2 * len(names) >= shape.width and "." not in "".join(first):
            raise InputError(
                f"{file}, line {len(above) + 1}: there are {shape.width} columns under {len(names)} names. "
                "With decimal commas, separate the columns by semicolons."
            )
        names = ["", *names] if len(names) == shape.numeric[-1] > 1 and first[0] in ("0", "1") else []

    def holds_samples(index: int) -> bool:
        cell = first[index] if index < len(first) else None
        if index in shape.numeric or (cell and to_number(cell) is not None):
            return True
        name = names[index] if index < len(names) else ""
        return cell is not None and is_missing(cell) and bool(name) and not _is_remark(name)

    wanted = [index for index in range(max(shape.width, len(first))) if holds_samples(index)]
    return (
        [names[index] if index < len(names) else "" for index in wanted],
        [_unit(units[index]) if index < len(units) else None for index in wanted],
        wanted,
    )


def _split_heading(line: str, shape: Shape) -> list[str]:
    line = line.lstrip("#% ")
    if shape.separator != SPACES:
        return split_line(line, shape.separator)
    if shape.width == 1:
        return [] if re.search(r"[:=,;\t]\s*\S", line) else [line.strip(' ",;\t')]
    wide = re.split(r"\s{2,}|\t", line.strip())
    return wide if len(wide) == shape.width else split_line(re.sub(r"(?<=\w) +(?=[(\[])", "", line), SPACES)


def _are_units(row: list[str], shape: Shape) -> bool:
    cells = [row[index] for index in shape.numeric if index < len(row) and row[index]]
    if cells and all(cell[0] in "([" and cell[-1] in ")]" for cell in cells):
        return True
    known = [cell for cell in cells if (unit := find_unit(cell)) and unit.base in ("s", "V", "g")]
    return (
        bool(known)
        and all(len(cell) <= 8 or cell in known for cell in cells)
        and name_key(cells[0]) not in ("t", "time", "x")
    )


def _unit(cell: str) -> str | None:
    unit = cell.strip(_BRACKETS)
    return None if is_missing(unit) or name_key(unit) in ("sequence", "unit", "units") else unit


def _is_remark(name: str) -> bool:
    return is_timing_name(name) or name_key(name).startswith(("comment", "note", "remark"))


def _beside(head: str, shape: Shape, facts: dict[str, list[str]]) -> tuple[list[str], list[str | None], list[int]]:
    """Tektronix's TDS, TBS and DPO layout: for each channel, three columns of settings, then time and value."""
    rows = [split_line(line, shape.separator) for line in head.split("\n")[:24]]
    names: list[str] = []
    units: list[str | None] = []
    wanted = []
    for at in (index for index, cell in enumerate(rows[0]) if cell == "Record Length"):
        settings = {row[at]: row[at + 1] for row in rows if len(row) > at + 1}
        facts["Sample Interval"] = [settings.get("Sample Interval", "")]
        names += ["time", settings.get("Source", "")]
        units += [settings.get("Horizontal Units", "s"), settings.get("Vertical Units")]
        wanted += [at + 3, at + 4]
    more = [index for index in shape.numeric if index > wanted[-1]]
    return names + [""] * len(more), units + [None] * len(more), wanted + more
