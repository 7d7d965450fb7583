"""What bond, bedding-in, temperature and electronics do to a simulated record, and how that changes over a test."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from firmware_bridge.synthetic.builds import Build, CrackShape

PACKET_V = 0.1
STRETCH_PER_C = 2.5e-4  # aluminium: half the fall of Young's modulus, plus expansion
ROOM_C = 22.0
_MODULATIONS = (-0.9, -0.6, -0.35, -0.15, 0.15, 0.35, 0.6, 0.9)
_ECHOES = (0.1, 0.25)
SHAPE_TERMS = len(_MODULATIONS) + len(_ECHOES)
_NO_SHAPE_CHANGE = np.zeros(SHAPE_TERMS, complex)

Values = float | NDArray[np.float64]


class Sensing(NamedTuple):
    """The state of a path's sensing. Each field is one value, or one for each record.

    `log_gain` and `phase_rad` (a lag) act on the whole record. `shape` weighs slow modulations and short echoes. Its
    norm is the relative change of shape in the two burst durations after the first arrival, and it leaves amplitude and
    phase as they were over the first `kept_bursts` of them. `open_share` is the part of a crack that the hold load
    opens. `noise_v` is white, as read at 10 MHz.
    """

    log_gain: Values = 0.0
    phase_rad: Values = 0.0
    shape: NDArray[np.complex128] = _NO_SHAPE_CHANGE
    modulations: tuple[float, ...] = _MODULATIONS  # cycles in a burst's duration
    echoes: tuple[float, ...] = _ECHOES  # delays in burst durations
    kept_bursts: float = 1.0
    temperature_c: Values = ROOM_C
    stretch_per_c: float = STRETCH_PER_C
    open_share: Values = 1.0
    load_stretch: Values = 0.0  # see loading.py
    jitter_s: Values = 0.0
    crosstalk_v: Values = 0.0
    noise_v: Values = 0.0


@dataclass(frozen=True, slots=True)
class Conditions:
    """The ranges from which a path's history is drawn. Bedding-in reaches the drawn values, and may then revert."""

    log_gain: tuple[float, float] = (0.0, 0.0)
    phase_rad: tuple[float, float] = (0.0, 0.0)
    shape: tuple[float, float] = (0.0, 0.0)
    reverting_share: float = 0.0
    gain_noise: float = 0.01
    gain_wander: float = 0.0
    temperature_swing_c: float = 1.0
    open_share: tuple[float, float] = (0.85, 1.0)
    jitter_s: float = 30e-9
    noise_v: float = 0.01 * PACKET_V


STABLE = Conditions()
DRIFTING = Conditions(
    log_gain=(-0.05, 0.6),
    phase_rad=(-1.1, 1.1),
    shape=(0.2, 0.4),
    reverting_share=0.3,
    gain_wander=0.01,
    temperature_swing_c=3.0,
)


@dataclass(frozen=True, slots=True, eq=False)
class SensingHistory:
    """One path's sensing from the start of a test (progress 0) to its end (1)."""

    conditions: Conditions
    start: Sensing
    bedded: tuple[float, float]  # log gain and phase
    shapes: NDArray[np.complex128]  # two changes of shape, each with a pace of its own
    paces: NDArray[np.float64]  # time constants of gain, phase and the two shapes
    reversion: tuple[float, float, NDArray[np.float64]]  # when, over how long, and the share of each that reverts
    log_gain_per_c: float
    waves: NDArray[np.float64]  # (cycles in a test, phase) of temperature, crosstalk and two gain wanders

    def at(self, progress: ArrayLike, rng: np.random.Generator) -> Sensing:
        when = np.asarray(progress, float)[..., None]
        begin, length, share = self.reversion
        course = -np.expm1(-when / self.paces) * (1 - share * np.clip((when - begin) / length, 0, 1))
        warmth, crosstalk, slow, quick = np.moveaxis(np.sin(2 * np.pi * self.waves[0] * when + self.waves[1]), -1, 0)
        warming_c = self.conditions.temperature_swing_c * (warmth - np.sin(self.waves[1, 0]))
        gain, phase, jitter = rng.standard_normal((3, *when.shape[:-1]))
        return self.start._replace(
            log_gain=self.start.log_gain
            + self.bedded[0] * course[..., 0]
            + self.log_gain_per_c * warming_c
            + self.conditions.gain_wander * (slow + quick)
            + self.conditions.gain_noise * gain,
            phase_rad=self.start.phase_rad + self.bedded[1] * course[..., 1] + self.conditions.gain_noise * phase / 2,
            shape=course[..., 2:] @ self.shapes,
            temperature_c=self.start.temperature_c + warming_c,
            jitter_s=self.conditions.jitter_s * jitter,
            crosstalk_v=self.start.crosstalk_v * np.exp(crosstalk / 2),
        )


def draw_history(rng: np.random.Generator, conditions: Conditions) -> SensingHistory:
    shapes = rng.standard_normal((2, SHAPE_TERMS, 2)).view(complex)[..., 0] * [[1.0], [0.5]]
    reverting = rng.random() < conditions.reverting_share
    return SensingHistory(
        conditions,
        start=Sensing(
            log_gain=rng.uniform(-0.3, 0.1),
            phase_rad=rng.uniform(-0.5, 0.5),
            temperature_c=ROOM_C + rng.uniform(-2, 2),
            stretch_per_c=STRETCH_PER_C * rng.uniform(0.9, 1.1),
            open_share=rng.uniform(*conditions.open_share),
            crosstalk_v=PACKET_V * rng.uniform(0.4, 1.5),
            noise_v=conditions.noise_v,
        ),
        bedded=(rng.uniform(*conditions.log_gain), rng.uniform(*conditions.phase_rad)),
        shapes=shapes * rng.uniform(*conditions.shape) / np.linalg.norm(shapes.sum(0)),
        paces=np.exp(rng.uniform(np.log(0.03), np.log(0.2)) + rng.normal(0, 0.3, 4) + [0, 0, 0, 0.7]),
        reversion=(rng.uniform(0.2, 0.7), rng.uniform(0.02, 0.3), reverting * rng.uniform(0.7, 1.0, 4)),
        log_gain_per_c=rng.uniform(-0.002, 0.002),
        waves=np.array([rng.uniform([2, 0.5, 1, 10], [8, 3, 5, 50]), rng.uniform(0, 2 * np.pi, 4) * [0, 1, 1, 1]]),
    )


def sense_path(
    build: Build,
    path: int,
    rng: np.random.Generator,
    sample_rate_hz: float,
    samples: int,
    *,
    crack_mm: Mapping[str, ArrayLike],
    sensing: Sensing,
    shape: CrackShape = "through",
) -> NDArray[np.float32]:
    """One path's records in volts, shape (records, samples), as a unit triggered by the burst would read them.

    `crack_mm` has a length, or one for each record, at each site that is cracked. Past the build's own records there is
    only noise.
    """
    open_mm = {site: np.asarray(lengths, float) * sensing.open_share for site, lengths in crack_mm.items()}
    envelope = _reshaped(build, path, _baseband(build, build.records(path, open_mm, shape)), sensing)

    def column(values: Values) -> NDArray[np.float32]:
        return np.asarray(values, np.float32).reshape(-1, 1)

    since_burst_s = np.arange(samples, dtype=np.float32) / np.float32(sample_rate_hz) - column(sensing.jitter_s)
    stretch = sensing.stretch_per_c * (column(sensing.temperature_c) - ROOM_C) + column(sensing.load_stretch)
    time_s = since_burst_s / (1 + stretch)
    place = np.clip(time_s * build.sample_rate_hz, 0, envelope.shape[1] - 1)
    below = np.minimum(place.astype(np.intp), envelope.shape[1] - 2)
    share = place - below.astype(np.float32)
    below = below + envelope.shape[1] * np.arange(len(envelope))[:, None]
    envelope = envelope.take(below) * (1 - share) + envelope.take(below + 1) * share
    turn = np.float32(2 * np.pi * build.burst.frequency_hz) * time_s - column(sensing.phase_rad)
    volts = np.exp(column(sensing.log_gain)) * (envelope.real * np.cos(turn) - envelope.imag * np.sin(turn))
    volts = volts + column(sensing.noise_v) * np.float32(np.sqrt(sample_rate_hz / 10e6)) * rng.standard_normal(
        volts.shape, np.float32
    )
    during = int((build.burst.duration_s + np.max(sensing.jitter_s)) * sample_rate_hz) + 2
    volts[:, :during] += column(sensing.crosstalk_v) * build.burst.waveform(since_burst_s[:, :during])
    return volts.astype(np.float32, copy=False)


def _baseband(build: Build, records: NDArray[np.float32]) -> NDArray[np.complex64]:
    """Complex envelopes, followed by zeros."""
    size = 1 << (records.shape[1] * 9 // 8).bit_length()
    analytic = np.fft.ifft(2 * np.fft.rfft(records, size), size)
    carrier = np.exp(-2j * np.pi * build.burst.frequency_hz / build.sample_rate_hz * np.arange(size))
    carrier[records.shape[1] :] = 0
    return analytic.astype(np.complex64, copy=False) * carrier.astype(np.complex64)


@lru_cache(maxsize=32)  # each entry keeps its whole build alive
def _healthy(build: Build, path: int) -> NDArray[np.complex64]:
    return _baseband(build, build.healthy[path][None])[0]


def direct_packet(build: Build, path: int) -> tuple[int, int]:
    """The sample at which the uncracked record's first packet starts, and its length in samples."""
    envelope = np.abs(_healthy(build, path))
    duration = round(build.burst.duration_s * build.sample_rate_hz)
    rise = int(np.argmax(envelope > 0.05 * envelope.max()))
    rise = int(np.argmax(envelope > 0.25 * envelope[: rise + duration // 2].max()))
    return max(rise - duration // 6, 0), duration


def _reshaped(build: Build, path: int, envelope: NDArray[np.complex64], sensing: Sensing) -> NDArray[np.complex64]:
    """The envelopes with their shape changed, scaled so that the healthy direct packet peaks at `PACKET_V`."""
    healthy, (arrival, duration) = _healthy(build, path), direct_packet(build, path)
    scale = np.float32(PACKET_V / np.abs(healthy[arrival : arrival + duration]).max())
    shape = np.atleast_2d(sensing.shape)
    if not shape.any():
        return envelope * scale
    modulations = np.exp(2j * np.pi * np.outer(sensing.modulations, np.arange(len(healthy)) / duration)).astype(
        np.complex64
    )
    delays = np.round(np.multiply(sensing.echoes, duration)).astype(int)

    window = slice(arrival, arrival + 2 * duration)
    terms = np.vstack([modulations * healthy, *(np.roll(healthy, delay) for delay in delays)])[:, window]
    along = terms @ healthy[window].conj() / np.vdot(healthy[window], healthy[window])
    change = shape @ (terms - np.outer(along, healthy[window]))
    size = np.linalg.norm(shape, axis=1) * np.linalg.norm(healthy[window]) / (np.linalg.norm(change, axis=1) + 1e-30)
    kept = healthy[arrival : arrival + round(sensing.kept_bursts * duration)]
    changed = kept + size[:, None] * change[:, : len(kept)]
    undo = scale * np.linalg.norm(kept) / np.linalg.norm(changed, axis=1) / np.exp(1j * np.angle(changed @ kept.conj()))

    weights = (shape * (size * undo)[:, None]).astype(np.complex64)
    own = (undo - weights @ along).astype(np.complex64)[:, None]
    result = envelope * (own + weights[:, : len(sensing.modulations)] @ modulations)
    for weight, delay in zip(weights.T[len(sensing.modulations) :], delays, strict=True):
        result += weight[:, None] * np.roll(envelope, delay, axis=1)
    return result
