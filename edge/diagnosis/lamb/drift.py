"""Following a path's drift: the gain of its discs, the shape that bedding-in leaves, and its scatter.

No rule here depends on how fast a change comes, so a crack that takes weeks is not mistaken for drift.
"""

import math
from typing import NamedTuple

from edge.diagnosis.lamb.change import ReferenceSignal, Signal, SignalChange

STEADY_INSPECTIONS = 3  # after so many, a sudden change of shape is no bedding-in
SUDDEN_MISFIT = 0.1  # beyond the noise; so much at once, on a steady path, needs a cause
REVERSED_RAD = 2.4  # twice the largest step of phase that a healthy joint has shown
_LEAST_NOISE = 0.005  # of a packet: what resampling and timing leave in a record without noise
_FIRST_SCATTER, _LEAST_SCATTER = (0.015, 0.03), (0.008, 0.012)  # in log amplitude and in phase
_SCATTER_MEMORY = 50  # inspections
_AVERAGING = 0.2  # the share of a small change of gain that is followed at one inspection
_ANCHOR_MISFIT = 0.02  # beyond the noise; a crack makes as much in about 0.2 mm of growth
_REAL_GAIN, _REAL_PHASE_RAD = 0.05, 0.3  # smaller changes between two anchors may be noise, or the crack's
_STEADY_STEP = 0.06
_SHADED_LOSS = 0.15  # the most that drift has lowered a measured packet
_ALONE_SHARE = 0.8  # of the packet's loss; a loose disc that distorts the wave seldom spares the later arrivals so much
_MOST_NOISE = 0.03  # more would hide a small crack's misfit, so that its loss passed for gain
_UNLIKE = 0.4  # a record with a larger misfit is no copy of the anchor, whatever its phase
# Shares of the scaling ratio. A crack raises a packet less than it lowers one, and delays it more. A fall is likelier
# to be drift if, of the change of shape that comes with it, the share `_ALONG` leads back to the baseline's.
_RISE_SHARE, _PHASE_SHARE, _REVERTING_SHARE, _ALONG = 0.6, 1.6, 0.45, 0.45
# The most that the packet is taken to fall with a change of its shape, without and with a hint of a crack;
# and with a return to the baseline's shape
_FALL_A_RESHAPING, _FALL_A_REVERSION = (1.5, 0.35), 1.3


class Drift(NamedTuple):
    """What is known of a path's drift.

    Signals are compared with `reference`, the path as it was when its shape last drifted; the cracks then had the
    lengths `known_mm`, by site (None until the first inspection). `offset` is the gain that has drifted in since, as
    log amplitude + i phase. `gain` is the drift in log amplitude since the baseline, and `peak_gain` its highest.

    `anchor` is the path as it was when its shape last changed for any reason. It had then `reverted` so far, and
    `held` is the part of `offset` that has come since.

    `scatter` is the standard deviation in amplitude and phase, learnt from the steps between `healthy`
    inspections, the `last` of which changed by so much. `steady` counts the inspections since a large step.
    """

    reference: ReferenceSignal
    anchor: ReferenceSignal
    known_mm: tuple[float, ...] | None = None
    offset: complex = 0j
    held: complex = 0j
    reverted: float = 0.0
    gain: float = 0.0
    peak_gain: float = 0.0
    scatter: tuple[float, float] = _FIRST_SCATTER
    healthy: int = 0
    last: complex = 0j
    steady: int = 0

    @property
    def turned_rad(self) -> float:
        """The drift in phase since the baseline."""
        return self.reference.turned_rad + self.offset.imag


class Step(NamedTuple):
    """One inspection of a path: the `change` from its reference, and the `drift` with the gain followed up to now.

    `noises` are shares of the direct packet and of the later arrivals. `misfit` is the change of shape from the anchor,
    `jump` the change of gain that was followed, and `steady` the count before this inspection. `unfollowed` is the
    direct packet's change that no drift so far accounts for.
    """

    drift: Drift
    signal: Signal
    change: SignalChange
    noises: tuple[float, float]
    misfit: float
    jump: complex
    steady: int
    unfollowed: complex

    @property
    def suddenness(self) -> float:
        """From 0 to 1: how far a steady path's shape has jumped, and not back to the reference's or the baseline's."""
        change, excess = self.change, (self.misfit - 3 * max(self.noises)) / SUDDEN_MISFIT - 1
        if excess <= 0 or self.steady < STEADY_INSPECTIONS or change.misfit < self.misfit / 2:
            return 0.0
        return min(excess, 1.0) * (change.reverted * max(self.drift.reference.from_baseline) < change.scattered)

    @property
    def reversion(self) -> tuple[float, float]:
        """The changes of amplitude and of phase that would go with the shape's way back, and have not been followed."""
        drift, share = self.drift, self.change.reverted
        amplitude, phase = share * (drift.offset.real - drift.gain), -share * drift.reference.turned_rad
        return _remaining(amplitude, drift.offset.real), _remaining(phase, drift.offset.imag)

    @property
    def shaded(self) -> bool:
        """Whether the direct packet has fallen well, and the later arrivals less, as when something is in its way."""
        change, loss = self.change, -self.unfollowed.real - self.change.reverted * max(self.drift.gain, 0.0)
        spared = change.spared > loss / 4 or not self.drift.reference.has_later
        return loss > _SHADED_LOSS and spared

    @property
    def alone(self) -> bool:
        """Whether the later arrivals, if there are any, have kept nearly all that the direct packet has lost."""
        return self.change.spared > -_ALONE_SHARE * self.unfollowed.real or not self.drift.reference.has_later


def start_drift(baseline: Signal) -> Drift:
    reference = ReferenceSignal(baseline)
    return Drift(reference, reference)


def follow_gain(drift: Drift, signal: Signal, noise_v: float, scaling_ratio: float) -> Step:
    """Follow a change that scales the whole record alike, which a disc or an amplifier can do and a crack cannot.

    A crack changes the direct packet by less than `scaling_ratio` times the misfit that it leaves.
    """
    change = drift.reference.change(signal)
    noises = math.hypot(noise_v / change.direct_v, _LEAST_NOISE), math.hypot(noise_v / change.later_v, _LEAST_NOISE)
    noise = max(noises) if drift.anchor.has_later else noises[0]
    if drift.anchor is not drift.reference and change.misfit < _ANCHOR_MISFIT / 2 + noise:  # it has come back
        drift = drift._replace(anchor=drift.reference, held=drift.offset, reverted=0.0)
    step = change if drift.anchor is drift.reference else drift.anchor.change(signal)
    misfit = step.misfit

    moved = _wrapped(complex(step.log_amplitude, step.phase_rad) - drift.held)
    alike = misfit < 1.5 * min(noise, _MOST_NOISE)
    fall_ratio = scaling_ratio
    if drift.gain > 0 and (change.reverted - drift.reverted) * max(drift.reference.from_baseline) > _ALONG * misfit:
        fall_ratio *= _REVERTING_SHARE
    amplitude_ratio = fall_ratio if moved.real < 0 else _RISE_SHARE * scaling_ratio
    amplitude = _followed(moved.real, 0.0 if alike else amplitude_ratio * misfit, drift.scatter[0])
    phase = _followed(moved.imag, 0.0 if alike else _PHASE_SHARE * fall_ratio * misfit, drift.scatter[1])
    phase *= misfit < _UNLIKE
    jump = complex(amplitude, phase) if drift.anchor.has_later else complex(max(amplitude, 0.0) * (not alike), 0.0)
    anchor, reverted, held, followed = drift.anchor, drift.reverted, drift.held + jump, jump
    if misfit > _ANCHOR_MISFIT + 2 * noise:
        if anchor is not drift.reference:
            slight = abs(held.real) < max(_REAL_GAIN, 4 * noise), abs(held.imag) < _REAL_PHASE_RAD
            followed -= complex(held.real * slight[0], held.imag * slight[1])
        anchor, reverted, held = ReferenceSignal(signal), change.reverted, 0j
    calm = max(misfit, abs(moved.real)) < _STEADY_STEP + 3 * noise and abs(jump.imag) <= REVERSED_RAD
    gain = drift.gain + followed.real
    after = drift._replace(
        anchor=anchor,
        reverted=reverted,
        offset=drift.offset + followed,
        held=held,
        gain=gain,
        peak_gain=max(drift.peak_gain, gain),
        steady=drift.steady + 1 if calm else 0,
    )
    unfollowed = _wrapped(complex(change.log_amplitude, change.phase_rad) - after.offset)
    return Step(after, signal, change, noises, misfit, jump, drift.steady, unfollowed)


def learn_scatter(step: Step) -> Drift:
    """The drift after a healthy inspection. Steps are used, not levels: a slow crack hardly shows in them."""
    drift, now = step.drift, complex(step.change.log_amplitude, step.change.phase_rad)
    moved, weight = _wrapped(now - drift.last), 1 / min(drift.healthy + 4, _SCATTER_MEMORY)
    amplitude = _learnt(drift.scatter[0], moved.real, weight, _LEAST_SCATTER[0])
    phase = _learnt(drift.scatter[1], moved.imag, weight, _LEAST_SCATTER[1])
    return drift._replace(scatter=(amplitude, phase), healthy=drift.healthy + 1, last=now)


def follow_rise(drift: Drift, rise: float) -> Drift:
    """Put a rise down to drift, so that a crack's loss counts from the packet's strongest."""
    gain = drift.gain + rise
    return drift._replace(offset=drift.offset + rise, gain=gain, peak_gain=max(drift.peak_gain, gain))


def follow_shape(step: Step, baseline: Signal, known_mm: tuple[float, ...], by_cracks: float, suspect: bool) -> Drift:
    """Make this signal the reference, as its shape has drifted. Known cracks account for `by_cracks` of its amplitude.

    A rise is put down to drift. So is a fall, but only as far as the change of shape explains it; the rest stays in
    view, to add up with what comes later.
    """
    drift, change = step.drift, step.change
    left = step.unfollowed.real - by_cracks
    most_fall = _FALL_A_RESHAPING[suspect] * change.reshaped + _FALL_A_REVERSION * change.reverted * max(
        drift.gain, 0.0
    )
    gain = drift.gain + max(left, -most_fall)
    reference = ReferenceSignal(step.signal, baseline)
    return drift._replace(
        reference=reference,
        anchor=reference,
        reverted=0.0,
        known_mm=known_mm,
        offset=complex(max(-most_fall - left, 0.0)),
        held=0j,
        gain=gain,
        peak_gain=max(drift.peak_gain, gain),
        last=0j,
    )


def _followed(change: float, least: float, scatter: float) -> float:
    """The part of a change that is followed now: none below `least`, a share within the scatter, all of a large one."""
    return 0.0 if abs(change) < least else change * min(_AVERAGING + (change / scatter / 3) ** 2, 1.0)


def _remaining(change: float, done: float) -> float:
    return min(max(change - done, min(change, 0.0)), max(change, 0.0))


def _learnt(scatter: float, moved: float, weight: float, least: float) -> float:
    """A standard deviation after one more step, which counts for at most three of them."""
    return max(math.sqrt((1 - weight) * scatter**2 + weight * min(moved**2 / 2, (3 * scatter) ** 2)), least)


def _wrapped(change: complex) -> complex:
    return complex(change.real, math.remainder(change.imag, math.tau))
