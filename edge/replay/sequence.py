"""Judging a sequence of past inspections: in batches for speed, with the results of one at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import Generic, NamedTuple, Protocol, TypeVar

from edge.judging.call import Call
from edge.judging.discs import Discs, Witness, cross_check
from edge.judging.inspection import NO_BASELINE, Inspection, judge, take_baseline, testify
from edge.judging.path_state import PathState
from edge.models.bundle import Bundle

_BATCH_STEPS, _BATCH_SAMPLES = 256, 4_000_000
_OPENING = attrgetter("opening")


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
    """An inspection to judge, or to take as a baseline. With a `fault`, it is known that it cannot be.

    The paths of one hold come together, and share its number.
    """

    entry: Origin
    inspection: Inspection
    opening: Opening | None = None
    fault: Call | None = None
    hold: int | None = None
    discs: Discs | None = None


class Judged(NamedTuple, Generic[Origin]):
    """`state` holds the baseline that was in force. `opening` is how it was taken, if this inspection is it."""

    entry: Origin
    call: Call
    inspection: Inspection
    state: PathState | None
    opening: Opening | None = None
    witness: Witness | None = None


class _Path(Generic[Origin]):
    def __init__(self, choose: Callable[[Origin], Bundle]) -> None:
        self.choose = choose
        self.bundle: Bundle | None = None
        self.state: PathState | None = None
        self.cracked = self.alarmed = False
        self.since = 0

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
        self.since = step.hold or 0
        taken = Opening(opening.window_start_us, cracked, crack_mm) if self.state else None
        return Judged(step.entry, call, step.inspection, self.state, taken)

    def follow(self, steps: list[Step[Origin]], discs: Discs | None) -> list[Judged[Origin]]:
        inspections = [step.inspection for step in steps if not step.fault]
        calls, witnesses = [NO_BASELINE] * len(inspections), []
        if inspections and self.state and self.bundle:
            if discs:
                self.state, testimonies = testify(self.bundle, self.state, inspections, discs.cross)
                calls = [each.call for each in testimonies]
                witnesses = [Witness(discs, self.since, each) for each in testimonies]
            else:
                self.state, calls = judge(self.bundle, self.state, inspections)
        found = zip_longest(calls, witnesses)
        results = []
        for step in steps:
            call, witness = (step.fault, None) if step.fault else next(found)
            results.append(Judged(step.entry, call, step.inspection, self.state, None, witness))
        return results

    def judge(self, steps: list[Step[Origin]]) -> Iterator[Judged[Origin]]:
        for (opening, discs), run in groupby(steps, attrgetter("opening", "discs")):
            if opening:
                yield from (self.open(step, opening) for step in run)
            else:
                yield from self.follow(list(run), discs)

    def note(self, call: Call) -> None:
        if call.probability is not None:
            self.cracked, self.alarmed = call.state == "cracked", self.alarmed or call.alarming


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
        judged = [next(results[key]) for key in keys]
        if any(step.discs for step in batch):
            _cross_check(batch, judged)
        for key, result in zip(keys, judged, strict=True):
            paths[key].note(result.call)
        yield from judged


def _cross_check(batch: list[Step[Origin]], judged: list[Judged[Origin]]) -> None:
    holds: dict[object, dict[int, Witness]] = {}
    for at, (step, result) in enumerate(zip(batch, judged, strict=True)):
        if result.witness:
            holds.setdefault(_hold(step), {})[at] = result.witness
    for hold in holds.values():
        for at, call in zip(hold, cross_check(list(hold.values())), strict=True):
            judged[at] = judged[at]._replace(call=call)


def _hold(step: Step[Origin]) -> object:
    return object() if step.hold is None else (step.entry.specimen, step.hold)


def _batches(steps: Iterable[Step[Origin]]) -> Iterator[list[Step[Origin]]]:
    """Whole holds. One with a baseline starts a batch, since how that is taken depends on the calls before it."""
    batch: list[Step[Origin]] = []
    samples = 0
    for _, together in groupby(steps, _hold):
        hold = list(together)
        if batch and (len(batch) >= _BATCH_STEPS or samples >= _BATCH_SAMPLES or any(map(_OPENING, hold))):
            yield batch
            batch, samples = [], 0
        batch += hold
        for step in hold:
            for capture in step.inspection.captures:
                samples += len(capture.volts)
    if batch:
        yield batch
