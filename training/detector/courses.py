"""Simulated fatigue tests, as captures: the simulator's tables under drawn sensing, with cracks that grow."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edge.judging.observation import Inspection
from firmware_bridge.capture import Capture
from firmware_bridge.emulator.sensing import (
    DRIFTING,
    PACKET_V,
    SHAPE_TERMS,
    Conditions,
    Sensing,
    direct_packet,
    draw_history,
    sense,
)
from firmware_bridge.emulator.waveforms import WaveformTable
from training.detector.samples import Course

THERMOMETER_C = 0.5


def play(
    table: WaveformTable,
    rng: np.random.Generator,
    sensing: Sensing,
    near_mm: NDArray[np.float64],
    far_mm: NDArray[np.float64],
    *,
    thermometer: bool = True,
    sample_rate_hz: float = 10e6,
    samples: int = 4000,
) -> Course:
    """The course whose baseline is the first of these states."""
    volts = sense(table, rng, sample_rate_hz, samples, near_mm=near_mm, far_mm=far_mm, sensing=sensing)
    readings_c = (sensing.temperature_c + rng.uniform(-THERMOMETER_C, THERMOMETER_C, len(volts))).tolist()
    first, *rest = (
        Inspection([Capture(record, sample_rate_hz)], reading_c if thermometer else None)
        for record, reading_c in zip(volts, readings_c, strict=True)
    )
    return Course(first, rest, near_mm[1:])


def random_course(table: WaveformTable, rng: np.random.Generator, mismatch: float) -> Course:
    """A test under conditions wider than any one lab's. In the share `mismatch`, the crack is not as simulated."""
    count = int(_log_uniform(rng, 6, 48))
    progress = np.concatenate([[0], np.sort(rng.random(count))])
    conditions = _random_conditions(rng)
    sensing = draw_history(rng, conditions).at(progress, rng)
    if rng.random() < 0.75:
        sensing = _other_bedding(rng, sensing, mismatch)
    if rng.random() < 0.15:
        sensing = sensing._replace(crosstalk_v=0.0)
    if rng.random() < 0.1:  # real crosstalk is a clock that wanders
        sensing = sensing._replace(phase_rad=sensing.phase_rad + rng.normal(0, rng.uniform(0, 0.2), count + 1))

    kind = rng.random()
    near_mm = _growth(rng, progress, table, 0.12) * (kind < 0.6)
    far_mm = _growth(rng, progress, table, 0.4) * (0.48 < kind < 0.78)
    crack_mm, sized = np.maximum(near_mm, far_mm * _far_side_shades(table)), True
    if kind > 0.94:  # a loss of any shape has to be called, even if no simulated crack makes it
        crack_mm, sensing, sized = *_unexplained_loss(rng, progress, sensing), False
    elif rng.random() < mismatch:
        near_mm = near_mm * np.exp(rng.normal(0, 0.3 * mismatch))
        sensing = _departed(rng, crack_mm, sensing, mismatch)

    # Preparation gives the same packet at any rate, and the table's own is the quickest.
    rate_hz, samples = table.sample_rate_hz, table.near.shape[1]
    thermometer = rng.random() < 0.65
    course = play(
        table, rng, sensing, near_mm, far_mm, thermometer=thermometer, sample_rate_hz=rate_hz, samples=samples
    )
    return course._replace(crack_mm=crack_mm[1:], drifting=conditions.phase_rad != (0, 0), sized=sized)


def _random_conditions(rng: np.random.Generator) -> Conditions:
    noise = _log_uniform(rng, 0.003, 0.03) if rng.random() < 0.8 else _log_uniform(rng, 1e-4, 0.6)
    steady = Conditions(
        gain_noise=rng.uniform(0, 0.016),
        gain_wander=rng.choice([0, rng.uniform(0, 0.012)]),
        temperature_swing_c=rng.choice([rng.uniform(0, 2), rng.uniform(0, 14)]),
        open_share=(0.8, 1.0),
        jitter_s=rng.uniform(0, 50e-9),
        noise_v=noise * PACKET_V,
    )
    kind = rng.random()
    if kind < 0.4:
        return steady
    scale = 1.0 if kind < 0.8 else _log_uniform(rng, 0.1, 1)
    return replace(
        steady,
        log_gain=(DRIFTING.log_gain[0], scale * rng.choice([0.2, 0.8])),
        phase_rad=(-1.3 * scale, 1.3 * scale),
        shape=(0.1 * scale, 0.5 * scale) if rng.random() < 0.85 else (0.0, 0.0),
        reverting_share=DRIFTING.reverting_share,
    )


def _other_bedding(rng: np.random.Generator, sensing: Sensing, mismatch: float) -> Sensing:
    """As large a change of shape, of another kind. How real joints bed in is unknown, so no one kind is learnt.

    It may also take a little from the packet. Only a crack's simulated signature can tell that from a crack, so there
    is the less of it, the less the simulation is trusted.
    """
    echoes = int(rng.integers(1, 7))
    shape = sensing.shape * rng.exponential(1, SHAPE_TERMS) ** 2
    size = np.linalg.norm(sensing.shape, axis=1)
    return sensing._replace(
        shape=shape * (size / (np.linalg.norm(shape, axis=1) + 1e-30))[:, None],
        modulations=tuple(rng.uniform(-1, 1, SHAPE_TERMS - echoes) * rng.uniform(0.5, 2.2)),
        echoes=tuple(rng.uniform(-0.2, 0.8, echoes)),
        log_gain=sensing.log_gain + size * (1 - mismatch) * np.clip(rng.normal(0, 0.19), -0.38, 0.38),
    )


def _growth(
    rng: np.random.Generator, progress: NDArray[np.float64], table: WaveformTable, to_edge: float
) -> NDArray[np.float64]:
    start = rng.uniform(0, 0.75)
    end_mm = table.crack_mm[-1] if rng.random() < to_edge else min(_log_uniform(rng, 2, 16), table.crack_mm[-1])
    grown = np.clip((progress - start) / (1 - start), 0, 1) ** rng.uniform(1, 2)
    return np.where(progress > start, 0.5 + (end_mm - 0.5) * grown, 0.0)


@lru_cache(maxsize=1024)
def _far_side_shades(table: WaveformTable) -> bool:
    """Whether a crack across the hole also weakens this path. Beside a small hole it does, and counts as the path's."""
    arrival, duration = direct_packet(table)
    healthy, shaded = np.linalg.norm(table.records(0.0, [0.0, 3.0])[:, arrival : arrival + duration], axis=1)
    return bool(shaded < 0.95 * healthy)


def _departed(rng: np.random.Generator, crack_mm: NDArray[np.float64], sensing: Sensing, mismatch: float) -> Sensing:
    """A loss, lag and change of shape that grow with the crack, beyond what the simulation gives."""
    extent = mismatch * np.minimum(crack_mm / 5, 1.5) ** 1.5
    return _shaded(rng, sensing, rng.uniform(-0.2, 0.6) * extent, rng.uniform(0, 1) * extent, extent / 2)


def _unexplained_loss(
    rng: np.random.Generator, progress: NDArray[np.float64], sensing: Sensing
) -> tuple[NDArray[np.float64], Sensing]:
    fallen = progress > rng.uniform(0, 0.6)
    loss = fallen * np.exp(rng.uniform(np.log(0.15), np.log(4), len(progress)))
    risen = fallen * np.maximum(sensing.log_gain - np.asarray(sensing.log_gain)[0], 0)
    extent = np.minimum(loss, 1.5) * (rng.random() < 0.7)
    return np.where(fallen, 5.0, 0.0), _shaded(rng, sensing, loss + risen, rng.uniform(-0.5, 1.5) * extent, extent)


def _shaded(
    rng: np.random.Generator,
    sensing: Sensing,
    loss: NDArray[np.float64],
    lag_rad: NDArray[np.float64],
    most_shape: NDArray[np.float64],
) -> Sensing:
    direction = rng.standard_normal((SHAPE_TERMS, 2)).view(complex)[:, 0]
    return sensing._replace(
        log_gain=sensing.log_gain - loss,
        phase_rad=sensing.phase_rad + lag_rad,
        shape=sensing.shape + np.outer(most_shape * rng.random(), direction / np.linalg.norm(direction)),
    )


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
