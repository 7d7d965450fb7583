"""One crack's length against cycles, and the averaging that makes noisy lengths fit to be differenced."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from edge.errors import InputError
from edge.growth.fatigue_test import FatigueTest
from edge.growth.stress_intensity import Values

Z90 = 1.6449  # half of a 90 % interval, in standard deviations
_STEP_ERRORS = 5.0  # a step between means is this many standard errors, so scatter moves a rate by 20 % at most
_STATED_SHARE = 0.6  # and this share of the stated error, most of which is a bias that neighbours have in common
_MOST_STEPS = 2000  # bounds the work on a long test; E647 asks for far fewer
_STRAY_SCATTERS = 6.0  # normal scatter never gets this far from the median of its neighbours
_LEAST_FOR_SCATTER = 8  # readings; among fewer, scatter cannot be told from curvature


@dataclass(frozen=True, eq=False)
class CrackCurve:
    """One crack's readings, in order of cycles.

    A length's stated interval gives its standard `error_mm`, and has its middle `skew_mm` above it. Both are 0 if none.
    """

    specimen: str
    cycles: Values
    crack_mm: Values
    error_mm: Values
    skew_mm: Values
    test: FatigueTest = field(default_factory=FatigueTest)
    site: str | None = None


def crack_curve(
    cycles: ArrayLike,
    crack_mm: ArrayLike,
    test: FatigueTest | None = None,
    *,
    specimen: str = "",
    site: str | None = None,
    crack_mm_low: ArrayLike = math.nan,
    crack_mm_high: ArrayLike = math.nan,
) -> CrackCurve:
    """A curve from readings in any order, with their 90 % intervals if known.

    Unknown and zero lengths are left out. Readings at one count, such as those of the two faces, are averaged.
    """
    test, place = test or FatigueTest(), f"specimen {specimen}" if specimen else "the curve"
    try:
        counts, lengths = np.asarray(cycles, float).ravel(), np.asarray(crack_mm, float).ravel()
        low, high = (
            np.broadcast_to(np.asarray(end, float).ravel(), lengths.shape) for end in (crack_mm_low, crack_mm_high)
        )
        stated = np.array([np.abs(high - low) / (2 * Z90), (low + high) / 2 - lengths])
        readings = np.array([counts, lengths, *np.nan_to_num(stated, posinf=0, neginf=0)])
    except (TypeError, ValueError):
        raise InputError(f"{place}: give cycles and crack_mm as two lists of numbers, equally long.") from None
    counts, lengths, errors, skews = readings[:, np.isfinite(readings).all(axis=0) & (lengths > 0)]
    if len(lengths) and lengths.max() >= test.edge_mm:
        raise InputError(
            f"{place}: a crack of {lengths.max():g} mm is past the specimen's edge, at {test.edge_mm:g} mm. "
            f"Check the sizes{', and give half the length from tip to tip' if test.geometry == 'mt' else ''}."
        )
    counts, group, repeats = np.unique(counts, return_inverse=True, return_counts=True)
    lengths, errors, skews = (np.bincount(group, each) / repeats for each in (lengths, errors, skews))
    return CrackCurve(specimen, counts, lengths, errors, skews, test, site)


class MeanReadings(NamedTuple):
    """Means of consecutive readings, which rise strictly. `scatter_mm` is the standard error of each mean."""

    cycles: Values
    crack_mm: Values
    error_mm: Values
    skew_mm: Values
    scatter_mm: Values
    readings: Values


def mean_readings(curve: CrackCurve, cycles: Values) -> MeanReadings:
    """Drop stray readings, and average the rest in the smallest runs whose means differ clearly.

    `cycles` are the curve's, or their equivalents under block loading. Clean readings come back as they are.
    """
    scatter_mm = _scatter_mm(cycles, curve.crack_mm)
    kept = ~_strays(curve.crack_mm, scatter_mm)
    readings = np.array([cycles, curve.crack_mm, curve.error_mm, curve.skew_mm])[:, kept]
    if not kept.all():
        scatter_mm = _scatter_mm(readings[0], readings[1])
    runs = _runs(readings[1], readings[2], scatter_mm)
    means = np.array([readings[:, start:end].mean(axis=1) for start, end in runs]).reshape(-1, 4).T
    counts = np.array([end - start for start, end in runs], float)
    return MeanReadings(means[0], means[1], means[2], means[3], scatter_mm / np.sqrt(counts), counts)


def _scatter_mm(cycles: Values, crack_mm: Values) -> float:
    """The readings' standard deviation about a cubic through each one's four neighbours."""
    if len(cycles) < _LEAST_FOR_SCATTER:
        return 0.0
    at = sliding_window_view(cycles, 5)
    gaps = (at[:, :, None] - at[:, None, :]) / (at[:, -1] - at[:, 0])[:, None, None]
    with np.errstate(all="ignore"):
        weights = 1 / (gaps + np.eye(5)).prod(axis=2)
        misses = (weights * sliding_window_view(crack_mm, 5)).sum(axis=1) / np.linalg.norm(weights, axis=1)
    # The smaller three quarters of normal errors have an RMS of 0.607; the rest may hold strays and the final rush.
    smaller = np.sort(np.nan_to_num(misses) ** 2)[: math.ceil(0.75 * len(misses))]
    return float(np.sqrt(smaller.mean()) / 0.607)


def _strays(crack_mm: Values, scatter_mm: float) -> np.ndarray:
    """Readings far from the median of five. Rising readings are their own medians, so none of them is a stray."""
    if len(crack_mm) < 5:
        return np.zeros(len(crack_mm), bool)
    # Among few readings a stray swells the scatter itself, which cannot truly be much above the usual step.
    limit_mm, mended = _STRAY_SCATTERS * min(scatter_mm, np.median(np.abs(np.diff(crack_mm)))), crack_mm.copy()
    # An end has neighbours on one side only, so it is a stray only if it lies on the wrong side of them.
    first, last = (
        crack_mm[0] > np.median(crack_mm[1:4]) + limit_mm,
        crack_mm[-1] < np.median(crack_mm[-4:-1]) - limit_mm,
    )
    mended[[0, -1]] = crack_mm[[int(first), -1 - int(last)]]
    medians = np.median(sliding_window_view(np.pad(mended, 2, "edge"), 5), axis=1)
    # A stray shifts its neighbours' medians by one step, which must not condemn them too.
    steps = np.median(sliding_window_view(np.pad(np.abs(np.diff(medians)), (2, 3), "reflect"), 5), axis=1)
    far = np.abs(crack_mm - medians) > limit_mm + 2 * steps
    far[[0, -1]] = first, last
    return far


def _runs(crack_mm: Values, error_mm: Values, scatter_mm: float) -> list[tuple[int, int]]:
    """Slices of the readings, found from the newest back, since the newest matter most to a forecast."""
    if not len(crack_mm):
        return []
    sums, least_mm = np.r_[0, np.cumsum(crack_mm)], np.ptp(crack_mm) / _MOST_STEPS + 1e-9 * crack_mm.max()

    def step(earlier: tuple[int, int], later: tuple[int, int]) -> float:
        """The growth between two runs, as a share of what is needed."""
        sizes = [end - start for start, end in (earlier, later)]
        means = [(sums[end] - sums[start]) / (end - start) for start, end in (earlier, later)]
        scatter = scatter_mm * math.sqrt(1 / sizes[0] + 1 / sizes[1])
        return (means[1] - means[0]) / max(_STEP_ERRORS * scatter, _STATED_SHARE * error_mm[later[0]], least_mm)

    runs: list[tuple[int, int]] = []
    end = len(crack_mm)
    while end:
        size = 1
        while size < end and step((max(end - 2 * size, 0), end - size), (end - size, end)) < 1:
            size += 1 + size // 4
        run = (max(end - size, 0), end)
        if not runs or step(run, runs[-1]) > 0.5:  # its own length may have brought it closer than was foreseen
            runs.append(run)
        end = run[0]
    return runs[::-1]
