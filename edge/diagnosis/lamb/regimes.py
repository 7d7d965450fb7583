"""The few regimes that a path may be in, each with its prior weight.

A regime gives each of five measures a mixture of Gaussians about what a cause predicts. The weights and widths were set
from simulated drift, whose ranges come from measured joints. All densities leave out the same factor of sqrt(2 pi).
"""

import math
from typing import NamedTuple

import numpy as np

# Each Gaussian's measure: amplitude, phase, later amplitude, and the logarithms of the shares scattered and reshaped
# and of the share scattered beside what the reshaping implies. The last two Gaussians punish only a shortfall.
MEASURE_OF = {
    **dict.fromkeys(("still", "near", "risen", "gained", "lowered", "fallen", "reverted", "damped", "adrift"), 0),
    **dict.fromkeys(("in phase", "slipped", "turned"), 1),
    **dict.fromkeys(("alike", "unlike", "more damped"), 2),
    **{"scattered": 3, "reshaped": 4, "with reshaping": 5, "more scattered": 3, "more reshaped": 4},
}
_ANY_SHARE, _ANY_AMPLITUDE, _ANY_PHASE = (math.sqrt(math.tau) / span for span in (math.log(100), 2.0, math.tau))
_ABOVE = _ANY_SHARE / 2  # times a one-sided Gaussian, whose height is about 2

Mixture = dict[str, float]
_USUAL_PHASE = {"in phase": 0.85, "slipped": 0.13, "turned": 0.02}  # unmeasured warming or load slips the phase
_USUAL_LATER = {"alike": 1.0, "any": 0.02 * _ANY_AMPLITUDE}
_USUAL_SCATTER = {"scattered": 1.0, "any": 0.01 * _ANY_SHARE}
_USUAL_SHAPE = {"reshaped": 1.0, "any": 0.02 * _ANY_SHARE}
REGIMES: dict[str, tuple[float, Mixture, Mixture, Mixture, Mixture, Mixture]] = {
    "steady": (0.85, {"still": 1.0}, _USUAL_PHASE, _USUAL_LATER, _USUAL_SCATTER, _USUAL_SHAPE),
    "slipping": (  # only on a path that has drifted: its phase goes on, which a growing crack keeps from being followed
        0.8,
        {"still": 0.3, "near": 0.1, "adrift": 0.6},
        {"slipped": 0.75, "turned": 0.25},
        _USUAL_LATER,
        _USUAL_SCATTER,
        _USUAL_SHAPE,
    ),
    "scaled": (  # the gain has changed together with a crack
        0.04,
        {"gained": 0.75, "fallen": 0.25},
        {"in phase": 0.3, "slipped": 0.35, "turned": 0.35},
        _USUAL_LATER,
        _USUAL_SCATTER,
        _USUAL_SHAPE,
    ),
    "bedding in": (
        0.1,
        {"near": 0.55, "risen": 0.25, "lowered": 0.09, "fallen": 0.01, "reverted": 0.1},
        {"in phase": 0.15, "slipped": 0.6, "turned": 0.25},
        {"unlike": 1.0, "any": 0.1 * _ANY_AMPLITUDE},
        {"with reshaping": 1.0, "more scattered": 0.05 * _ABOVE},
        {"more reshaped": _ABOVE},
    ),
    "reverting": (  # bedding-in has gone some way back
        0.2,
        {"reverted": 1.0},
        {"in phase": 0.1, "slipped": 0.45, "turned": 0.45},
        {"alike": 0.5, "unlike": 0.5, "any": 0.05 * _ANY_AMPLITUDE},
        _USUAL_SCATTER,
        _USUAL_SHAPE,
    ),
    "disturbed": (  # only the later arrivals have changed, as when the grips settle
        0.01,
        {"still": 1.0},
        _USUAL_PHASE,
        {"unlike": 0.5, "any": 0.5 * _ANY_AMPLITUDE},
        {"more scattered": _ABOVE},
        _USUAL_SHAPE,
    ),
    "damped": (  # something touches the plate, and takes most from the waves that travel longest
        0.005,
        {"damped": 1.0},
        {"in phase": 1.0},
        {"more damped": 1.0},
        {"more scattered": _ABOVE},
        {"reshaped": 0.5, "more reshaped": 0.5 * _ABOVE},
    ),
    "unexplained": (
        0.001,
        {"any": _ANY_AMPLITUDE},
        {"any": _ANY_PHASE},
        {"any": _ANY_AMPLITUDE},
        {"any": _ANY_SHARE},
        {"any": _ANY_SHARE},
    ),
}
# The discs of one specimen are bonded together, and bed in together. These are the factors on each regime's weight for
# a specimen that is quiet and for one that drifts, and the log odds of each.
SPECIMEN_FACTORS = np.array([[1.1, 1, 0.3, 0.1, 0.5, 1, 1, 1], [0.45, 0.6, 3, 4.5, 3, 1, 1, 1]], np.float32)
SPECIMEN_LOG_ODDS = np.log([[0.75], [0.25]])


class Regimes(NamedTuple):
    """A path's probabilities of being steady but for its phase, bedding in, damped, and unexplained."""

    steady: float
    bedding_in: float
    damped: float
    unexplained: float

    @classmethod
    def of(cls, weights: list[float]) -> "Regimes":
        steady, slipping, _, bedding_in, _, _, damped, unexplained = weights
        total = sum(weights)
        return cls((steady + slipping) / total, bedding_in / total, damped / total, unexplained / total)
