"""Probability of detection against size, by the two models of MIL-HDBK-1823A.

The handbook takes one reading of each flaw. A monitor reads the same specimen again and again, so here the curve is
fitted to all readings and its confidence bound is widened by what the specimens' own scatter shows them to be worth.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import expit, log_expit, log_ndtr, logit, ndtr, ndtri, stdtrit

LEAST_SPECIMENS = 10  # the scatter between fewer cannot be estimated well enough to bound anything
_NO_RISE = "detection does not rise with size, so no curve fits"
_TOO_FEW = f"a90/95 needs at least {LEAST_SPECIMENS} cracked specimens, and these readings are of {{}}"
_OUT_OF_REACH = "90 % detection is not shown at 95 % confidence for any size tested"

Array = NDArray[np.float64]


class Pod(NamedTuple):
    """Sizes found half the time, 90 % of the time, and 90 % of the time with 95 % confidence, in the unit given.

    A size that the data cannot give is None, and `note` says why. `design_effect` readings are worth one
    independent reading.
    """

    readings: int
    specimens: int
    a50: float | None = None
    a90: float | None = None
    a90_95: float | None = None
    design_effect: float | None = None
    note: str = ""


def hit_miss(size: ArrayLike, hit: ArrayLike, specimen: ArrayLike) -> Pod:
    """A logit curve on size, with the profile-likelihood bound. Sizes are above 0."""
    size, hit, group = np.asarray(size, float), np.asarray(hit, bool), _numbered(specimen)
    pod = Pod(len(size), len(set(group)))
    if not hit.any():
        return pod._replace(note="no crack was found" if len(size) else "there is no crack to find")
    if hit.all() or size[~hit].max() <= size[hit].min():
        return _separated(pod, size, hit, group)
    if size[hit].mean() <= size[~hit].mean():
        return pod._replace(note=_NO_RISE)

    def cost(line: Array) -> tuple[float, Array]:
        return _cost(design @ line, hit), design.T @ (expit(design @ line) - hit)

    design = np.column_stack([np.ones(len(size)), size / size.mean()])
    fit = minimize(cost, np.zeros(2), jac=True, options={"gtol": 1e-8})
    a50, a90 = ((logit([0.5, 0.9]) - fit.x[0]) / fit.x[1] * size.mean()).tolist()
    pod = pod._replace(a50=a50, a90=a90)
    if pod.specimens < LEAST_SPECIMENS:
        return pod._replace(note=_TOO_FEW.format(pod.specimens))
    found = expit(design @ fit.x)
    information = (found * (1 - found))[:, None, None] * design[:, :, None] * design[:, None]
    effect = _design_effect((hit - found)[:, None] * design, information, np.array([1, a90 / size.mean()]), group)
    bound = _profile_bound(size, hit, max(a90, size.min()), fit.fun + effect * _quantile(pod, 0.975) ** 2 / 2)
    return pod._replace(a90_95=bound, design_effect=effect, note="" if bound else _OUT_OF_REACH)


def hit_miss_curve(pod: Pod, size: Array) -> Array:
    assert pod.a50 is not None and pod.a90 is not None
    return expit(logit(0.9) * (size - pod.a50) / (pod.a90 - pod.a50))


def signal_response(
    size: ArrayLike,
    signal: ArrayLike,
    specimen: ArrayLike,
    threshold: float,
    floor: float = -math.inf,
    ceiling: float = math.inf,
) -> Pod:
    """The signal as a line on ln(size) with normal scatter, censored at floor and ceiling; a delta-method bound."""
    size, signal, group = np.asarray(size, float), np.clip(signal, floor, ceiling), _numbered(specimen)
    pod = Pod(len(size), len(set(group)))
    side = (signal >= ceiling).astype(float) - (signal <= floor)
    if len(set(size[side == 0])) < 3 or not np.ptp(signal[side == 0]):
        return pod._replace(note="a line needs signals between the limits at three sizes or more")

    # In Olsen's parameters, (intercept, slope, 1) / scatter, the censored likelihood is concave.
    design = np.column_stack([np.ones(len(size)), np.log(size), (threshold - signal) / signal.std()])
    fit = minimize(
        lambda line: tuple(-part.sum(axis=0) for part in _censored(line, design, side)[:2]),
        np.array([0.0, 0.0, 1.0]),
        jac=True,
        bounds=[(None, None), (None, None), (1e-6, 1e6)],
        options={"ftol": 1e-13},
    )
    intercept, slope, _ = fit.x
    log_a50, log_a90 = ((ndtri([0.5, 0.9]) - intercept) / max(slope, 1e-9)).tolist()
    if slope <= 0 or max(abs(log_a50), abs(log_a90)) > 100:
        return pod._replace(note=_NO_RISE)
    pod = pod._replace(a50=math.exp(log_a50), a90=math.exp(log_a90))
    if pod.specimens < LEAST_SPECIMENS:
        return pod._replace(note=_TOO_FEW.format(pod.specimens))
    _, scores, information = _censored(fit.x, design, side)
    gradient = np.array([1, log_a90, 0]) / slope
    effect = _design_effect(scores, information, gradient, group)
    variance = effect * gradient @ np.linalg.solve(information.sum(axis=0), gradient)
    log_bound = log_a90 + _quantile(pod, 0.95) * math.sqrt(variance)
    if log_bound > math.log(size.max()):
        return pod._replace(design_effect=effect, note=_OUT_OF_REACH)
    return pod._replace(a90_95=math.exp(log_bound), design_effect=effect)


def signal_response_curve(pod: Pod, size: Array) -> Array:
    assert pod.a50 is not None and pod.a90 is not None
    return ndtr(ndtri(0.9) * np.log(size / pod.a50) / math.log(pod.a90 / pod.a50))


def _separated(pod: Pod, size: Array, hit: NDArray[np.bool_], group: NDArray[np.intp]) -> Pod:
    """No curve fits best, but those under which so clean a result has less than a 5 % chance can be ruled out.

    Only a specimen's longest miss and shortest hit count. With no miss and one size, this is the 29-of-29 rule.
    """
    note = (
        "no crack was missed" if hit.all() else f"no crack above {size[~hit].max():.3g} was missed, nor any below found"
    )
    note += ", so no curve fits"
    if pod.specimens < LEAST_SPECIMENS:
        return pod._replace(note=f"{note}; {_TOO_FEW.format(pod.specimens)}")
    nearest_first = np.argsort(np.where(hit, size, -size))
    kept = nearest_first[np.unique((2 * group + hit)[nearest_first], return_index=True)[1]]
    size, hit, start = size[kept], hit[kept], size[hit].min()
    best = min(_least_cost(size, hit, start * (1 + step)) for step in (-1e-6, 0, 1e-6))
    bound = _profile_bound(size, hit, start, best - math.log(0.05))
    return pod._replace(a90_95=bound, note=note if bound else f"{note}; {_OUT_OF_REACH}")


def _profile_bound(size: Array, hit: NDArray[np.bool_], start: float, most_cost: float) -> float | None:
    """The largest a90 from `start` on that any rising curve within `most_cost` has; None if past the sizes tested."""

    def excess(a90: float) -> float:
        return _least_cost(size, hit, a90) - most_cost

    if start > size.max() or excess(size.max()) < 0:
        return None
    return float(start if excess(start) >= 0 else brentq(excess, start, size.max(), rtol=1e-6))


def _least_cost(size: Array, hit: NDArray[np.bool_], a90: float) -> float:
    offset = size / a90 - 1
    slopes = np.concatenate([[0], np.geomspace(1e-2, 1e9, 23)])
    best = int(np.argmin([_cost(logit(0.9) + slope * offset, hit) for slope in slopes]))
    bracket = slopes[max(best - 1, 0)], slopes[min(best + 1, len(slopes) - 1)]
    return float(minimize_scalar(lambda slope: _cost(logit(0.9) + slope * offset, hit), bounds=bracket).fun)


def _cost(logits: Array, hit: NDArray[np.bool_]) -> float:
    """The negative log likelihood."""
    return float(-log_expit(np.where(hit, logits, -logits)).sum())


def _censored(line: Array, design: Array, side: Array) -> tuple[Array, Array, Array]:
    """Each reading's log likelihood, gradient and information. `side` is -1 at the floor and 1 at the ceiling."""
    z, seen = design @ line, side == 0
    log_density, log_tail = -(z**2) / 2 - math.log(2 * math.pi) / 2, log_ndtr(side * z)
    hazard = np.exp(log_density - log_tail)
    scores = np.where(seen, -z, side * hazard)[:, None] * design
    information = np.where(seen, 1, hazard * (hazard + side * z))[:, None, None] * design[:, :, None] * design[:, None]
    scores[:, 2] += seen / line[2]
    information[:, 2, 2] += seen / line[2] ** 2
    return np.where(seen, log_density + math.log(line[2]), log_tail), scores, information


def _design_effect(scores: Array, information: Array, gradient: Array, group: NDArray[np.intp]) -> float:
    """The variance of a90 from leaving out each specimen in turn (one Newton step), over the model's; at least 1."""
    specimens = group.max() + 1
    if specimens == len(group):
        return 1.0
    own_scores, own = np.zeros((specimens, *scores.shape[1:])), np.zeros((specimens, *information.shape[1:]))
    np.add.at(own_scores, group, scores)
    np.add.at(own, group, information)
    whole = own.sum(axis=0)
    shifts = (np.linalg.pinv(whole - own) @ own_scores[..., None])[..., 0] @ gradient
    return max(float(shifts @ shifts / (gradient @ np.linalg.pinv(whole) @ gradient)), 1.0)


def _quantile(pod: Pod, level: float) -> float:
    """The handbook's normal quantile, or Student's where the variance itself comes from the specimens."""
    return float(ndtri(level) if pod.readings == pod.specimens else stdtrit(pod.specimens - 1, level))


def _numbered(specimen: ArrayLike) -> NDArray[np.intp]:
    return np.unique(specimen, return_inverse=True)[1]
