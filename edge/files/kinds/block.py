"""Rows of delimited numbers as arrays."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.errors import InputError
from edge.files.cells import SPACES, split_grid, to_number
from edge.files.kinds.quick import quick_numbers
from edge.files.source import MOST_VALUES, check_values
from edge.files.trace import Values

_PIECE = 1 << 18  # characters parsed at a time, which bounds the memory and what one odd cell slows down


class Block(NamedTuple):
    """`columns` has shape (columns, rows), and `place` gives the line of a row."""

    columns: Values
    place: Callable[[int], str]


def read_block(file: Path, text: str, first_line: int, separator: str, wanted: Sequence[int], width: int) -> Block:
    """The `wanted` columns of rows that have at most `width` cells. A cell that is no number is NaN."""
    if len(text) > MOST_VALUES // 100:
        check_values(file, text.count("\n") * len(wanted))
    parts, lines = [], []
    for piece in _pieces(text):
        if separator != "," and "," in piece:
            piece = piece.replace(",", ".")
        part = quick_numbers(piece, separator, wanted, width)
        count = piece.count("\n") + 1 if part is None else len(part)
        if part is None:
            part = _regular(piece, separator, wanted, width, count)
        numbered: Sequence[int] = range(first_line, first_line + count)
        if part is None and len(wanted) == 1 and 4 * piece.count("\n\n") < count:
            # Among bare values a blank line is an empty cell, unless every other line is one.
            piece = "\n".join(line if line.strip(' \t,;"') else "-" for line in piece.split("\n"))
        if part is None:
            part, numbered = _cell_by_cell(file, piece, first_line, separator, wanted, width)
        parts.append(part)
        lines.append(numbered)
        first_line += count

    def place(row: int) -> str:
        for numbered in lines:
            if row < len(numbered):
                return f"line {numbered[row]}"
            row -= len(numbered)
        return "the end"

    return Block(np.ascontiguousarray((np.concatenate(parts) if parts[1:] else parts[0]).T), place)


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start + _PIECE)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _regular(piece: str, separator: str, wanted: Sequence[int], width: int, count: int) -> Values | None:
    """The numbers, if every row has its `width` of cells, and one in each that is wanted."""
    if not piece.strip() or (separator != SPACES and piece.count(separator) != count * (width - 1)):
        return None
    delimiter, columns = (None, None) if separator == SPACES else (separator, [*wanted, width - 1])
    last = {width - 1: len} if width - 1 not in wanted else None  # read only to see that the row reaches it
    try:
        numbers = np.loadtxt(piece.split("\n"), float, None, delimiter, last, usecols=columns, ndmin=2, quotechar='"')
    except ValueError:
        return None
    if len(numbers) != count or (columns is None and numbers.shape[1] != width):
        return None
    return numbers[:, :-1] if columns else numbers[:, wanted]


def _cell_by_cell(
    file: Path, piece: str, first_line: int, separator: str, wanted: Sequence[int], width: int
) -> tuple[Values, Sequence[int]]:
    cells, lines = split_grid(file, piece, separator, first_line)
    for column in cells[width:]:
        if line := next((line for line, cell in zip(lines, column, strict=True) if to_number(cell) is not None), None):
            raise InputError(
                f"{file}, line {line}: this row has more than the {width} columns of the others. "
                "Mend it; with decimal commas, separate the columns by semicolons."
            )
    numbers = np.full((len(lines), len(wanted)), np.nan)
    for index, at in enumerate(wanted):
        if at < len(cells):
            try:
                numbers[:, index] = np.fromiter(map(float, cells[at]), float, len(lines))
            except ValueError:
                numbers[:, index] = np.array([to_number(cell) for cell in cells[at]], float)
    return numbers, lines
