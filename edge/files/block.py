"""Rows of delimited numbers as arrays."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edge.errors import InputError
from edge.files.cells import SPACES, split_grid, to_number
from edge.files.quick import quick_numbers
from edge.files.source import as_text, check_values
from edge.files.trace import Values

_NEWLINE = re.compile(b"\n")
_PIECE = 1 << 19  # bytes parsed at a time, which bounds the memory and what one odd cell slows down


class Block(NamedTuple):
    """`columns` has shape (columns, rows), and `place` gives the line of a row."""

    columns: Values
    place: Callable[[int], str]


def read_block(
    file: Path, rows: bytes | memoryview, first_line: int, separator: str, wanted: Sequence[int], width: int
) -> Block:
    """The `wanted` columns of rows that have at most `width` cells. A cell that is no number is NaN."""
    pieces = list(_pieces(memoryview(rows)))
    total = sum(int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n"))) + 1 for piece in pieces)
    check_values(file, total * len(wanted))
    columns, filled, lines = np.empty((len(wanted), total)), 0, []
    for piece in pieces:
        numbered: Sequence[int]
        if (part := quick_numbers(piece, separator, wanted, width)) is not None:
            count, numbered = len(part), range(first_line, first_line + len(part))
        else:
            text = as_text(bytes(piece))
            text = text.replace(",", ".") if separator != "," else text
            count = text.count("\n") + 1
            part, numbered = _regular(text, separator, wanted, width, count), range(first_line, first_line + count)
        if part is None:
            part, numbered = _cell_by_cell(file, text, first_line, separator, wanted, width)
        columns[:, filled : filled + len(part)] = part.T
        filled += len(part)
        lines.append(numbered)
        first_line += count

    def place(row: int) -> str:
        for numbered in lines:
            if row < len(numbered):
                return f"line {numbered[row]}"
            row -= len(numbered)
        return "the end"

    return Block(columns[:, :filled], place)


def bare_numbers(rows: memoryview, separator: str, width: int) -> Values | None:
    """Shape (rows, width), if every cell is a plain number or NA."""
    parts = []
    for piece in _pieces(rows):
        if (part := quick_numbers(piece, separator, range(width), width)) is None:
            return None
        parts.append(part)
    return np.concatenate(parts)


def _pieces(rows: memoryview) -> Iterator[memoryview]:
    while newline := _NEWLINE.search(rows, _PIECE):
        yield rows[: newline.start()]
        rows = rows[newline.end() :]
    yield rows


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
