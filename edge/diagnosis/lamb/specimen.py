"""Taking a specimen's paths through their inspections, up to the network. Judging and training both come this way."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.acquisition import Acquisition, BaselineRequest, Inspection, PathRecord
from edge.diagnosis.lamb.candidates import Candidate
from edge.diagnosis.lamb.card import PAPER_POINTS
from edge.diagnosis.lamb.change import log_amplitude
from edge.diagnosis.lamb.drift import start_drift
from edge.diagnosis.lamb.findings import Estimator, InspectionFindings, State
from edge.diagnosis.lamb.fit import misfit
from edge.diagnosis.lamb.history import PathHistory, SpecimenCauses
from edge.diagnosis.lamb.inputs import referred_inputs, tracked_inputs
from edge.diagnosis.lamb.network import min_max
from edge.diagnosis.lamb.observation import Observation, baseline_verdict, observe, open_baseline
from edge.diagnosis.lamb.path_state import PathState
from edge.diagnosis.lamb.trail import Trail
from edge.diagnosis.lamb.wiring import drawn_path, likest_path, with_declared
from edge.diagnosis.method import WHOLE_SPECIMEN, Memory
from edge.diagnosis.verdict import Verdict, fault
from edge.signals.packets import prepare

# No two real records are the same. Simulated ones may be, so a path must first show, by a few steady ones, that its
# records differ in their noise.
_LEAST_NOISE, _LEAST_RECORDS = 1e-3, 3
_AVERAGING = 0.25  # over about four inspections, so that noise makes no peak
_CHECKED_SAMPLES = 2048
_STALE = fault("bad_record", "the record is the last one again, sample for sample: the instrument is not triggering")
_NOT_DRAWN = fault("cross_path", "this cross path's discs are not named as in the model's drawing, so it is not used")


class Group(NamedTuple):
    """Paths that were judged together: their records' `places` in an acquisition, and their states before it.

    `amplitudes` are their direct packets' changes from the baselines.
    """

    acquisition: int
    places: list[int]
    states: list[State]
    findings: InspectionFindings
    amplitudes: list[float]


class Followed(NamedTuple):
    """The memory after some acquisitions, their groups, and each record's fault if it never reached a group."""

    memory: Memory
    groups: list[Group]
    faults: list[list[Verdict | None]]


def open_path(
    estimator: Estimator, memory: Memory, record: PathRecord, inspection: Inspection, request: BaselineRequest
) -> tuple[Memory, Verdict]:
    """The memory with this path's new baseline; or the memory as it was, and a fault."""
    card, drawn = estimator.card, drawn_path(estimator.card, record.path)
    path = likest_path(card, record.path) if drawn is None else drawn
    baseline = open_baseline(card.preparations[path], inspection, request)
    if inspection.captures and not (drawn is None and record.path.cross):
        baseline = misfit(card, path, inspection.captures[0], baseline, request.window_start_us is not None) or baseline
    verdict = baseline_verdict(card.preparations[path], baseline, inspection.captures)
    if isinstance(baseline, Verdict):
        return memory, verdict
    old = memory.get(record.path.name)
    before = (old and old.history.remembered) or () if drawn is None else _shared(memory).remembered
    others = [
        state.history.drawn
        for name, state in memory.items()
        if drawn is not None and name not in (WHOLE_SPECIMEN, record.path.name) and state.history.remembered is None
        if state.history.drift.known_mm is not None or state.baseline.cracked
    ]
    remembered = with_declared(card, estimator.tables, path, baseline, before, others)
    drift = start_drift(baseline.signal)
    history = PathHistory(
        path, drift, Trail(drift.reference), remembered if drawn is None else None, _checksum(inspection)
    )
    shared = {} if drawn is None else {WHOLE_SPECIMEN: SpecimenCauses(remembered)}
    return {**memory, record.path.name: PathState(baseline, history), **shared}, verdict


def follow(estimator: Estimator, memory: Memory, acquisitions: Sequence[Acquisition]) -> Followed:
    inspections: dict[str, list[Inspection]] = {}
    for acquisition in acquisitions:
        for record in acquisition.records:
            inspections.setdefault(record.path.name, []).append(acquisition.inspection_of(record))
    after, preparations = dict(memory), estimator.card.preparations
    observed = {
        name: zip(each, observe(preparations[after[name].history.drawn], after[name].baseline, each), strict=True)
        for name, each in inspections.items()
    }
    groups, faults = [], []
    for number, acquisition in enumerate(acquisitions):
        together: dict[str, list[tuple[int, str, Observation, int]]] = {}
        found: list[Verdict | None] = []
        for place, record in enumerate(acquisition.records):
            name = record.path.name
            (inspection, seen), (baseline, history) = next(observed[name]), after[name]
            if isinstance(seen, Observation):
                checksum, noisy = _checksum(inspection), seen.noise_v > _LEAST_NOISE * baseline.reading.direct_v
                if (
                    checksum == history.checksum
                    and noisy
                    and min(history.records, history.drift.steady + 1) >= _LEAST_RECORDS
                ):
                    seen = _STALE
                elif history.remembered is not None and record.path.cross:
                    seen = _NOT_DRAWN
                else:
                    key = WHOLE_SPECIMEN if history.remembered is None else name
                    together.setdefault(key, []).append((place, name, seen, checksum))
            found.append(seen if isinstance(seen, Verdict) else None)
        faults.append(found)
        groups += [_inspect(estimator, after, number, key, members) for key, members in together.items()]
    return Followed(after, groups, faults)


def network_inputs(
    estimator: Estimator, acquisitions: Sequence[Acquisition], asked: Sequence[tuple[Group, Candidate]]
) -> NDArray[np.float32]:
    card = estimator.card
    if card.inputs != "raw":
        inputs = tracked_inputs if card.inputs == "tracked" else referred_inputs
        return inputs([(group.findings, candidate) for group, candidate in asked])
    windows = []
    for group, candidate in asked:
        place, (baseline, history) = group.places[candidate.best_path], group.states[candidate.best_path]
        captures = acquisitions[group.acquisition].records[place].captures
        preparation = card.preparations[history.drawn]._replace(window_s=card.paper_window_s, points=PAPER_POINTS)
        signals, _ = prepare(preparation, baseline.layout, captures, [0.0] * len(captures))
        windows.append(signals[:, :PAPER_POINTS].real.mean(axis=0))
    return min_max(np.array(windows))


def _inspect(
    estimator: Estimator,
    memory: dict[str, Any],
    number: int,
    key: str,
    members: list[tuple[int, str, Observation, int]],
) -> Group:
    """Estimate from these paths, and put their next states in `memory`."""
    states = [memory[name] for _, name, _, _ in members]
    before = states[0].history.remembered if key else _shared(memory).remembered
    drifts, remembered, findings = estimator.inspect(states, [seen for _, _, seen, _ in members], before)
    amplitudes = []
    for (_, name, _, checksum), (baseline, history), drift, step, trail in zip(
        members, states, drifts, findings.steps, findings.trails, strict=True
    ):
        from_baseline = step.drift.reference.signal is baseline.signal
        amplitudes.append(step.change.log_amplitude if from_baseline else log_amplitude(baseline.signal, step.signal))
        level = history.level + _AVERAGING * (amplitudes[-1] - history.level)
        records = 1 if checksum == history.checksum else history.records + 1
        own = remembered if key else None
        after = PathHistory(
            history.drawn,
            drift,
            history.trail if drift is history.drift else trail,
            own,
            checksum,
            records,
            level,
            max(history.strongest, level),
        )
        memory[name] = PathState(baseline, after)
    if not key and remembered != before:
        memory[WHOLE_SPECIMEN] = SpecimenCauses(remembered)
    return Group(number, [place for place, *_ in members], states, findings, amplitudes)


def _shared(memory: Memory) -> SpecimenCauses:
    return memory.get(WHOLE_SPECIMEN) or SpecimenCauses()


def _checksum(inspection: Inspection) -> int:
    volts = inspection.captures[-1].volts
    return zlib.crc32(volts[:: len(volts) // _CHECKED_SAMPLES + 1].copy().data)
