"""One inspection of some paths, up to the network: the drift followed, the causes estimated, and the faults found."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from edge.diagnosis.lamb.candidates import SURE_LOG_ODDS, Candidate, crack_candidates, failing_discs
from edge.diagnosis.lamb.card import Card
from edge.diagnosis.lamb.causes import Causes, packet_share, shading_of
from edge.diagnosis.lamb.change_faults import DISPUTABLE, change_fault
from edge.diagnosis.lamb.drift import Drift, Step, follow_gain, follow_rise, follow_shape, learn_scatter
from edge.diagnosis.lamb.estimate import Remembered, explain
from edge.diagnosis.lamb.history import PathHistory
from edge.diagnosis.lamb.likelihood import Likelihood
from edge.diagnosis.lamb.observation import Observation
from edge.diagnosis.lamb.path_state import PathState
from edge.diagnosis.lamb.regimes import Regimes
from edge.diagnosis.lamb.table import SiteTable
from edge.diagnosis.lamb.trail import Trail, extended
from edge.diagnosis.verdict import Verdict

_DRIFTED_SHAPE = 0.012  # beyond the noise
_MOST_SCATTER_A_RESHAPING = 7  # 95 % of simulated bedding-in stays below; a crack under 3 mm is above
_HINT_LOG_ODDS = -2.0
_STEADY_DRIFT = 0.1  # a day's warming and cooling make as much
_USUAL_SLIP_RAD = 0.04  # for each mm of crack, builds differ by so much in its lag

State = PathState[PathHistory]


class InspectionFindings(NamedTuple):
    """The candidates, and for each path: its step, regimes, any fault, gain since the baseline, and trail."""

    candidates: list[Candidate]
    steps: list[Step]
    regimes: list[Regimes]
    faults: list[Verdict | None]
    gains: list[float]
    trails: list[Trail]

    def drifted(self, candidate: Candidate) -> float:
        """From 0 if the candidate's best path has been steady since its baseline, to 1 if it has plainly drifted."""
        step, regimes = self.steps[candidate.best_path], self.regimes[candidate.best_path]
        drift, slip_rad = step.drift, math.remainder(step.unfollowed.imag - candidate.expected[1], math.tau)
        turned_rad = abs(drift.turned_rad) + max(abs(slip_rad) - _USUAL_SLIP_RAD * max(candidate.length.size, 1), 0)
        moved = max(drift.peak_gain, -drift.gain) + turned_rad / 2 + max(drift.reference.from_baseline)
        return max(min(moved / _STEADY_DRIFT - 1, 1.0), 1 - regimes.steady)

    def is_disputable(self, candidate: Candidate) -> bool:
        """Whether the candidate's best path has a fault that the candidate could yet account for."""
        return self.faults[candidate.best_path] in DISPUTABLE


class Estimator:
    """Estimates with one bundle's card and tables."""

    def __init__(self, card: Card, tables: Sequence[SiteTable]) -> None:
        self.card, self.tables = card, tables
        self._causes = lru_cache(maxsize=16)(partial(Causes, card, tables))

    def inspect(
        self, states: Sequence[State], observations: Sequence[Observation], remembered: tuple[Remembered, ...]
    ) -> tuple[list[Drift], tuple[Remembered, ...], InspectionFindings]:
        """Each path's next drift, the causes to remember, and what was found. The network has no say in these."""
        card, paths = self.card, tuple(state.history.drawn for state in states)
        steps = [self._step(*each, remembered) for each in zip(states, observations, strict=True)]
        causes = self._causes(paths, tuple(step.drift.known_mm for step in steps))
        explanation = explain(
            causes,
            Likelihood(steps, card.allowances),
            remembered,
            max(s.misfit for s in steps),
            card.allowances.trust * max(s.suddenness for s in steps),
        )
        candidates = crack_candidates(causes, explanation, steps, {each.name: each for each in remembered})
        discs, gains = failing_discs(causes, explanation), [step.drift.gain for step in steps]
        for disc in discs:
            gains = [g - disc.size * (disc.name in card.drawing.paths[p]) for g, p in zip(gains, paths, strict=True)]
        faults = [change_fault(card.thresholds, step, explanation, path) for path, step in enumerate(steps)]
        trails = [state.history.trail for state in states]
        if card.inputs == "tracked":
            trails = list(map(extended, trails, steps, (state.baseline.signal for state in states)))
        findings = InspectionFindings(candidates, steps, explanation.regimes, faults, gains, trails)

        sound = [path for path, found in zip(paths, faults, strict=True) if not found]
        seen = [each.remembered for each in candidates if each.remembered.log_odds > 0 and sound]
        after = (*seen, *discs, *(self._unseen(remembered, seen, sound) if remembered else ()))
        drifts = [self._next_drift(state, findings, path, after) for path, state in enumerate(states)]
        if after and any(new.reference is not old.drift.reference for new, old in zip(drifts, steps, strict=True)):
            after = tuple(each._replace(inherited=max(each.inherited, each.deviation)) for each in after)
        return drifts, after, findings

    def _step(self, state: State, observation: Observation, remembered: Sequence[Remembered]) -> Step:
        drift = state.history.drift
        if drift.known_mm is None:
            drift = drift._replace(known_mm=self._sure_mm(remembered))
        noise_v = math.hypot(observation.noise_v, state.baseline.reading.noise_v * min(math.exp(drift.offset.real), 2))
        return follow_gain(drift, observation.signal, noise_v, self.card.allowances.scaling_ratio)

    def _next_drift(self, state: State, findings: InspectionFindings, path: int, causes: Sequence[Remembered]) -> Drift:
        step, regimes = findings.steps[path], findings.regimes[path]
        if findings.faults[path]:
            return step.drift if step.drift.steady else state.history.drift
        drift = step.drift if causes else learn_scatter(step)
        may_follow = findings.gains[path] == drift.gain and not (causes and self.card.allowances.sketch)
        if may_follow and _has_drifted(step, regimes):
            then_mm = drift.known_mm or ()
            now_mm = tuple(map(max, self._sure_mm(causes), then_mm))
            now, then = (abs(packet_share(self.tables, state.history.drawn, each)) for each in (now_mm, then_mm))
            suspect = any(each.remembered.log_odds > _HINT_LOG_ODDS for each in findings.candidates)
            return follow_shape(
                step._replace(drift=drift), state.baseline.signal, now_mm, math.log(now / then), suspect
            )
        if not causes and regimes.steady < 0.5 and step.unfollowed.real > 3 * drift.scatter[0] + step.noises[0]:
            return follow_rise(drift, step.unfollowed.real - drift.scatter[0])
        return drift

    def _sure_mm(self, remembered: Sequence[Remembered]) -> tuple[float, ...]:
        sure = {each.name: each.size for each in remembered if each.log_odds >= SURE_LOG_ODDS}
        return tuple(sure.get(site.name, 0.0) for site in self.card.drawing.sites)

    def _unseen(self, before: Sequence[Remembered], found: list[Remembered], paths: list[int]) -> list[Remembered]:
        """The cracks that none of these paths sees, which are remembered as they were."""
        lost = [each for each in before if all(other.name != each.name for other in found)]
        tables = dict(zip((site.name for site in self.card.drawing.sites), self.tables, strict=True)) if lost else {}
        cracks = (each for each in lost if each.name in tables)
        return [each for each in cracks if not shading_of(tables[each.name], np.array([each.size]))[0, paths].any()]


def _has_drifted(step: Step, regimes: Regimes) -> bool:
    """Whether bedding-in has changed the shape, or has gone some way back."""
    change, least = step.change, _DRIFTED_SHAPE + 2 * step.noises[0]
    reshaped = regimes.bedding_in > 0.8 and change.reshaped > max(least, change.scattered / _MOST_SCATTER_A_RESHAPING)
    back = change.reverted * max(step.drift.reference.from_baseline)
    return reshaped or back > max(1.5 * least, 2 * change.scattered)
