"""Probability of detection from hits and misses: a logit curve on size, with the profile-likelihood bound.

Each observation is a span of sizes in which detection starts: up to a hit's size, or from a miss's on.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import expit, log_expit, logit

from training.evaluation.pod import (
    LEAST_SPECIMENS,
    NO_RISE,
    OUT_OF_REACH,
    TOO_FEW,
    Array,
    Groups,
    Pod,
    design_effect,
    numbered,
)

_SLOPES = np.geomspace(1e-4, 1e9, 14)  # of the logit, against size / a90
_SELDOM_MISSED = 0.97  # a fit that falls with size, but stays above this, is a flat one

Hits = NDArray[np.bool_]


def hit_miss(size: ArrayLike, hit: ArrayLike, specimen: ArrayLike) -> Pod:
    """Sizes are above 0. With one reading a specimen, this is the handbook's analysis.

    With more, a90/95 is the larger of two bounds: that of all readings at their design effect, and that of one
    observation a specimen. The first alone is too low when the specimens tested happen to be alike.
    """
    size, hit, group = np.asarray(size, float), np.asarray(hit, bool), numbered(specimen)
    pod = Pod(len(size), len(set(group)))
    if not hit.any():
        return pod._replace(note="no crack was found" if len(size) else "there is no crack to find")
    if hit.all() or size[~hit].max() <= size[hit].min():
        return _separated(pod, size, hit, group)

    design = np.column_stack([np.ones(len(size)), size / size.mean()])

    def cost(line: Array) -> tuple[float, Array]:
        logits = design @ line
        return -log_expit(np.where(hit, logits, -logits)).sum(), design.T @ (expit(logits) - hit)

    line = minimize(cost, np.zeros(2), jac=True, options={"gtol": 1e-8}).x
    found = expit(design @ line)
    if line[0] < 0 < line[1]:
        a50, a90 = ((logit([0.5, 0.9]) - line[0]) / line[1] * size.mean()).tolist()
        pod = pod._replace(a50=a50, a90=a90)
    elif line[1] > 0 or found.min() > _SELDOM_MISSED:
        pod = pod._replace(note="the misses are scattered over the sizes, so no curve fits")
    else:
        return pod._replace(note=NO_RISE)
    if pod.specimens < LEAST_SPECIMENS:
        return pod.noting(TOO_FEW.format(pod.specimens))
    information = (found * (1 - found))[:, None, None] * design[:, :, None] * design[:, None]
    at_a90 = np.array([1, (pod.a90 or size.min()) / size.mean()])
    effect = design_effect((hit - found)[:, None] * design, information, at_a90, group)
    drop = pod.quantile(0.975) ** 2 / 2
    each_reading = np.where(hit, -np.inf, size), np.where(hit, size, np.inf)
    bound = max(_bound(*each_reading, size.max(), effect * drop), _bound(*_onsets(size, hit, group), size.max(), drop))
    pod = pod._replace(design_effect=effect)
    return pod._replace(a90_95=bound) if bound < math.inf else pod.noting(OUT_OF_REACH)


def hit_miss_curve(a50: float, a90: float, size: Array) -> Array:
    return expit(logit(0.9) * (size - a50) / (a90 - a50))


def _separated(pod: Pod, size: Array, hit: Hits, group: Groups) -> Pod:
    """No curve fits best, but those under which so clean a result has less than a 5 % chance can be ruled out.

    With no miss and one size, this is the 29-of-29 rule.
    """
    pod = pod.noting(f"{'no crack was missed' if hit.all() else 'hits and misses do not overlap'}, so no curve fits")
    if pod.specimens < LEAST_SPECIMENS:
        return pod.noting(TOO_FEW.format(pod.specimens))
    bound = _bound(*_onsets(size, hit, group), size.max(), -math.log(0.05))
    return pod._replace(a90_95=bound) if bound < math.inf else pod.noting(OUT_OF_REACH)


def _onsets(size: Array, hit: Hits, group: Groups) -> tuple[Array, Array]:
    """For each specimen, the span in which detection would start if all its misses were its shortest cracks."""
    spans = []
    for own in np.split(np.lexsort((size, group)), np.bincount(group).cumsum()[:-1]):
        misses = np.count_nonzero(~hit[own])
        high = size[own[misses]] if misses < len(own) else np.inf
        spans.append((size[own].max(where=size[own] < high, initial=-np.inf), high))
    low, high = np.array(spans).T
    return low, high


def _bound(low: Array, high: Array, longest: float, drop: float) -> float:
    """The largest a90 of any curve within `drop` of the best log likelihood; infinite if past the longest size."""
    above, below = low[np.isfinite(low)], high[np.isfinite(high)]
    widths = (high - low)[np.isfinite(high - low)]

    def cost(a90: float, slope: float) -> float:
        # F(high) - F(low) is F(high) (1 - F(low)) (1 - exp(-slope width)) for a logistic F.
        found, missed = (logit(0.9) + slope * (sizes / a90 - 1) for sizes in (below, above))
        return -(log_expit(found).sum() + log_expit(-missed).sum() + np.log(-np.expm1(-slope * widths / a90)).sum())

    def profile(a90: float) -> float:
        return _least(lambda slope: cost(a90, slope), _SLOPES)[1]

    best, least = _least(profile, np.geomspace(below.min() / 2, longest, 12) if len(below) else np.array([longest]))
    if profile(longest) < least + drop:
        return math.inf
    return float(brentq(lambda a90: profile(a90) - least - drop, best, longest, rtol=1e-6))


def _least(function: Callable[[float], float], grid: Array) -> tuple[float, float]:
    """Where a function with one trough is least, and its value. The grid gets the search past the plateaus."""
    values = [function(at) for at in grid]
    at = int(np.argmin(values))
    refined = minimize_scalar(
        lambda log: function(math.exp(log)), bounds=np.log(grid[[max(at - 1, 0), min(at + 1, len(grid) - 1)]])
    )
    return (math.exp(refined.x), refined.fun) if refined.fun < values[at] else (grid[at], values[at])
