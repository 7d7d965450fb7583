"""The one reader of tables: manifests and depth tables, in CSV or .xlsx, as people type them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TypeVar

import numpy as np

from edge.errors import InputError
from edge.files.block import bare_numbers
from edge.files.cells import Grid, is_missing, split_grid, split_line, to_grid
from edge.files.headers import Column, Header, Heading, find_header, missing_columns
from edge.files.sheets import read_sheets
from edge.files.source import as_text, check_file, check_values, read_lines
from edge.files.trace import Values
from edge.files.typed_numbers import Mark, decimal_mark, typed_number
from edge.files.units import Unit, find_unit

__all__ = ["Column", "Table", "read_table"]

Numbers = TypeVar("Numbers", float, Values)

_HEADER_WITHIN = 100  # rows
_LONG = 100_000  # bytes
_TOTALS = re.compile(r"(?i)(grand )?(totals?|sum|mean|average|count):?|```")
_GUARD = re.compile(r"^'(?='*[-=+@\t\r])")  # what edge.files.writing puts before text that a spreadsheet would run


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header. `source` names the file, and the sheet if there is one.

    A long table of nothing but numbers has them ready in `bare`, and is `split` into cells only if those are needed.
    """

    source: str
    headers: list[str]
    found: dict[str, Heading]
    separator: str | None
    lines: Sequence[int]
    split: Callable[[], list[list[str]]]
    bare: Values | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.found

    def place(self, row: int) -> str:
        return f"{self.source}, {'line' if self.separator else 'row'} {self.lines[row]}"

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the table was read."""
        return [
            f"{self.source}: column {self.headers[heading.index]!r} has no unit, so is read in {heading.column.unit}."
            for heading in self.found.values()
            if heading.column.unit and not heading.unit and not heading.column.whole
        ]

    def texts(self, name: str) -> list[str]:
        """A column's cells without the spaces around them; empty ones if the table lacks it."""
        cells = self._cells(name)
        cleaned = {cell: _GUARD.sub("", unicodedata.normalize("NFC", cell).strip().strip("\0")) for cell in set(cells)}
        if broken := {cell for cell in cleaned if "\ufffd" in cell}:
            row = next(row for row, cell in enumerate(cells) if cell in broken)
            raise InputError(f"{self.place(row)}: {name} is not UTF-8 text. Save the table as CSV UTF-8, or as .xlsx.")
        return [cleaned[cell] for cell in cells]

    def numbers(self, name: str) -> Values:
        """A column in the unit that was asked for. It is NaN where a cell is empty, or if the table lacks it."""
        if name not in self.found:
            return np.full(len(self), np.nan)
        heading = self.found[name]
        if self.bare is not None and not heading.column.whole:
            return self._converted(self.bare[:, heading.index].copy(), heading, None)
        cells = self._cells(name)
        if (values := self._plain(cells, heading.column.whole)) is not None:
            return self._converted(values, heading, None)
        parsed: dict[str, float] = {}
        # A workbook's own numbers have a point, which says nothing about a count that was typed as text.
        mark = self._mark if self.separator or not heading.column.whole else None
        for cell in dict.fromkeys(cells):
            try:
                number, unit = typed_number(cell, mark, heading.column.whole)
            except ValueError as error:
                raise InputError(f"{self.place(cells.index(cell))}: {name} {cell.strip()[:40]!r} {error}.") from error
            parsed[cell] = self._converted(number, heading._replace(unit=unit or heading.unit), cell if unit else None)
        return np.fromiter(map(parsed.__getitem__, cells), float, len(cells))

    @cached_property
    def _columns(self) -> list[list[str]]:
        return self.split()

    def _cells(self, name: str) -> list[str]:
        if name in self.found and self.found[name].index < len(self._columns):
            return self._columns[self.found[name].index]
        return [""] * len(self)

    @cached_property
    def _mark(self) -> Mark | None:
        numeric = [self._cells(name)[:2000] for name, heading in self.found.items() if heading.column.unit]
        return decimal_mark(chain(*numeric)) if self.separator else "."

    def _plain(self, cells: list[str], whole: bool) -> Values | None:
        """The numbers, if every cell is empty or holds a bare number that can be read in only one way."""
        joined = "\n".join(cells)
        if "_" in joined or ("." in joined and (whole or self._mark == ",")):
            return None
        if self._mark == "," and not whole and joined.count("\n") == len(cells) - 1:
            cells = joined.replace(",", ".").split("\n")
        try:
            values = np.fromiter(map(float, cells if all(cells) else [cell or "nan" for cell in cells]), float)
        except ValueError:
            return None
        return None if np.isinf(values).any() else values

    def _converted(self, values: Numbers, heading: Heading, cell: str | None) -> Numbers:
        """From the heading's unit, which was typed in `cell` or else in the header."""
        spelling, wanted = heading.unit, heading.column.unit
        if not spelling or spelling == wanted or (not wanted and cell is None):
            return values
        unit, target = find_unit(spelling), find_unit(wanted or "") or Unit("")
        if unit and unit.base == target.base:
            return values if unit == target else (values * unit.scale + unit.offset - target.offset) / target.scale
        if heading.column.whole and cell is None and not re.search(r"\d|^k|^m", spelling.casefold()):
            return values
        name = heading.column.name
        place = self.place(self._cells(name).index(cell)) if cell else f"{self.source}, column {heading.index + 1}"
        raise InputError(
            f"{place}: {name} is given in {spelling[:40]!r}. Give it as a number{f' in {wanted}' if wanted else ''}."
        )


def read_table(file: str | Path, columns: Sequence[Column]) -> Table:
    """Find the header that names these columns, under any title rows, and read the rows below it."""
    file = Path(file)
    check_file(file)
    if file.suffix.lower() == ".xls":
        raise InputError(f"{file}: the old Excel format is not read. Save it as .xlsx or CSV.")
    return _from_workbook(file, columns) if file.suffix.lower() in (".xlsx", ".xlsm") else _from_text(file, columns)


def _from_text(file: Path, columns: Sequence[Column]) -> Table:
    data = read_lines(file)
    head = data[:200_000].split(b"\n")[:_HEADER_WITHIN]
    lines = list(map(as_text, head))
    tried = {
        separator: find_header([split_line(line.lstrip("#"), separator) for line in lines], columns)
        for separator in ",;\t|"
    }
    separator = max(tried, key=lambda each: (len(tried[each].found), len(tried[each].cells)))
    header = tried[separator]
    if problem := missing_columns(header, columns):
        raise InputError(f"{file}, line {header.row + 1}: {problem}")
    check_values(file, data.count(b"\n") * len(header.cells))
    body, first = data[sum(len(line) + 1 for line in head[: header.row + 1]) :].rstrip(b"\n"), header.row + 2

    def split() -> Grid:
        return split_grid(file, as_text(body), separator, first)

    marks_are_clear = separator == "," or b"," not in body
    if not marks_are_clear and b"." not in body:
        marks_are_clear = decimal_mark(re.split(r"[;\t|\n]", as_text(body[:_LONG]))[:-1]) == ","
    bare = (
        bare_numbers(memoryview(body), separator, len(header.cells)) if len(body) > _LONG and marks_are_clear else None
    )
    if bare is None:
        return _tidied(str(file), header, separator, split())
    numbered = range(first, first + len(bare))
    return Table(str(file), header.cells, header.found, separator, numbered, lambda: split().columns, bare)


def _from_workbook(file: Path, columns: Sequence[Column]) -> Table:
    """The first sheet that has the columns."""
    problems = []
    for name, rows in read_sheets(file):
        source = f"{file}, sheet {name}"
        header = find_header(rows[:_HEADER_WITHIN], columns)
        if problem := missing_columns(header, columns):
            problems.append((len(header.found), f"{source}, row {header.row + 1}: {problem}"))
            continue
        grid = to_grid(source, list(enumerate(rows[header.row + 1 :], header.row + 2)))
        return _tidied(source, header, None, grid)
    raise InputError(
        max(problems, key=lambda each: each[0], default=(0, f"{file}: there is no sheet. Save it again."))[1]
    )


def _tidied(source: str, header: Header, separator: str | None, grid: Grid) -> Table:
    """Take the units from a row of them under the header, and leave out that row and the totals at the end."""
    columns, lines = grid
    for column in columns[len(header.cells) :] if separator else ():
        if line := next((line for line, cell in zip(lines, column, strict=True) if cell.strip()), None):
            raise InputError(
                f"{source}, line {line}: this row has more cells than the header's {len(header.cells)}. "
                f"Put quotation marks around any value that holds {separator!r}."
            )

    def cells(row: int) -> Iterator[str]:
        return (cell for column in columns if (cell := column[row].strip()))

    found, first, last = header.found, 0, len(lines)
    if last and not any(re.search(r"\d", cell) for cell in cells(0)):
        units = {
            name: columns[each.index][0].strip("()[] ") for name, each in found.items() if each.index < len(columns)
        }
        if any(find_unit(unit) for name, unit in units.items() if found[name].column.unit):
            given = {name: unit for name, unit in units.items() if not is_missing(unit)}
            found, first = {name: each._replace(unit=each.unit or given.get(name)) for name, each in found.items()}, 1
    while last > first and _TOTALS.fullmatch(next(cells(last - 1))):
        last -= 1
    if last == first:
        raise InputError(f"{source}: there are no rows under the header. Add some, or save the table again.")
    if (first, last) != (0, len(lines)):
        columns = [column[first:last] for column in columns]
    return Table(source, header.cells, found, separator, lines[first:last], lambda: columns)
