"""Probability of detection: what the two models of MIL-HDBK-1823A share.

The handbook takes one reading of each flaw. A monitor reads the same specimen again and again, so here a curve is
fitted to all readings, and its confidence bound is widened by what the specimens' own scatter shows them to be worth.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

LEAST_SPECIMENS = 10  # the scatter between fewer cannot be estimated well enough to bound anything
NO_RISE = "detection does not rise with size, so no curve fits"
TOO_FEW = f"a confidence bound needs at least {LEAST_SPECIMENS} cracked specimens, not {{}}"
OUT_OF_REACH = "90 % detection is not shown at 95 % confidence for any size tested"

Array = NDArray[np.float64]
Groups = NDArray[np.intp]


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

    def noting(self, note: str) -> "Pod":
        return self._replace(note=f"{self.note}; {note}" if self.note else note)

    def quantile(self, level: float) -> float:
        """The handbook's normal quantile, or Student's where the variance itself comes from the specimens."""
        return float(ndtri(level) if self.readings == self.specimens else stdtrit(self.specimens - 1, level))


def numbered(specimen: ArrayLike) -> Groups:
    return np.unique(np.asarray(specimen), return_inverse=True)[1]


def design_effect(scores: Array, information: Array, gradient: Array, group: Groups) -> float:
    """The variance of a90 from leaving out each specimen in turn (one Newton step), over the model's; at least 1.

    `scores` (n, k) and `information` (n, k, k) are each reading's, and `gradient` is a90's, in the k parameters.
    """
    specimens = group.max() + 1
    if specimens == len(group):
        return 1.0
    own_scores, own = np.zeros((specimens, *scores.shape[1:])), np.zeros((specimens, *information.shape[1:]))
    np.add.at(own_scores, group, scores)
    np.add.at(own, group, information)
    whole = own.sum(axis=0)
    shifts = (np.linalg.pinv(whole - own) @ own_scores[..., None])[..., 0] @ gradient
    return max(float(shifts @ shifts / (gradient @ np.linalg.pinv(whole) @ gradient)), 1.0)
