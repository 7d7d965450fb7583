"""The network's inputs for a candidate crack: the path that sees it best, beside the estimate from all of them."""

from collections.abc import Sequence

import numpy as np

from edge.diagnosis.lamb.candidates import Candidate
from edge.diagnosis.lamb.change import POINTS
from edge.diagnosis.lamb.findings import InspectionFindings
from edge.diagnosis.lamb.table import Array
from edge.diagnosis.lamb.trail import LEG_VALUES

TRACKED_CHANNELS = 52
MOST_LOG_ODDS = 12.0  # the last channel is the estimate's log odds as a share of this, and at most 1 either way
_FINE = np.float32(1 / 0.05)  # changes below 5 % pass in proportion, and larger ones as their logarithm
_SUMMED = [0, 1, 3, 4, 5, 6]  # a leg's amplitude, phase, two shares and tilt

Asked = Sequence[tuple[InspectionFindings, Candidate]]


def referred_inputs(asked: Asked) -> Array:
    """Shape (candidate, channel, point).

    Two channels are the direct packet's change of shape from its reference, in amplitude and in phase. The others are
    single numbers, repeated along it. Of the later arrivals, whose form differs from build to build, only two.
    """
    return _stacked([_reshaping(asked)], [_numbers(*each) for each in asked])


def tracked_inputs(asked: Asked) -> Array:
    """As `referred_inputs`, with the path's trail along the points, and what the table expects of the candidate."""
    legs = np.zeros((len(asked), POINTS, LEG_VALUES), np.float32)
    for row, (findings, candidate) in zip(legs, asked, strict=True):
        own = findings.trails[candidate.best_path].legs
        row[: len(own)] = own
    curves = [2 * legs.mT, legs.mT[:, _SUMMED].cumsum(axis=2), _reshaping(asked)]
    return _stacked(curves, [_expectations(*each) + _numbers(*each) for each in asked])


def _stacked(curves: list[Array], numbers: list[tuple[float, ...]]) -> Array:
    levels = np.array(numbers, np.float32)
    levels[:, :-1] = np.arcsinh(levels[:, :-1] * _FINE)
    return np.concatenate([np.arcsinh(np.concatenate(curves, 1) * _FINE), levels[:, :, None].repeat(POINTS, 2)], 1)


def _reshaping(asked: Asked) -> Array:
    steps = [findings.steps[candidate.best_path] for findings, candidate in asked]
    packet = np.array([step.signal[:POINTS] for step in steps])
    reference = np.array([step.drift.reference.signal[:POINTS] for step in steps])
    ratio = np.vecdot(reference, reference) / (np.vecdot(reference, packet) + np.float32(1e-30))
    shape = (packet * ratio[:, None] - reference) * reference.conj() / np.square(np.abs(reference).max(1))[:, None]
    return shape.view(np.float32).reshape(-1, POINTS, 2).mT


def _numbers(findings: InspectionFindings, candidate: Candidate) -> tuple[float, ...]:
    path = candidate.best_path
    step, remembered = findings.steps[path], candidate.remembered
    change, drift, unfollowed = step.change, step.drift, step.unfollowed
    return (
        *(unfollowed.real, unfollowed.imag, change.reshaped),
        *(change.spared, change.scattered),
        *(change.reverted / 5, drift.gain, drift.peak_gain - drift.gain, step.noises[0]),
        max(drift.reference.from_baseline),
        *(min(step.steady, 20) / 100, findings.regimes[path].steady / 10),
        *(remembered.size / 20, (len(findings.steps) - 1) / 20),
        max(-1.0, min(remembered.log_odds / MOST_LOG_ODDS, 1.0)),
    )


def _expectations(findings: InspectionFindings, candidate: Candidate) -> tuple[float, ...]:
    path, expected = candidate.best_path, candidate.expected
    step = findings.steps[path]
    tilt, drift, regimes = step.change.tilt, step.drift, findings.regimes[path]
    return (
        *(*expected[:2], abs(expected[3]) ** 0.5, *expected[5:7], tilt.real, tilt.imag),
        *(candidate.disc_share / 5, regimes.bedding_in / 5, step.suddenness / 5),
        *(regimes.damped / 5, regimes.unexplained / 5, step.misfit, sum(map(bool, findings.faults)) / 10),
        *(findings.gains[path], drift.turned_rad, (drift.known_mm or ())[candidate.site] / 20),
    )
