"""Probability of detection from a signal against size: a censored line on ln(size), with the delta-method bound."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import log_ndtr, ndtr, ndtri

from training.evaluation.pod import LEAST_SPECIMENS, NO_RISE, OUT_OF_REACH, TOO_FEW, Array, Pod, design_effect, numbered


def signal_response(
    size: ArrayLike,
    signal: ArrayLike,
    specimen: ArrayLike,
    threshold: float,
    floor: float = -math.inf,
    ceiling: float = math.inf,
) -> Pod:
    """A flaw is found where its signal passes `threshold`. Of one at the floor or ceiling, only that much is known."""
    size, signal = np.asarray(size, float), np.clip(np.asarray(signal, float), floor, ceiling)
    group = numbered(specimen)
    pod = Pod(len(size), len(set(group)))
    side = (signal >= ceiling).astype(float) - (signal <= floor)
    if len(set(size[side == 0])) < 3 or not np.ptp(signal[side == 0]):
        return pod._replace(note="a line needs signals between the limits at three sizes or more")

    # In Olsen's parameters, (intercept, slope, 1) / scatter, the censored likelihood is concave.
    design = np.column_stack([np.ones(len(size)), np.log(size), (threshold - signal) / signal.std()])
    line = minimize(
        lambda line: tuple(-part.sum(axis=0) for part in _censored(line, design, side)[:2]),
        np.array([0.0, 0.0, 1.0]),
        jac=True,
        bounds=[(None, None), (None, None), (1e-6, 1e3)],
        options={"ftol": 1e-13},
    ).x
    intercept, slope, _ = line
    log_a50, log_a90 = ((ndtri([0.5, 0.9]) - intercept) / max(slope, 1e-9)).tolist()
    if slope <= 0 or max(abs(log_a50), abs(log_a90)) > 100:
        return pod._replace(note=NO_RISE)
    pod = pod._replace(a50=math.exp(log_a50), a90=math.exp(log_a90))
    if pod.specimens < LEAST_SPECIMENS:
        return pod._replace(note=TOO_FEW.format(pod.specimens))
    _, scores, information = _censored(line, design, side)
    gradient = np.array([1, log_a90, 0]) / slope
    effect = design_effect(scores, information, gradient, group)
    variance = effect * gradient @ np.linalg.solve(information.sum(axis=0), gradient)
    log_bound = log_a90 + pod.quantile(0.95) * math.sqrt(variance)
    if log_bound > math.log(size.max()):
        return pod._replace(design_effect=effect, note=OUT_OF_REACH)
    return pod._replace(a90_95=math.exp(log_bound), design_effect=effect)


def signal_response_curve(a50: float, a90: float, size: Array) -> Array:
    return ndtr(ndtri(0.9) * np.log(size / a50) / math.log(a90 / a50))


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
