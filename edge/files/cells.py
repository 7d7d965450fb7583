"""Delimited text as cells, and cells as numbers."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from edge.errors import InputError

SPACES = " "  # as a separator, any run of white space
_MISSING = {
    *("", "-", "--", "\u2013", "\u2014", "?"),
    *("na", "n/a", "n.a.", "nan", "-nan", "null", "none", "novalue", "unknown"),
}


class Grid(NamedTuple):
    """Cells by column, and the line on which each row starts. Blank rows are left out."""

    columns: list[list[str]]
    lines: Sequence[int]


def split_line(line: str, separator: str) -> list[str]:
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split() if separator == SPACES else [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))]


def split_grid(source: object, text: str, separator: str, first_line: int) -> Grid:
    """The cells of `text`, which starts on `first_line` of `source`. Short rows are padded."""
    text = text.rstrip("\n")
    if '"' in text and separator != SPACES:
        text = _unquoted(text, separator)
    if '"' not in text and separator != SPACES:
        lines = text.split("\n")
        counts = set(map(str.count, lines, repeat(separator)))
        if len(counts) == 1:
            width, count = counts.pop() + 1, len(lines)
            del lines
            cells = text.replace("\n", separator).split(separator)
            columns = [cells[index::width] for index in range(width)]
            if any(all(map(str.strip, column)) for column in columns):
                return Grid(columns, range(first_line, first_line + count))
    if separator == SPACES:
        return to_grid(
            source, [(line, split_line(row, SPACES)) for line, row in enumerate(text.split("\n"), first_line)]
        )
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, line = [], first_line
    try:
        for row in reader:
            if reader.line_num + first_line - line > 1 and _swallows_rows(row, separator):
                raise csv.Error("a quotation mark is not closed")
            rows.append((line, tuple(row)))
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}. Check the quotation marks on that line.") from error
    return to_grid(source, rows)


def _unquoted(text: str, separator: str) -> str:
    """The text without its quotation marks if none is needed, for plain rows split several times as fast."""
    parts = text.split('"')
    opening = text.count(f'{separator}"') + text.count('\n"') + text.startswith('"')
    inside = "".join(parts[1::2])
    needless = len(parts) == 2 * opening + 1 and separator not in inside and "\n" not in inside
    return "".join(parts) if needless else text


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether a cell of several lines holds what looks like the rows after it."""
    return any(line.count(separator) >= len(row) - 1 for cell in row for line in cell.split("\n")[1:])


def to_grid(source: object, rows: Sequence[tuple[int, Sequence[str]]]) -> Grid:
    """Numbered rows as a grid."""
    rows = [each for each in rows if "".join(each[1]).strip()]
    width = max((len(row) for _, row in rows), default=0)
    if width * len(rows) > 1_000_000 + 10 * sum(len(row) for _, row in rows):
        line = next(line for line, row in rows if len(row) == width)
        raise InputError(f"{source}, line {line}: {width} cells are far more than the other rows have. Mend that line.")
    columns = [[row[index] if index < len(row) else "" for _, row in rows] for index in range(width)]
    return Grid(columns, [line for line, _ in rows])


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in _MISSING


def plain_digits(cell: str) -> str:
    """Full-width digits, no-break spaces and typographic minus signs in their ASCII forms."""
    return cell if cell.isascii() else re.sub("[\u2212\u2013]", "-", unicodedata.normalize("NFKC", cell))


def to_number(cell: str) -> float | None:
    """A number as an instrument writes it, with a decimal point or comma. None for anything else, NaN included."""
    try:
        number = float(cell if cell.isascii() and "," not in cell else plain_digits(cell).replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in cell else None
