"""Network inputs, made by the same code that judges live captures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.acquisition import Acquisition
from edge.diagnosis.lamb.candidates import Candidate
from edge.diagnosis.lamb.causes import shading_of
from edge.diagnosis.lamb.findings import Estimator
from edge.diagnosis.lamb.network import Network
from edge.diagnosis.lamb.sizing import crack_length, evidence, revised
from edge.diagnosis.lamb.specimen import Group, follow, network_inputs, open_path
from edge.diagnosis.method import Memory


class SpecimenTest(NamedTuple):
    """One specimen's acquisitions, baselines included, and the true length at each of them (NaN if unknown).

    `crack_mm` is by site if the test is simulated, and by path if it is `recorded`.
    `drifting` paths bed in, or are upset. A `plain` test has at most one crack, just as simulated, and records of
    the usual length and noise.
    """

    acquisitions: Sequence[Acquisition]
    crack_mm: Mapping[str, NDArray[np.float64]]
    drifting: bool = False
    corner: bool = False
    recorded: bool = False
    specimen: str = ""
    plain: bool = True


class Samples(NamedTuple):
    """A row for each candidate crack. `crack_mm` is NaN where it is unknown, or where the crack is at another site.

    `length_mm` has the estimate and the two ends of its interval, NaN past the sizing range, and `evidence` is for
    calibration.
    """

    inputs: NDArray[np.float32]
    crack_mm: NDArray[np.float64]
    site: NDArray[np.intp]
    drifting: NDArray[np.bool_]
    corner: NDArray[np.bool_]
    length_mm: NDArray[np.float64]
    evidence: NDArray[np.float64]
    plain: NDArray[np.bool_]

    def take(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Samples":
        return Samples._make(column[rows] for column in self)


def samples_of(estimator: Estimator, tests: Iterable[SpecimenTest], network: Network | None = None) -> Samples | None:
    """None if no inspection is usable. With a trained `network`, lengths are as it revises them."""
    parts = [part for test in tests for part in _runs(estimator, test, network)]
    return joined(parts) if parts else None


def joined(parts: Sequence[Samples]) -> Samples:
    return Samples._make(map(np.concatenate, zip(*parts, strict=True)))


def _runs(estimator: Estimator, test: SpecimenTest, network: Network | None) -> Iterator[Samples]:
    """The samples of each run of acquisitions between two baselines."""
    memory: Memory = {}
    tracked = estimator.card.inputs == "tracked"
    starts = [at for at, each in enumerate(test.acquisitions) if not at or any(r.baseline for r in each.records)]
    for start, end in zip(starts, [*starts[1:], len(test.acquisitions)], strict=True):
        first = test.acquisitions[start]
        for record in first.records:
            if record.baseline and not record.fault:
                memory = {name: entry for name, entry in memory.items() if name != record.path.name}
                memory, _ = open_path(estimator, memory, record, first.inspection_of(record), record.baseline)
        run = [
            each._replace(records=[r for r in each.records if r.path.name in memory and not (r.baseline or r.fault)])
            for each in test.acquisitions[start:end]
        ]
        memory, groups, _ = follow(estimator, memory, run)
        asked = [
            (group, candidate)
            for group in groups
            for candidate in group.findings.candidates
            if any(candidate.shading)
            if not group.findings.faults[candidate.best_path] or (tracked and group.findings.is_disputable(candidate))
        ]
        if asked:
            sizing, tables, inputs = estimator.card.sizing, estimator.tables, network_inputs(estimator, run, asked)
            if network:
                answers = zip(asked, network(inputs)[:, 1:].tolist(), strict=True)
                asked = [(group, revised(group.findings, each, ratios)) for (group, each), ratios in answers]
            lengths = [crack_length(sizing, tables[each.site], group.findings, each)[:3] for group, each in asked]
            yield Samples(
                inputs,
                np.array([_true_mm(estimator, test, run, start, *each) for each in asked]),
                np.array([candidate.site for _, candidate in asked]),
                np.full(len(asked), test.drifting),
                np.full(len(asked), test.corner),
                np.array(lengths, float),
                np.array([evidence(group.findings, candidate) for group, candidate in asked]),
                np.full(len(asked), test.plain),
            )


def _true_mm(
    estimator: Estimator, test: SpecimenTest, run: list[Acquisition], start: int, group: Group, candidate: Candidate
) -> float:
    number, best = start + group.acquisition, candidate.best_path
    if test.recorded:
        return test.crack_mm[run[group.acquisition].records[group.places[best]].path.name][number]
    names = [site.name for site in estimator.card.drawing.sites]
    cracks = {names.index(name): lengths[number] for name, lengths in test.crack_mm.items() if lengths[number]}
    if candidate.site in cracks or not cracks:
        return cracks.get(candidate.site, 0.0)
    path = group.states[best].history.drawn
    mistaken = any(shading_of(estimator.tables[site], np.array([mm]))[0, path] for site, mm in cracks.items())
    return np.nan if mistaken else 0.0
