"""Inspecting with Lamb waves."""

from collections.abc import Sequence
from typing import Any

from edge.diagnosis.acquisition import Acquisition, BaselineRequest, PathRecord, SensingPath
from edge.diagnosis.lamb.bundle import Bundle
from edge.diagnosis.lamb.bundle_method import BundleMethod
from edge.diagnosis.lamb.calls import blame_discs, path_verdicts
from edge.diagnosis.lamb.card import Card
from edge.diagnosis.lamb.findings import Estimator
from edge.diagnosis.lamb.history import SpecimenCauses
from edge.diagnosis.lamb.path_state import PathState
from edge.diagnosis.lamb.specimen import Group, follow, network_inputs, open_path
from edge.diagnosis.lamb.version1.method import LambMethodV1
from edge.diagnosis.lamb.wiring import drawn_path, likest_path
from edge.diagnosis.method import WHOLE_SPECIMEN, Memory
from edge.diagnosis.verdict import Verdict
from edge.signals.preparation import Preparation
from firmware_bridge.burst import Burst


class LambMethod(BundleMethod):
    """The `Method` of a bundle. Its memory is a `PathState` for each path, and the specimen's causes."""

    def __init__(self, bundle: Bundle, card: Card) -> None:
        super().__init__(bundle)
        self.card, self.estimator = card, Estimator(card, bundle.tables)

    def preparation_of(self, path_memory: PathState[Any]) -> Preparation:
        return self.card.preparations[path_memory.history.drawn]

    def check_fit(self, burst: Burst, paths: Sequence[SensingPath]) -> None:
        for path in paths:
            drawn = drawn_path(self.card, path)
            trained_mm = self.card.paths_mm[likest_path(self.card, path) if drawn is None else drawn]
            self.bundle.check_fit(burst, None if path.cross else path.length_mm, trained_mm)

    def load_memory(self, name: str, saved: bytes, baseline_number: int) -> PathState[Any] | SpecimenCauses:
        return SpecimenCauses.from_bytes(saved) if name == WHOLE_SPECIMEN else PathState.from_bytes(saved)

    def take_baseline(
        self, memory: Memory, acquisition: Acquisition, record: PathRecord, request: BaselineRequest
    ) -> tuple[Memory, Verdict]:
        return open_path(self.estimator, memory, record, acquisition.inspection_of(record), request)

    def judge(self, memory: Memory, acquisitions: Sequence[Acquisition]) -> tuple[Memory, list[list[Verdict]]]:
        after, groups, faults = follow(self.estimator, memory, acquisitions)
        asked = [(group, candidate) for group in groups for candidate in group.findings.candidates]
        outputs = self.bundle.network(network_inputs(self.estimator, acquisitions, asked)).tolist() if asked else []
        answers = iter(outputs)
        found: list[list[Any]] = faults
        gain_losses = [[0.0] * len(each) for each in faults]
        for group in groups:
            verdicts = self._verdicts(group, [next(answers) for _ in group.findings.candidates], len(memory) == 1)
            for place, verdict, step, gain in zip(
                group.places, verdicts, group.findings.steps, group.findings.gains, strict=True
            ):
                found[group.acquisition][place] = verdict
                gain_losses[group.acquisition][place] = step.drift.peak_gain - gain
        for number, verdicts in enumerate(found):
            if len(verdicts) > 1 and any(each.fault or each.sensor_suspect for each in verdicts):
                self._blame(memory, acquisitions[number], verdicts, gain_losses[number])
        return after, found

    def _verdicts(self, group: Group, outputs: list[list[float]], only_path: bool) -> list[Verdict]:
        falls = [state.history.strongest - now for state, now in zip(group.states, group.amplitudes, strict=True)]
        verdicts = path_verdicts(self.card, self.bundle.tables, group.findings, outputs, group.amplitudes, falls)
        if group.states[0].history.remembered is None or only_path:
            return verdicts
        # Of several paths that are not in the drawing, nobody knows which lies beside which site.
        return [verdict._replace(site=None, site_mm=None) for verdict in verdicts]

    def _blame(
        self, memory: Memory, acquisition: Acquisition, verdicts: list[Verdict], gain_losses: list[float]
    ) -> None:
        histories = [memory[record.path.name].history for record in acquisition.records]
        places = [place for place, history in enumerate(histories) if history.remembered is None]
        pairs = [self.card.drawing.paths[histories[place].drawn] for place in places]
        blamed = blame_discs(pairs, [verdicts[place] for place in places], [gain_losses[place] for place in places])
        for place, verdict in zip(places, blamed, strict=True):
            verdicts[place] = verdict


def lamb_method(bundle: Bundle) -> LambMethod | LambMethodV1:
    card = bundle.card
    return LambMethod(bundle, card) if isinstance(card, Card) else LambMethodV1(bundle, card)
