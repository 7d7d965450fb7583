"""How likely a path's change is under each cause, with its drift as an unknown.

The drift is integrated out in the widths of the Gaussians that `regimes.py` mixes.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.lamb.card import Allowances
from edge.diagnosis.lamb.drift import STEADY_INSPECTIONS, Step
from edge.diagnosis.lamb.regimes import MEASURE_OF, REGIMES
from edge.diagnosis.lamb.signature import SEEN_TERMS, Signatures, seen_terms
from edge.diagnosis.lamb.table import SIGNATURE, Array

_SCATTER_A_RESHAPING = 2.0  # bedding-in changes the later arrivals' shape about this much more than the packet's
_SHADED_SHARE = 0.003  # of the usual odds, that a shaded packet is unexplained
_SUDDEN_MISFIT, _TOUCH_MISFIT = 0.15, 0.06  # steps of shape from which bedding-in is unlikely, and a touch likely
# For a sudden jump of a steady path: the weight of "unexplained", and the factors on a touch and on any drift. The
# first is high, as that regime is spread over all changes, and another specimen or lead makes only a few of them.
_SUDDEN_UNEXPLAINED, _SUDDEN_TOUCH, _SUDDEN_DRIFT = 1.0, 10, 0.01
GAIN_A_RADIAN, _GAIN_A_RISE = 0.4, 0.2  # how far a gain may have drifted unseen, with the phase and after a rise

_MEASURES = np.array(list(MEASURE_OF.values()))
_PHASES = slice(*np.searchsorted(_MEASURES[:-2], (1, 2)))
_LINEAR = int(np.sum(_MEASURES < 3))
_WEIGHTS = [regime[0] for regime in REGIMES.values()]
_MIXTURES = np.array(
    [
        [mixture.get(name, 0.0) for name in (*MEASURE_OF, "any")]
        for mixtures in zip(*(each[1:] for each in REGIMES.values()), strict=True)
        for mixture in mixtures
    ],
    np.float32,
)
_GAUSSIANS, _RESHAPED = len(_MEASURES), list(MEASURE_OF).index("reshaped")
_ADRIFT = list(MEASURE_OF).index("adrift")


class Likelihood:
    """The likelihood of one inspection of some paths."""

    def __init__(self, steps: Sequence[Step], allowances: Allowances) -> None:
        terms = np.array([path_terms(step, allowances) for step in steps], np.float32).T[:, :, None]
        self._centres, self._variances = terms[:_GAUSSIANS], terms[_GAUSSIANS : 2 * _GAUSSIANS]
        self._floors, self._weights = (
            terms[2 * _GAUSSIANS : 2 * _GAUSSIANS + 3],
            terms[2 * _GAUSSIANS + 3 : -SEEN_TERMS],
        )
        self._seen = terms[-SEEN_TERMS:]
        self._steps = steps
        self._short = [place for place, step in enumerate(steps) if not step.drift.reference.has_later]

    @property
    def packets(self) -> NDArray[np.complex64]:
        """Each direct packet over its reference's, without the drift."""
        return np.exp(np.array([step.unfollowed for step in self._steps], np.complex64))

    def by_regime(self, mean: Array, variance: Array, signatures: Signatures | None) -> Array:
        """Densities (regime, row, path), for expected changes as in `Causes`."""
        mean, variance = mean.mT, variance.mT  # NumPy is quick along the last axis, and there are few paths
        expected = mean.take((0, 1, 2, 3, 4, 3), axis=0)
        if signatures:
            likeness, shift, widening = signatures.weigh(self._seen, mean[SIGNATURE], variance[3])
            expected[:2] += shift
            variance = np.concatenate([np.maximum(variance[:2] + widening, 0), variance[2:]])
        shares = expected[3:]
        shares += self._floors
        np.log(np.abs(shares, out=shares), out=shares)
        shares *= 0.5
        densities = np.empty((_GAUSSIANS + 1, *mean.shape[1:]), np.float32)
        densities[-1] = 1
        errors = np.subtract(self._centres, expected.take(_MEASURES, axis=0), out=densities[:-1])
        phases = errors[_PHASES]
        phases -= math.tau * np.rint(phases * (1 / math.tau))
        np.minimum(errors[-2:], 0, out=errors[-2:])

        widths = np.empty_like(errors)
        widths[:] = self._variances
        widths[:_LINEAR] += variance.take(_MEASURES[:_LINEAR], axis=0)
        errors *= errors
        widths[_ADRIFT] += GAIN_A_RADIAN**2 * errors[_PHASES.start]
        errors /= widths
        np.minimum(errors, 30, out=errors)  # products of smaller densities underflow, which is slow
        errors *= -0.5
        np.exp(errors, out=errors)
        errors /= np.sqrt(widths, out=widths)

        if signatures:
            densities[_RESHAPED] *= likeness

        mixed = (_MIXTURES @ densities.reshape(_GAUSSIANS + 1, -1)).reshape(5, len(REGIMES), *mean.shape[1:])
        if self._short:
            mixed[2:4, :, self._short] = 1
        return (np.multiply.reduce(mixed) * self._weights).mT


def path_terms(step: Step, allowances: Allowances) -> list[float]:
    """Each Gaussian's centre, less what the cause predicts, and its variance; three noise floors; the regimes' odds.

    The signature's terms come last.
    """
    change, drift, unfollowed = step.change, step.drift, step.unfollowed
    amplitude, phase = unfollowed.real, unfollowed.imag
    later = change.spared
    # A delay changes the shape a little, and a return to the baseline's shape is never exact.
    delay = 0.1 * min(abs(phase), 0.3)
    direct_floor, later_floor = (
        noise**2 + delay**2 + (0.2 * change.reverted * far) ** 2
        for noise, far in zip(step.noises, drift.reference.from_baseline, strict=True)
    )
    reshaped, scattered = max(change.reshaped, direct_floor**0.5), max(change.scattered, later_floor**0.5)
    log_reshaped, log_scattered = math.log(reshaped), math.log(scattered)

    noise = step.noises[0] ** 2 / 7  # the packet has about 3.5 independent complex samples
    still, in_phase = drift.scatter[0] ** 2 + noise, drift.scatter[1] ** 2 + noise
    if any(drift.reference.from_baseline):  # drift may have hidden a small crack, whose lag is then in the reference
        in_phase += min(abs(amplitude) / 2, 0.1) ** 2
    alike = later_floor / 2 + noise + (change.reverted * drift.reference.from_baseline[0]) ** 2
    rise, risen = 0.03 + 2 * reshaped, max(drift.gain, 0.0)
    fall, back = max(drift.gain + allowances.lowering, 0.02), change.reverted * risen
    lowered = min(fall, allowances.lowering, 3 * reshaped)
    spread = allowances.shape_spread**2
    gaussians = (
        (amplitude, still),
        (amplitude, still + (0.7 * reshaped) ** 2),
        (amplitude - rise, still + (0.7 * rise) ** 2),
        (amplitude - 0.25, still + 0.16**2),
        (amplitude + lowered / 2, still + (lowered / 2.5) ** 2),
        (amplitude + fall / 2, still + (fall / 2.8) ** 2),
        (amplitude + back, still + (0.25 * back) ** 2),
        (amplitude + 0.2, still + 0.15**2),
        (amplitude, still + (_GAIN_A_RISE * drift.peak_gain) ** 2),
        (phase, in_phase),
        (phase, in_phase + 0.2**2),
        (phase, in_phase + 0.7**2),
        (later, alike),
        (later, alike + min(0.9 * scattered, 4 * reshaped, 0.25) ** 2),
        (later - 1.2 * min(amplitude, -0.03), alike + (0.6 * amplitude) ** 2 + 0.02**2),
        (log_scattered, spread),
        (log_reshaped, spread),
        (log_scattered, 2 * spread),
        (log_scattered, spread),
        (log_reshaped, spread),
    )
    return [
        *(centre for centre, _ in gaussians),
        *(variance for _, variance in gaussians),
        *(later_floor, direct_floor, later_floor + (_SCATTER_A_RESHAPING * reshaped) ** 2),
        *_regime_weights(step, reshaped, scattered, allowances.trust),
        *seen_terms(step, direct_floor),
    ]


def _regime_weights(step: Step, reshaped: float, scattered: float, trust: float) -> tuple[float, ...]:
    """The regimes' prior weights, given the path's past. `reshaped` and `scattered` are no less than the noise."""
    change, drift = step.change, step.drift
    steady, slipping, scaled, bedding_in, reverting, disturbed, damped, unexplained = _WEIGHTS
    slipping *= min((drift.peak_gain + abs(drift.gain) + abs(drift.offset.imag)) / 0.3, 1) ** 2
    # A crack's scattered waves lead back to the baseline's shape only by chance.
    chance = math.hypot(scattered / 3.5, reshaped / 2) / (max(drift.reference.from_baseline) + 0.03)
    reverting *= min(chance, 0.4) * math.exp(min((change.reverted / chance) ** 2 / 2, 6)) * (drift.gain > 0)
    later_most = change.spared < min(step.unfollowed.real / 4, 0)
    damped *= min(max(step.misfit / _TOUCH_MISFIT - 1, 0), 1) * later_most  # a touch comes at once
    if step.shaded:  # whatever else is odd
        unexplained *= _SHADED_SHARE
    if step.steady >= STEADY_INSPECTIONS:
        bedding_in *= math.exp(-min((step.misfit / _SUDDEN_MISFIT) ** 2, 8))
    if sudden := step.suddenness * trust:
        unexplained, damped = unexplained + _SUDDEN_UNEXPLAINED * sudden, damped * (1 + _SUDDEN_TOUCH * sudden)
        slipping, scaled, disturbed = (each * _SUDDEN_DRIFT**sudden for each in (slipping, scaled, disturbed))
    return steady, slipping, scaled, bedding_in, reverting, disturbed, damped * trust, unexplained * trust
