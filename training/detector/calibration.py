"""Fitting a bundle's crack lengths to a lab's optical measurements."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import lsq_linear

from edge.diagnosis.lamb.bundle import NETWORK_FILE, REHEARSAL_FILE, SOURCE_FILE, TABLE_FILE, Bundle, write_bundle
from edge.diagnosis.lamb.card import Calibration, Card
from edge.diagnosis.lamb.findings import Estimator
from edge.errors import InputError
from training.detector.acceptance import interval_scale
from training.detector.samples import SpecimenTest, joined, samples_of

_LEAST_READINGS = 4
_UNCALIBRATED = np.array([0.0, 1.0, 0.0, 0.0])
_SCALES = np.array([100.0, 1.0, 8.0, 4.0])  # how far each coefficient may stray, for its evidence's range
_COVERED = 0.8  # with so few readings, an interval that holds this share is not shown to be too narrow

Array = NDArray[np.float64]


def calibrate(bundle: Bundle, tests: Sequence[SpecimenTest], folder: Path) -> Bundle:
    """Write a copy of the bundle with a ridge fit that leans towards the estimate, if that makes lengths better.

    It is judged by predicting each specimen from the others, or each reading if there is one: the error must fall, and
    the intervals score better. The penalty is fixed, as a lab has too few specimens to choose it by.
    """
    if not isinstance(bundle.card, Card):
        raise InputError(f"model {bundle.name} is of version 1. Train it again with crackwatch-train detector first.")
    sizing = bundle.card.sizing.model_copy(update={"calibration": None})
    unlimited = sizing.model_copy(update={"limits_mm": (np.inf,) * len(sizing.limits_mm)})
    estimator = Estimator(bundle.card.model_copy(update={"sizing": unlimited}), bundle.tables)
    parts = {}
    for test in tests:
        if samples := samples_of(estimator, [test], bundle.network):
            rows = (samples.crack_mm > 0) & (samples.crack_mm <= np.take(sizing.limits_mm, samples.site))
            rows &= bundle.network(samples.inputs)[:, 0] > 0
            if rows.any():
                parts[test.specimen] = samples.take(rows)
    require_readings(sum(len(part.crack_mm) for part in parts.values()))
    samples = joined(list(parts.values()))
    # Where the simulation is only a sketch, so are its lengths: a line on the loss and lag alone always replaces them.
    trusted = not bundle.card.allowances.sketch
    x, y, before = samples.evidence * [1, trusted, 1, 1], samples.crack_mm, samples.length_mm
    groups = np.repeat(range(len(parts)), [len(part.crack_mm) for part in parts.values()])
    groups = groups if len(parts) > 1 else np.arange(len(y))
    folds = (groups == group for group in np.unique(groups))
    predicted = np.concatenate([x[out] @ _fit(x[~out], y[~out]) for out in folds])

    # Each interval keeps its own width up to a common factor, or all are equally wide: whichever scores better.
    sides = before[:, 1:] - before[:, :1]
    options: list[tuple[float, Calibration | None]] = [(_interval_score(before, y), None)] if trusted else []
    lines = [(_fit(x, y) * [1, trusted, 1, 1], predicted)] + [(_UNCALIBRATED, before[:, 0])] * trusted
    for coefficients, middle in lines:
        closer = np.mean((middle - y) ** 2) <= np.mean((before[:, 0] - y) ** 2)
        for flat, own in ((False, sides), (True, np.tile([-1.0, 1.0], (len(y), 1)))):
            scale = max(interval_scale(np.column_stack([middle, middle[:, None] + own]), y), 0.1)
            after = np.column_stack([middle, middle[:, None] + scale * own])
            if not trusted or (closer and _is_no_worse(before, after, y)):
                line = tuple(coefficients.round(5).tolist())
                fit = Calibration(coefficients=line, interval_scale=scale, flat=flat, specimens=len(parts))
                options.append((_interval_score(after, y), fit))
    _, calibration = min(options, key=lambda each: each[0])
    update = {"sizing": sizing.model_copy(update={"calibration": calibration}), "calibrated_on": tuple(parts)}
    names = (NETWORK_FILE, TABLE_FILE, SOURCE_FILE, REHEARSAL_FILE)
    files = {name: (bundle.folder / name).read_bytes() for name in names if (bundle.folder / name).exists()}
    return write_bundle(folder, bundle.card.model_copy(update=update), files)


def require_readings(count: int) -> None:
    if count < _LEAST_READINGS:
        raise InputError(
            f"calibration needs at least {_LEAST_READINGS} inspections that are called cracked and have a crack_mm "
            f"within the sizing range, after a path's first usable baseline and before any other; the manifest has "
            f"{count}. Enter more optical lengths, or do without calibration."
        )


def _fit(x: Array, y: Array) -> Array:
    """More of any evidence never makes a crack shorter, however few and alike the readings are."""
    rows, wanted = np.vstack([x, np.diag(1 / _SCALES)]), np.append(y, _UNCALIBRATED / _SCALES)
    return lsq_linear(rows, wanted, bounds=([-np.inf, 0, 0, 0], np.inf), method="bvls").x


def _is_no_worse(before: Array, after: Array, true_mm: Array) -> bool:
    """Intervals may widen only if the old ones missed too many lengths."""
    covered = np.mean((before[:, 1] <= true_mm) & (true_mm <= before[:, 2]))
    return bool(covered < _COVERED or np.all(np.ptp(after[:, 1:], axis=1) <= np.ptp(before[:, 1:], axis=1)))


def _interval_score(length_mm: Array, true_mm: Array) -> float:
    """Gneiting and Raftery's score of a 90 % interval: its width, and 20 times what it misses by."""
    _, low, high = length_mm.T
    return float(np.mean(high - low + 20 * np.maximum(np.maximum(low - true_mm, true_mm - high), 0)))
