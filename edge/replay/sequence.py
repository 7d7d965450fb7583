"""Judging a sequence of past inspections: in batches for speed, with the results of one at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Generic, NamedTuple, Protocol, TypeVar

from edge.judging.call import Call
from edge.judging.inspection import Inspection, judge, take_baseline
from edge.judging.path_state import PathState
from edge.judging.quality import fault
from edge.models.bundle import Bundle

NO_BASELINE = fault("no_baseline", "this path has no usable baseline")
_BATCH_STEPS, _BATCH_SAMPLES = 256, 4_000_000


class OnPath(Protocol):
    @property
    def specimen(self) -> str: ...
    @property
    def path(self) -> str: ...


Origin = TypeVar("Origin", bound=OnPath)


class Opening(NamedTuple):
    """How a baseline is taken.

    Where `cracked` is None, the path has a crack of unknown length if its last call said so or any call was alarming.
    """

    window_start_us: float | None = None
    cracked: bool | None = None
    crack_mm: float | None = None


class Step(NamedTuple, Generic[Origin]):
    """An inspection to judge, or to take as a baseline. With a `fault`, it is known that it cannot be."""

    entry: Origin
    inspection: Inspection
    opening: Opening | None = None
    fault: Call | None = None


class Judged(NamedTuple, Generic[Origin]):
    """`state` holds the baseline that was in force. `opening` is how it was taken, if this inspection is it."""

    entry: Origin
    call: Call
    inspection: Inspection
    state: PathState | None
    opening: Opening | None = None


class _Path(Generic[Origin]):
    def __init__(self, choose: Callable[[Origin], Bundle]) -> None:
        self.choose = choose
        self.bundle: Bundle | None = None
        self.state: PathState | None = None
        self.cracked = self.alarmed = False

    def open(self, step: Step[Origin], opening: Opening) -> Judged[Origin]:
        """A baseline that is unusable leaves none: the old one is no longer valid, and no later state stands in."""
        cracked = (self.cracked or self.alarmed) if opening.cracked is None else opening.cracked
        crack_mm = 0.0 if opening.crack_mm is None and opening.cracked is None and not cracked else opening.crack_mm
        if step.fault:
            self.state, call = None, step.fault
        else:
            self.bundle = self.choose(step.entry)
            self.state, call = take_baseline(
                self.bundle,
                step.inspection,
                window_start_us=opening.window_start_us,
                cracked=cracked,
                crack_mm=crack_mm,
            )
        taken = Opening(opening.window_start_us, cracked, crack_mm) if self.state else None
        return Judged(step.entry, call, step.inspection, self.state, taken)

    def follow(self, steps: list[Step[Origin]]) -> Iterator[Judged[Origin]]:
        inspections = [step.inspection for step in steps if not step.fault]
        calls = [NO_BASELINE] * len(inspections)
        if inspections and self.state and self.bundle:
            self.state, calls = judge(self.bundle, self.state, inspections)
        self.cracked = next((call.state == "cracked" for call in reversed(calls) if not call.fault), self.cracked)
        self.alarmed = self.alarmed or any(call.alarming for call in calls)
        remaining = iter(calls)
        return iter([Judged(step.entry, step.fault or next(remaining), step.inspection, self.state) for step in steps])

    def judge(self, steps: list[Step[Origin]]) -> Iterator[Judged[Origin]]:
        for opening, run in groupby(steps, lambda step: step.opening):
            if opening:
                yield from (self.open(step, opening) for step in run)
            else:
                yield from self.follow(list(run))


def judge_sequence(
    bundle: Bundle | Callable[[Origin], Bundle], steps: Iterable[Step[Origin]]
) -> Iterator[Judged[Origin]]:
    """A result for each step, in order, from its path's past only. One batch of captures is in memory at a time.

    `bundle` may be a function that gives the one for each baseline.
    """
    choose = bundle if callable(bundle) else lambda _: bundle
    paths: dict[tuple[str, str], _Path[Origin]] = {}
    for batch in _batches(steps):
        keys = [(step.entry.specimen, step.entry.path) for step in batch]
        of_path: dict[tuple[str, str], list[Step[Origin]]] = {}
        for key, step in zip(keys, batch, strict=True):
            of_path.setdefault(key, []).append(step)
        results = {key: paths.setdefault(key, _Path(choose)).judge(each) for key, each in of_path.items()}
        yield from (next(results[key]) for key in keys)


def _batches(steps: Iterable[Step[Origin]]) -> Iterator[list[Step[Origin]]]:
    batch, samples = [], 0
    for step in steps:
        batch.append(step)
        for capture in step.inspection.captures:
            samples += len(capture.volts)
        if len(batch) >= _BATCH_STEPS or samples >= _BATCH_SAMPLES:
            yield batch
            batch, samples = [], 0
    if batch:
        yield batch
