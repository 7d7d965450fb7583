"""A manifest: a table with a row a capture, read as inspections in the order in which they are judged."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.files.captures import SLOWEST_ULTRASOUND_HZ, read_recording
from edge.files.locations import existing, locate
from edge.files.recording import GIVE_TIME_UNIT, Recording
from edge.files.table import Column, Table, read_table
from edge.files.units import name_key
from edge.judging.discs import DISC_KEYS, Discs, named_discs
from edge.judging.observation import Inspection

VERSION = 1
COLUMNS = (
    Column("file", aliases=("filename", "file path", "files", "capture file", "data file"), required=True),
    Column("channel", aliases=("sensor channel",)),
    Column("drive", aliases=("drive channel",)),
    Column("specimen", aliases=("specimen id", "specimen name", "specimen no", "coupon")),
    Column("path", aliases=("sensing path", "sensor path", "path name", "path id")),
    Column(
        "cycles", "cycles", ("cycle", "cycle count", "number of cycles", "load cycles", "fatigue cycles"), whole=True
    ),
    Column("role"),
    Column("temperature_c", "C", ("temp",)),
    Column("crack_mm", "mm", ("crack length", "crack size")),
    Column("sample_rate_hz", "Hz", ("sampling rate", "sampling frequency", "fs")),
    Column("time_unit"),
    Column("window_start_us", "us"),
    Column("baseline_cracked"),
    Column("baseline_crack_mm", "mm"),
    *map(Column, DISC_KEYS),
    Column("inspection", aliases=("inspection id",)),
    Column("time", aliases=("time utc",)),
    Column("unjudged"),
    Column("manifest_version"),
)
_ANSWERS = {"": None, "yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class Row(NamedTuple):
    """Where one capture is, and what its file does not state."""

    file: str
    channel: str | None = None
    drive: str | None = None
    sample_rate_hz: float | None = None
    time_unit: str | None = None


class Entry(NamedTuple):
    """One inspection of one path. `crack_mm` is the truth, for scoring and training: no verdict reads it.

    `window_start_us`, `baseline_cracked` and `baseline_crack_mm` say how a baseline is taken, where the manifest does.
    An export also gives the inspection's `number`, its `time` in seconds since 1970, and why it went `unjudged`.
    The paths of one hold share a `number`, which every entry has if any has `discs`.
    """

    specimen: str
    path: str
    cycles: int | None
    baseline: bool
    rows: tuple[Row, ...]
    temperature_c: float | None = None
    crack_mm: float | None = None
    window_start_us: float | None = None
    baseline_cracked: bool | None = None
    baseline_crack_mm: float | None = None
    number: int | None = None
    time: float | None = None
    unjudged: str | None = None
    discs: Discs | None = None

    @property
    def cross(self) -> bool:
        """Whether this is a cross path, which is neither judged, scored nor trained on."""
        return bool(self.discs and self.discs.cross)

    def load(self, read: Callable[..., Recording] = read_recording) -> Inspection:
        """Read the repeats from their files."""
        captures = []
        for row in self.rows:
            recording = read(existing(Path(row.file)), sample_rate_hz=row.sample_rate_hz, time_unit=row.time_unit)
            captures.append(recording.capture(row.channel, row.drive))
            if recording.seconds_assumed and captures[-1].sample_rate_hz < SLOWEST_ULTRASOUND_HZ:
                raise InputError(f"{row.file}: the time column names no unit, and is not in seconds: {GIVE_TIME_UNIT}")
        return Inspection(captures, self.temperature_c)


@dataclass(frozen=True, slots=True)
class Manifest:
    """`entries` are in the order in which they are judged. No capture has been read."""

    file: Path
    entries: list[Entry]
    notes: list[str]

    def paths(self) -> dict[tuple[str, str], list[Entry]]:
        """The inspections of each specimen and path, oldest first. Cross paths are left out."""
        paths: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            if not entry.cross:
                paths.setdefault((entry.specimen, entry.path), []).append(entry)
        return paths


def read_manifest(file: str | Path) -> Manifest:
    file = Path(file)
    table = read_table(file, COLUMNS)
    if other := set(table.texts("manifest_version")) - {"", str(VERSION)}:
        raise InputError(f"{file}: format version {other.pop()} is not {VERSION}. Upgrade crackwatch.")
    ids = table.texts("inspection")
    specimens, paths = _names(table, "specimen", exact=any(ids)), _names(table, "path", exact=any(ids))
    cycles, marked = _cycles(table), _baselines(table)
    times = [_instant(table, row, text) if text and ids[row] else None for row, text in enumerate(table.texts("time"))]
    groups = _inspections(table, specimens, paths, cycles, marked, times)

    names = table.texts("file")
    texts = [[cell or None for cell in table.texts(name)] for name in ("channel", "drive", "time_unit", "unjudged")]
    channels, drives, time_units, unjudged = texts
    _filled(table, "file", [name or reason or "" for name, reason in zip(names, unjudged, strict=True)], always=True)
    rates, temperatures, cracks, windows, lengths = (
        _numbers(table, name, least)
        for name, least in (
            ("sample_rate_hz", 1e-9),
            ("temperature_c", -273.15),
            ("crack_mm", 0.0),
            ("window_start_us", -math.inf),
            ("baseline_crack_mm", 0.0),
        )
    )
    cracked = _answers(table, "baseline_cracked")
    rows = list(map(Row, locate(names, file.absolute().parent), channels, drives, rates, time_units))

    discs = _discs(table, specimens, paths)
    numbers = [int(id_) if id_.isdecimal() and len(id_) < 19 else None for id_ in ids]
    if any(discs) and None in numbers:
        numbers = _hold_numbers(table, groups, specimens, cycles, marked)

    opened = {(specimens[row], paths[row]) for row in range(len(table)) if marked[row]}
    entries = []
    for group in groups:
        first = next((row for row in group if marked[row]), group[0])
        key = (specimens[first], paths[first])
        entries.append(
            Entry(
                *key,
                cycles[first],
                marked[first] or key not in opened,
                tuple(rows[row] for row in group if names[row]),
                _mean(temperatures, group),
                _mean(cracks, group),
                windows[first],
                cracked[first],
                lengths[first],
                numbers[first],
                times[first],
                unjudged[first],
                discs[first],
            )
        )
        opened.add(key)
    return Manifest(file, entries, table.notes)


def _inspections(
    table: Table,
    specimens: list[str],
    paths: list[str],
    cycles: list[int | None],
    marked: list[bool],
    times: list[float | None],
) -> list[list[int]]:
    """The rows of each inspection: specimen by specimen, and within one in order of id, time, cycles or row."""
    ids = _filled(table, "inspection", table.texts("inspection"))
    counted = {(specimens[row], paths[row]) for row, count in enumerate(cycles) if count is not None}
    numbered, timed = all(map(str.isdecimal, ids)), None not in times
    rank = {name: index for index, name in enumerate(dict.fromkeys(specimens))}
    groups: dict[object, tuple[tuple[object, ...], list[int]]] = {}
    for row, (specimen, path, count, id_) in enumerate(zip(specimens, paths, cycles, ids, strict=True)):
        if count is None and (specimen, path) in counted and not (marked[row] or numbered or timed):
            raise InputError(f"{table.place(row)}: cycles is empty, so this row has no place in the order. Fill it in.")
        order = (len(id_), id_) if numbered else (times[row],) if timed else (-1 if count is None else count,)
        together = id_ or (count if (specimen, path) in counted else row)
        groups.setdefault((specimen, path, together), ((rank[specimen] if counted or id_ else 0, *order), []))[
            1
        ].append(row)
    return [rows for _, rows in sorted(groups.values(), key=lambda group: group[0])]


def _discs(table: Table, specimens: list[str], paths: list[str]) -> list[Discs | None]:
    """One row may state them for its whole path. An export states them on every row, as they may have changed."""
    named, cross = [], _answers(table, "cross_path")
    for row, cells in enumerate(zip(table.texts("actuator_disc"), table.texts("sensor_disc"), cross, strict=True)):
        try:
            named.append(named_discs(*cells))
        except ValueError as error:
            raise InputError(f"{table.place(row)}: {error}. Fill in both, or neither.") from error
    if not any(named) or any(table.texts("manifest_version")):
        return named
    of_path: dict[tuple[str, str], Discs] = {}
    for row, discs in sorted(enumerate(named), key=lambda each: cross[each[0]] is None):
        if discs:
            first = of_path.setdefault((specimens[row], paths[row]), discs)
            if discs[:2] != first[:2] or cross[row] not in (None, first.cross):
                raise InputError(f"{table.place(row)}: path {paths[row]} has other discs on another row. Correct one.")
    # A cross path that was marked on one specimen only would be judged on the next, and cry wolf.
    of_name = {path: discs for (_, path), discs in of_path.items()}
    return [of_path.get(key) or of_name.get(key[1]) for key in zip(specimens, paths, strict=True)]


def _hold_numbers(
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


def _instant(table: Table, row: int, text: str) -> float:
    try:
        time = datetime.fromisoformat(text)
    except ValueError as error:
        raise InputError(
            f"{table.place(row)}: time {text[:40]!r} is not like 2030-01-31T17:00:00Z. Correct it."
        ) from error
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp()


def _filled(table: Table, name: str, cells: list[str], always: bool = False) -> list[str]:
    if not all(cells) and (always or any(cells)):
        raise InputError(
            f"{table.place(cells.index(''))}: {name} is empty. Fill it in on every row, or remove the row."
        )
    return cells


def _names(table: Table, name: str, exact: bool) -> list[str]:
    """Typed in two letter cases, a name is still one: a second path would take a later state as its baseline."""
    spellings: dict[str, str] = {}
    cells = _filled(table, name, table.texts(name))
    return [spellings.setdefault(cell if exact else cell.casefold(), cell or name) for cell in cells]


def _numbers(table: Table, name: str, least: float) -> list[float | None]:
    values = table.numbers(name)
    if (values < least).any():
        row = int((values < least).argmax())
        raise InputError(f"{table.place(row)}: {name} cannot be {values[row]:g}. Correct it, or leave the cell empty.")
    return [None if math.isnan(value) else value for value in values.tolist()]


def _cycles(table: Table) -> list[int | None]:
    counts = _numbers(table, "cycles", 0.0)
    for row, count in enumerate(counts):
        if count is not None and not (abs(count - round(count)) < 1e-6 and count < 2**53):
            raise InputError(f"{table.place(row)}: cycles {count:g} is not a whole number below 9e15. Correct it.")
    return [None if count is None else round(count) for count in counts]


def _baselines(table: Table) -> list[bool]:
    roles = [name_key(role) for role in table.texts("role")]
    for row, role in enumerate(roles):
        if role not in ("baseline", "", "na", "inspection", "measurement", "test"):
            raise InputError(
                f"{table.place(row)}: role {table.texts('role')[row][:40]!r} is unknown. Write baseline, or nothing."
            )
    return [role == "baseline" for role in roles]


def _answers(table: Table, name: str) -> list[bool | None]:
    cells = [cell.casefold() for cell in table.texts(name)]
    for row, cell in enumerate(cells):
        if cell not in _ANSWERS:
            raise InputError(f"{table.place(row)}: {name} {cell[:40]!r} is unknown. Write yes, no or nothing.")
    return [_ANSWERS[cell] for cell in cells]


def _mean(values: list[float | None], rows: list[int]) -> float | None:
    known = [value for row in rows if (value := values[row]) is not None]
    if len(set(known)) > 1:
        return sum(known) / len(known)
    return known[0] if known else None
