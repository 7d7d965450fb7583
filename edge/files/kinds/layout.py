"""Where the rows of samples are in delimited text, and how they are split."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.files.cells import SPACES, is_missing, split_line, to_number
from edge.files.units import find_unit, name_key

_MOST_PREAMBLE_LINES = 2000
_MOST_FOOTER_LINES = 50
_LONGEST_LINE = 2_000_000
_SAMPLED_LINES = 5
_COMMA_NUMBER = re.compile(r"\s*[-+]?\d+(,\d+)?([eE][-+]?\d+)?\s*")
_NO_INTEGER = re.compile(r"^\s*-0,|,0\d|,\d+[eE]")
_WORD = re.compile(r"[^\W\d]")
_NOT_A_NUMBER = re.compile(r"(?i)#[a-z][\w/]*[!?]?|[-+]?(inf|infinity|∞)")
_FOOTER = re.compile(r"(?i)```|[#%]\s|\*\*\*|(total|sum|mean|average|end)\b|(?!n/?a|inf)[^\W\d]\D*$")
_HAS_NUMBER = re.compile(r"(?:^|[\s,;\"])[-+\u2212]?\.?\d")
_DRESSED = re.compile(r"[(+-]?\d*[.,]\d+(?:[eE][-+]?\d+)? ?([)-]|[^\W\d]+)")


class Shape(NamedTuple):
    """How the rows are split, which of their cells hold numbers, and how many cells they have."""

    separator: str
    numeric: list[int]
    width: int
    labelled: bool = False  # each row starts with a word


def line_at(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start:] if end < 0 else text[start:end]


def end_of_rows(text: str) -> int:
    """Where the last row ends. After it may come blank rows, a code fence, a comment or a spreadsheet's totals."""
    end, remarks = len(text), 0
    while end > 0 and remarks < _MOST_FOOTER_LINES:
        start = text.rfind("\n", 0, end) + 1
        if line := text[start:end].strip(' \t,;"\x1a\0'):
            if not _FOOTER.match(line):
                break
            remarks += 1
        end = start - 1
    return max(end, 0)


def find_shape(file: Path, text: str, end: int) -> Shape:
    """Judged from the last rows, which no preamble reaches."""
    lines: list[str] = []
    while end > 0 and len(lines) < _SAMPLED_LINES:
        start = text.rfind("\n", 0, end) + 1
        if end - start > _LONGEST_LINE:
            raise InputError(
                f"{file}: a line is past the limit of {_LONGEST_LINE // 10**6} MB. Put each sample on a row."
            )
        if (line := text[start:end]).strip(" \t,;"):
            if lines and not _HAS_NUMBER.search(line):
                break
            lines.append(line)
        end = start - 1
    sample = "".join(lines)
    present = (each for each in ";\t,|" if each in sample)
    separator = next((each for each in present if 2 * sum(each in line for line in lines) > len(lines)), SPACES)
    if separator == "," and _has_decimal_commas(file, text, lines):
        separator = SPACES
    rows = [split_line(line, separator) for line in lines]
    counts = [len(cells) - list(map(to_number, cells)).count(None) for cells in zip_longest(*rows, fillvalue="")]
    enough = max(counts, default=0) / 2
    numeric = [index for index, count in enumerate(counts) if count and count >= enough]
    for index, cell in ((index, cell) for row in rows for index, cell in enumerate(row) if index not in numeric):
        if (match := _DRESSED.fullmatch(cell)) and (match[1] in ")-" or find_unit(match[1])):
            raise InputError(
                f"{file}, column {index + 1}: {cell!r} is not a plain number. Save the numbers unformatted."
            )
    if not numeric:
        raise InputError(
            f"{file}: no rows of numbers were found at its end. Export a sample a row, as CSV in UTF-8, not UTF-16."
        )
    return Shape(separator, numeric, sorted(map(len, rows))[len(rows) // 2], bool(_WORD.match(rows[0][0])))


def _has_decimal_commas(file: Path, text: str, lines: list[str]) -> bool:
    """`0,25` is one number or two. Two whole numbers have no leading zero, or else a heading each."""
    if not all(_COMMA_NUMBER.fullmatch(cell) for line in lines for cell in line.split()):
        return False
    head = text[:20_000].split("\n")[:-1]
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


def find_preamble(file: Path, text: str, end: int, shape: Shape) -> tuple[list[str], int]:
    """The lines above the first row of samples, and where that row starts."""
    above: list[str] = []
    start = 0
    while start < end and len(above) < _MOST_PREAMBLE_LINES:
        line = line_at(text, start)
        after = text.find("\n", start) + 1 or len(text)
        if _is_row(line, shape) and not (len(shape.numeric) > 1 and _is_heading(line_at(text, after), shape)):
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
        return shape.labelled or starts_settings(row[0]) or is_missing(row[0]) or not _WORD.match(row[0])
    gap = is_missing(cells[0]) or _NOT_A_NUMBER.fullmatch(cells[0]) or _DRESSED.fullmatch(cells[0])
    if len(cells) == 1:
        return bool(gap) and cells[0].strip("-") != ""
    # Under an empty heading, whole numbers are the names that pandas gives to columns.
    return bool(gap) and any(to_number(cell) is not None and bool(cells[0] or "." in cell) for cell in cells)


def _is_heading(line: str, shape: Shape) -> bool:
    row = split_line(line, shape.separator)
    return len(row) > shape.numeric[-1] and all(
        _WORD.match(row[index]) and not is_missing(row[index]) for index in shape.numeric
    )


def starts_settings(cell: str) -> bool:
    return name_key(cell) == "recordlength"
