"""A crack's length and its 90 % interval."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edge.diagnosis.lamb.candidates import Candidate
from edge.diagnosis.lamb.card import Sizing
from edge.diagnosis.lamb.estimate import Posterior
from edge.diagnosis.lamb.findings import InspectionFindings
from edge.diagnosis.lamb.table import SiteTable

_NORMAL_95 = 1.645
_CLOSED_SHARE = 0.1  # of its length, a fatigue crack's tip may be pressed shut, and then passes the wave


class CrackLength(NamedTuple):
    crack_mm: float | None
    low_mm: float | None
    high_mm: float | None
    at_least: bool = False


def evidence(findings: InspectionFindings, candidate: Candidate) -> tuple[float, float, float, float]:
    """What a calibration weighs: a constant, the estimate, and the direct packet's loss and lag, without drift."""
    step = findings.steps[candidate.best_path]
    unfollowed, turned_rad = step.unfollowed, step.drift.reference.turned_rad
    # A crack never advances the phase, so an advance that undoes bedding-in's lag shows how far that has gone back.
    reverted = max(step.change.reverted, min(-unfollowed.imag / turned_rad, 1.0) if turned_rad < 0 else 0.0)
    loss = -unfollowed.real - reverted * max(step.drift.gain, 0.0)
    return 1.0, candidate.length.size, math.sqrt(max(loss, 0.0)), max(-unfollowed.imag - reverted * turned_rad, 0.0)


def revised(findings: InspectionFindings, candidate: Candidate, log_ratios: Sequence[float]) -> Candidate:
    """The candidate with the network's view of its length, as far as its path has drifted.

    `log_ratios` are the 5, 50 and 95 % points of the true length over the estimate. Drift can hide a crack's start, or
    pass for its growth, and the trail shows some of that. The interval never narrows.
    """
    if not log_ratios or candidate.remembered.declared:
        return candidate
    share = findings.drifted(candidate)
    size, deviation, low, high = candidate.length
    least, likeliest, most = (math.exp(share * each) for each in log_ratios)
    length = Posterior(
        size * likeliest, deviation, min(low * likeliest, size * least), max(high * likeliest, size * most)
    )
    return candidate._replace(length=length)


def crack_length(sizing: Sizing, table: SiteTable, findings: InspectionFindings, candidate: Candidate) -> CrackLength:
    """The length is a through crack's. The interval reaches to the corner crack that would look the same."""
    (middle, _, low, high), remembered = candidate.length, candidate.remembered
    below, above = (
        sizing.interval_scale * math.hypot(side, _NORMAL_95 * remembered.inherited)
        for side in (middle - low, high - middle)
    )
    above = math.hypot(above, _CLOSED_SHARE * middle)
    known_mm = (findings.steps[candidate.best_path].drift.known_mm or ())[candidate.site]
    if not known_mm:
        above = max(float(np.interp(middle + above, table.crack_mm, table.corner_mm)) - middle, above)
    if calibration := sizing.calibration:
        if not known_mm:  # the line was fitted to changes from an uncracked reference
            values = evidence(findings, candidate)
            middle = max(sum(weight * value for weight, value in zip(calibration.coefficients, values, strict=True)), 0)
        below, above = (1.0, 1.0) if calibration.flat else (below, above)
        below, above = below * calibration.interval_scale, above * calibration.interval_scale
    low, limit_mm = max(middle - below, 0.0), sizing.limits_mm[candidate.site]
    if remembered.guessed_mm:
        return CrackLength(None, round(max(low - remembered.guessed_mm, 0.0), 2), None)
    if middle >= limit_mm:
        return CrackLength(limit_mm, round(min(low, limit_mm), 2), None, at_least=True)
    return CrackLength(round(middle, 2), round(low, 2), round(middle + above, 2))
