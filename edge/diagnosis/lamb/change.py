"""How a path's signal differs from an earlier one, in the few numbers that carry over from one build to another."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.signals.preparation import Preparation

POINTS = 12  # a signal has this many points of the direct packet, then as many of the later arrivals
# The later arrivals are not used if the record ends more than a few points early, or if there are none to speak of
# after the direct packet's own tail.
_SPARE_POINTS, _TAIL_POINTS, _FAINT = 5, 3, 0.1
_RAMP = np.arange(POINTS, dtype=np.float32)
_TINY = 1e-30
_RIDGE = 0.03**2  # a reference this close to the baseline has nothing to go back from
_FREEDOM = (2, 5)  # about how many independent ways each half has to change its shape
_REVERSION_PRECISION = 4.0  # of the prior, which is that nothing has gone back

Signal = NDArray[np.complex64]


class SignalChange(NamedTuple):
    """A signal beside a reference. Amplitudes are in nepers, and a lag is a negative phase.

    `reshaped` is the share of the direct packet that is no scaled copy of the reference's, and `scattered` the same for
    the later arrivals. A crack scatters much and reshapes little; bedding-in does both; a change of gain does neither.
    Both leave out the way back to the baseline's shape, of which the share `reverted` has been gone.
    `direct_v` and `later_v` are the signal's rms levels. `tilt` and `bend` are the parts of the packet's change of
    shape that are linear and quadratic in time, with their signs.
    """

    log_amplitude: float
    phase_rad: float
    later_log_amplitude: float
    reshaped: float
    scattered: float
    reverted: float
    direct_v: float
    later_v: float
    tilt: complex
    bend: complex

    @property
    def spared(self) -> float:
        """How much more the later arrivals have kept than the direct packet."""
        return self.later_log_amplitude - self.log_amplitude

    @property
    def measures(self) -> tuple[float, ...]:
        """In the order of a `SiteTable`."""
        signature = self.tilt.real, self.tilt.imag, self.bend.real, self.bend.imag
        return self.log_amplitude, self.phase_rad, self.spared, self.scattered, self.reshaped, *signature

    @property
    def misfit(self) -> float:
        """How far the whole signal is from a scaled copy of the reference."""
        return max(self.scattered, self.reshaped, abs(self.spared))


class ReferenceSignal:
    """A signal that others are compared with.

    `from_baseline` is how far each half's shape is from the baseline's, and `turned_rad` how far the packet's phase is.
    `back` is the tilt and the bend that lead back to the baseline's packet.
    """

    __slots__ = ("_norms", "_rows", "back", "from_baseline", "has_later", "signal", "turned_rad")

    def __init__(self, signal: Signal, baseline: Signal | None = None) -> None:
        self.signal = signal
        halves, norms = _units(signal)
        beyond = signal[POINTS + _TAIL_POINTS :]
        self.has_later = bool(beyond[-_SPARE_POINTS]) and float(np.vdot(beyond, beyond).real) > (_FAINT * norms[0]) ** 2
        # A change of wave speed turns the phase further for each later arrival. That is no change of shape.
        ramp = halves[1] * (_RAMP - np.vdot(halves[1], halves[1] * _RAMP).real)
        ramp /= math.sqrt(np.vdot(ramp, ramp).real) + _TINY
        rows = np.zeros((7, 2, POINTS), np.complex64)
        rows[5:, 0] = _shapes(halves[0])
        rows[0, 0], rows[1, 1], rows[2, 1] = halves[0], halves[1], ramp
        self.from_baseline, self.turned_rad = [0.0, 0.0], 0.0
        if baseline is not None:
            first, _ = _units(baseline)
            overlaps = np.vecdot(halves, first)[:, None]
            back = (first - overlaps * halves) * np.sign(overlaps).conj()
            back[1] -= 1j * np.vdot(ramp, back[1]).imag * ramp
            rows[3, 0], rows[4, 1] = back
            self.turned_rad = -cmath.phase(overlaps.item(0))
            self.from_baseline = np.linalg.norm(back, axis=1).tolist()
        self._rows, self._norms = rows.reshape(7, -1), norms
        self.back = np.vecdot(rows[5:, 0], rows[3, 0]).tolist()

    def change(self, signal: Signal) -> SignalChange:
        direct, later, ramp, direct_back, later_back, tilt, bend = np.vecdot(self._rows, signal).tolist()
        halves = signal.reshape(2, POINTS)
        direct_energy, later_energy = np.vecdot(halves, halves).tolist()
        direct_norm, later_norm = math.sqrt(direct_energy.real) + _TINY, math.sqrt(later_energy.real) + _TINY
        phase_rad = cmath.phase(direct)
        direct_turn, later_turn = (
            cmath.rect(1 / direct_norm, -phase_rad),
            cmath.rect(1 / later_norm, -cmath.phase(later)),
        )
        reshaped = 1 - (abs(direct) / direct_norm) ** 2
        scattered = 1 - (abs(later) / later_norm) ** 2 - (ramp * later_turn).imag ** 2

        direct_far, later_far = self.from_baseline
        direct_along, later_along = (direct_back * direct_turn).real, (later_back * later_turn).real
        reverted = _reverted((direct_along, direct_far, reshaped), (later_along, later_far, scattered))
        reshaped -= max(reverted * (2 * direct_along - reverted * direct_far**2), 0.0)
        scattered -= max(reverted * (2 * later_along - reverted * later_far**2), 0.0)

        log_amplitude = math.log(abs(direct) / self._norms[0] + 1e-6)
        return SignalChange(
            log_amplitude,
            phase_rad,
            math.log(later_norm / self._norms[1] + 1e-6) if self.has_later else log_amplitude,
            math.sqrt(max(reshaped, 0.0)),
            math.sqrt(max(scattered, 0.0)) * self.has_later,
            reverted,
            direct_norm / POINTS**0.5,
            later_norm / POINTS**0.5,
            tilt / (direct + _TINY),
            bend / (direct + _TINY),
        )


def _units(signal: Signal) -> tuple[Signal, list[float]]:
    """The signal's two halves at unit norm, and their norms."""
    halves = signal.reshape(2, POINTS)
    norms = np.sqrt(np.vecdot(halves, halves).real) + np.float32(_TINY)
    return halves / norms[:, None], norms.tolist()


def _reverted(*halves: tuple[float, float, float]) -> float:
    """The share of the way back that has been gone.

    Each half gives its change along that way, the way's length, and its whole change squared.
    A half counts the less, the more it has changed in other ways, as a crack's scattered waves lead back by chance.
    """
    gone, way = 0.0, _REVERSION_PRECISION
    for (along, far, changed), freedom in zip(halves, _FREEDOM, strict=True):
        weight = freedom / (max(changed - along**2 / (far**2 + _TINY), 0.0) + _RIDGE)
        gone, way = gone + weight * along, way + weight * (far**2 + _RIDGE / 2)
    return min(max(gone / way, 0.0), 1.1)


def _shapes(packet: Signal) -> Signal:
    """The unit packet times the first and second polynomials in time that are orthonormal under its power."""
    power = np.square(np.abs(packet))
    line = _RAMP - power @ _RAMP
    line /= math.sqrt(power @ np.square(line)) + _TINY
    curve = np.square(line) - 1
    curve -= (power @ (curve * line)) * line
    return np.array([line, curve / (math.sqrt(power @ np.square(curve)) + _TINY)]) * packet


def log_amplitude(reference: Signal, signal: Signal) -> float:
    """The direct packet's change alone, as in `SignalChange`."""
    packet = reference[:POINTS]
    return math.log(abs(np.vdot(packet, signal[:POINTS])) / np.vdot(packet, packet).real + 1e-6)


def packet_frequency_hz(preparation: Preparation, signal: Signal) -> float:
    carrier_hz, step_s = preparation.burst.frequency_hz, preparation.window_s / POINTS
    turn = np.vdot(signal[: POINTS - 1], signal[1:POINTS]) * cmath.exp(-1j * math.tau * carrier_hz * step_s)
    return carrier_hz + cmath.phase(turn) / (math.tau * step_s)
