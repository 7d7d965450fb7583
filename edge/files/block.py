"""Rows of delimited numbers as arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edge.errors import InputError
from edge.files.cells import SPACES, split_grid, to_number
from edge.files.quick import quick_numbers
from edge.files.source import check_values
from edge.files.trace import Values


class Block(NamedTuple):
    """`columns` has shape (columns, rows), and `place` gives the line of a row."""

    columns: Values
    place: Callable[[int], str]


def read_block(
    file: Path, pieces: Iterable[str], first_line: int, separator: str, wanted: Sequence[int], width: int
) -> Block:
    """The `wanted` columns of rows that have at most `width` cells. A cell that is no number is NaN."""
    parts: list[Values] = []
    lines = []
    for piece in pieces:
        numbered: Sequence[int]
        if (part := quick_numbers(piece, separator, wanted, width)) is not None:
            count, numbered = len(part), range(first_line, first_line + len(part))
        else:
            piece = piece.replace(",", ".") if separator != "," else piece
            count = piece.count("\n") + 1
            check_values(file, (sum(map(len, parts)) + count) * len(wanted))
            part, numbered = _regular(piece, separator, wanted, width, count), range(first_line, first_line + count)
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

    return Block(_by_column(parts, len(wanted)), place)


def bare_numbers(pieces: Iterable[str], separator: str, width: int, mark: str) -> Values | None:
    """Shape (width, rows), if every cell is NA or a plain number with this decimal mark."""
    parts, other = [], "." if mark == "," else ","
    for piece in pieces:
        if other != separator and other in piece:
            return None
        if (part := quick_numbers(piece, separator, range(width), width)) is None:
            return None
        parts.append(part)
    return _by_column(parts, width)


def without_footer(pieces: Iterable[str], end_of_rows: Callable[[str], int]) -> Iterator[str]:
    """Each piece to the end of its last row. What follows that is held back until more rows come."""
    held = ""
    for piece in pieces:
        held += piece
        if end := end_of_rows(held):
            yield held[:end]
            held = held[end + 1 :]


def _by_column(parts: list[Values], width: int) -> Values:
    columns = np.empty((width, sum(map(len, parts))))
    if parts:
        np.concatenate(parts, out=columns.T)
    return columns


def _regular(piece: str, separator: str, wanted: Sequence[int], width: int, count: int) -> Values | None:
    """The numbers, if every row has its `width` of cells, and one in each that is wanted."""
    if not piece.strip() or (separator != SPACES and piece.count(separator) != count * (width - 1)):
        return None
    delimiter, columns = (None, None) if separator == SPACES else (separator, [*wanted, width - 1])
    last: Any = {width - 1: len} if width - 1 not in wanted else None  # read only to see that the row reaches it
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
    if len(wanted) == 1 and 4 * piece.count("\n\n") <= piece.count("\n"):
        # Among bare values a blank line is an empty cell, unless every other line is one.
        piece = "\n".join(line if line.strip(' \t,;"') else "-" for line in piece.split("\n"))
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
