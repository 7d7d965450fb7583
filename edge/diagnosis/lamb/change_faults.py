"""Changes that are neither a crack nor drift. A path's drift is not followed through one."""

import math

from edge.diagnosis.lamb.card import Thresholds
from edge.diagnosis.lamb.drift import REVERSED_RAD, STEADY_INSPECTIONS, SUDDEN_MISFIT, Step
from edge.diagnosis.lamb.search import Explanation
from edge.diagnosis.verdict import Verdict, fault

_MOST_SCATTER = 3.0  # times the table's: about the most that a simulated build's crack scatters
_FAINT_SCATTER = 0.08  # what a crack scatters while it is still too short to be found
_SLIP_RAD = 0.12  # what 8 degrees of unmeasured warming do to the phase

_REVERSED = fault("unexplained", "the record has turned upside down: a lead is the wrong way round")
_DAMPED = fault("unexplained", "the waves are damped, the later ones most: something may be touching the specimen")
_UNEXPLAINED = fault(
    "unexplained",
    "the record has changed as neither a crack nor drift changes it: check that the specimen, leads and discs are the "
    "baseline's, and that nothing touches the specimen",
)
DISPUTABLE = (_DAMPED, _UNEXPLAINED)  # an unusual crack gives these too


def change_fault(thresholds: Thresholds, step: Step, explanation: Explanation, path: int) -> Verdict | None:
    regimes = explanation.regimes[path]
    rise = step.drift.gain + max(step.unfollowed.real, 0.0) * (1 - regimes.steady)
    if rise > thresholds.most_rise or (step.steady >= STEADY_INSPECTIONS and step.jump.real > thresholds.most_step):
        advice = "the gain or a disc has changed. Restore it, or take a new baseline"
        return fault("gain", f"the packet is {math.exp(rise):.1f} times the baseline's, which is no drift: {advice}")
    if abs(step.jump.imag) > REVERSED_RAD:
        return _REVERSED
    if regimes.damped + regimes.unexplained > 0.5:
        return _DAMPED if regimes.damped > regimes.unexplained else _UNEXPLAINED
    return _UNEXPLAINED if _is_sudden(step) and not _has_cause(step, explanation, path) else None


def _is_sudden(step: Step) -> bool:
    """Whether a steady path's shape has jumped, and not as bedding-in would move it."""
    return step.suddenness > 0 and step.change.reshaped <= max(0.7 * SUDDEN_MISFIT, step.change.scattered / 3)


def _has_cause(step: Step, explanation: Explanation, path: int) -> bool:
    """Whether the causes that were found would make this jump, with no help from drift."""
    scan, row = explanation.last, explanation.whole
    amplitude, phase, _, scattered_squared, *_ = scan.mean[:, row, path].tolist()
    if _MOST_SCATTER**2 * max(scattered_squared, _FAINT_SCATTER**2) < step.misfit**2 / len(explanation.regimes):
        return False
    if len(explanation.regimes) > 2 or any(step.drift.known_mm or ()):  # other paths, or the past, bear the causes out
        return True
    left, variances = step.unfollowed - complex(amplitude, phase), scan.variance[:2, row, path].tolist()
    deviations = [math.hypot(each**0.5, own) for each, own in zip(variances, step.drift.scatter, strict=True)]
    slip_rad = abs(math.remainder(left.imag, math.tau))
    return abs(left.real) < 3 * deviations[0] and slip_rad < _SLIP_RAD + 2 * deviations[1]
