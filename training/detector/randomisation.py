"""Ways in which a real path departs from the simulated one. `mismatch` is 1 where the simulation is only a sketch."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.acquisition import Acquisition
from edge.diagnosis.lamb.card import Design
from firmware_bridge.capture import Capture
from firmware_bridge.synthetic.builds import Build
from firmware_bridge.synthetic.sensing import SHAPE_TERMS, Sensing, SensingHistory, direct_packet

Array = NDArray[np.float64]


def other_course(rng: np.random.Generator, history: SensingHistory) -> SensingHistory:
    """As much bedding-in, but gain, phase and shape each go their own way: quick or steady, reverting or not."""
    paces = np.exp(rng.uniform(np.log(0.03), np.log(2), 4))
    reached = -np.expm1(-1 / paces)
    shares = np.clip(rng.uniform([-0.5, -1.5, -1.5, -1.5], 1.5), 0, 1)
    return replace(
        history,
        bedded=(history.bedded[0] / reached[0], history.bedded[1] / reached[1]),
        shapes=history.shapes / reached[2:, None],
        paces=paces,
        reversion=(rng.uniform(0.1, 0.7), rng.uniform(0.02, 0.6), shares),
    )


def other_bedding(rng: np.random.Generator, sensing: Sensing, mismatch: float) -> Sensing:
    """As large a change of shape, of another kind. How real joints bed in is unknown, so no one kind is learnt.

    It may also take a little from the packet. Only a crack's simulated signature can tell that from a crack, so there
    is the less of it, the less the simulation is trusted. It may keep the size of the whole window and not of the
    packet, or only of the packet's leading part, which no later arrival reaches.
    """
    leading, whole = 0.6 * mismatch, 0.3 * (1 - mismatch)
    echoes = int(rng.integers(1, 7))
    shape = sensing.shape * rng.exponential(1, SHAPE_TERMS) ** 2
    size = np.linalg.norm(sensing.shape, axis=1)
    return sensing._replace(
        shape=shape * (size / (np.linalg.norm(shape, axis=1) + 1e-30))[:, None],
        modulations=tuple(rng.uniform(-1, 1, SHAPE_TERMS - echoes) * rng.uniform(0.5, 2.2)),
        echoes=tuple(rng.uniform(-0.2, rng.choice([0.8, 1.5]), echoes)),
        kept_bursts=rng.choice([rng.uniform(0.45, 0.7), 1, 2], p=[leading, 1 - leading - whole, whole]),
        log_gain=sensing.log_gain + size * (1 - mismatch) * np.clip(rng.normal(0, 0.19), -0.38, 0.38),
    )


def other_baseline(rng: np.random.Generator, sensing: Sensing, mismatch: float) -> Sensing:
    """A packet that is not the simulated one from the start, as where arrivals that were not modelled overlap it."""
    return sensing._replace(shape=sensing.shape + mismatch * rng.uniform(0, 0.8) * _any_shape(rng))


def other_crack(rng: np.random.Generator, crack_mm: Array, sensing: Sensing, mismatch: float) -> Sensing:
    """A loss, lag and change of shape that grow with the crack, beyond what the simulation gives."""
    extent = mismatch * np.minimum(crack_mm / 5, 1.5) ** 1.5
    most_shape = mismatch * np.minimum(crack_mm / 10, 0.8)
    return _shaded(rng, sensing, rng.uniform(-0.1, 1) * extent, rng.uniform(0, 1) * extent, most_shape)


def other_scatter(rng: np.random.Generator, build: Build) -> Build:
    """Cracks that change the direct packet as simulated, but the later arrivals by much less or more."""
    starts, durations = np.transpose([direct_packet(build, path) for path in range(len(build.healthy))])[..., None]
    later = np.clip((np.arange(build.healthy.shape[1]) - starts) / durations * 2.5 - 1.5, 0, 1)
    factor = np.exp(rng.uniform(-1.4, 1) * later).astype(np.float32)
    series = (each._replace(volts=build.healthy + factor * (each.volts - build.healthy)) for each in build.series)
    return replace(build, series=tuple(series))


def debonded(rng: np.random.Generator, progress: Array, sensings: dict[int, Sensing]) -> dict[int, Sensing]:
    """The paths through a disc that comes off. It takes as much from each, and half the time distorts them too."""
    start = rng.uniform(0, 0.7)
    loss = rng.uniform(0.2, 1.2) * np.clip((progress - start) / (1 - start), 0, 1) ** rng.uniform(0.5, 2)
    lag_rad, distortion = rng.normal(0, 0.3) * loss, rng.choice([0, 0.6]) * loss
    return {path: _shaded(rng, sensing, loss, lag_rad, distortion) for path, sensing in sensings.items()}


def touched(rng: np.random.Generator, design: Design, acquisitions: list[Acquisition]) -> list[Acquisition]:
    """These inspections with something on the plate, which damps the waves as they travel, and sends back an echo."""
    loss, slope = rng.uniform(0.05, 0.5), rng.choice(3) * rng.random()
    echo, delay = loss * rng.uniform(-0.5, 0.5) * rng.choice(2), rng.uniform(0.05, 0.8)
    duration_s, start_s = design.burst.duration_s, 0.85 * min(each.arrival_s for each in design.preparations)

    def changed(capture: Capture) -> Capture:
        bursts = (np.arange(len(capture.volts)) / capture.sample_rate_hz - start_s) / duration_s
        waves = capture.volts * (bursts > 0)
        damped = waves * np.exp(-loss * (1 + slope * (bursts - 0.7)))
        damped += echo * np.roll(waves, round(delay * duration_s * capture.sample_rate_hz))
        return replace(capture, volts=np.where(bursts > 0, damped, capture.volts).astype(np.float32))

    return [
        each._replace(
            records=[record._replace(captures=list(map(changed, record.captures))) for record in each.records]
        )
        for each in acquisitions
    ]


def _shaded(rng: np.random.Generator, sensing: Sensing, loss: Array, lag_rad: Array, most_shape: Array) -> Sensing:
    return sensing._replace(
        log_gain=sensing.log_gain - loss,
        phase_rad=sensing.phase_rad + lag_rad,
        shape=sensing.shape + np.outer(most_shape * rng.random(), _any_shape(rng)),
    )


def _any_shape(rng: np.random.Generator) -> NDArray[np.complex128]:
    """Of norm 1, with a few terms foremost."""
    shape = rng.standard_normal((SHAPE_TERMS, 2)).view(complex)[:, 0] * rng.exponential(1, SHAPE_TERMS)
    return shape / np.linalg.norm(shape)
