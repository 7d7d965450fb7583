"""Which rows of a manifest are one inspection or one hold, and the order in which they are judged."""

from itertools import chain

from edge.errors import InputError
from edge.files.manifest_cells import filled
from edge.files.table import Table


def inspection_rows(
    table: Table,
    specimens: list[str],
    paths: list[str],
    cycles: list[int | None],
    marked: list[bool],
    times: list[float | None],
) -> list[list[int]]:
    """The rows of each inspection: specimen by specimen, and within one in order of id, time, cycles or row."""
    ids = filled(table, "inspection", table.texts("inspection"))
    counted = {(specimens[row], paths[row]) for row, count in enumerate(cycles) if count is not None}
    numbered, timed = all(map(str.isdecimal, ids)), None not in times
    rank = {name: index for index, name in enumerate(dict.fromkeys(specimens))}
    groups: dict[object, tuple[tuple[object, ...], list[int]]] = {}
    for row, (specimen, path, count, id_) in enumerate(zip(specimens, paths, cycles, ids, strict=True)):
        if count is None and (specimen, path) in counted and not (marked[row] or numbered or timed):
            raise InputError(f"{table.place(row)}: cycles is empty, so this row has no place in the order. Fill it in.")
        order = (len(id_), id_) if numbered else (times[row],) if timed else (-1 if count is None else count,)
        together = id_ or (count if (specimen, path) in counted else row)
        place = (rank[specimen] if counted or id_ else 0, *order)
        groups.setdefault((specimen, path, together), (place, []))[1].append(row)
    return [rows for _, rows in sorted(groups.values(), key=lambda group: group[0])]


def hold_numbers(
    table: Table, groups: list[list[int]], specimens: list[str], cycles: list[int | None], marked: list[bool]
) -> list[int | None]:
    """A number for each row, which the paths of one hold share."""
    ids, holds = table.texts("inspection"), dict[object, int]()
    numbers: list[int | None] = [None] * len(table)
    for row in chain.from_iterable(groups):
        if cycles[row] is None and not (ids[row] or marked[row]):
            raise InputError(
                f"{table.place(row)}: paths that share a disc are compared at the same cycles or inspection, and this "
                "row has neither. Give one of them."
            )
        numbers[row] = holds.setdefault((specimens[row], ids[row] or cycles[row]), len(holds) + 1)
    return numbers
