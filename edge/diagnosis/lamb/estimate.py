"""The Bayesian estimate: which causes explain all paths' changes together, and how large each is.

The last inspection's estimate is this one's prior.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.lamb.causes import Causes
from edge.diagnosis.lamb.likelihood import Likelihood
from edge.diagnosis.lamb.search import CauseSearch, Explanation, Scan, best_pair, is_steady

_CARRIED_LOG_ODDS = 3.0  # a less certain cause is not carried on, or a faint hint would feed on itself
# The prior odds that a cause has grown, if the paths' shapes have changed by this misfit, and that it was of quite
# another size, so that one outlier does not stick. Otherwise it stands still.
_GROWN_ODDS, _GROWING_MISFIT, _REVISED_ODDS = 0.75, 0.05, 0.15
_REVISING_MISFIT, _LEAST_REVISED = 0.3, 0.01  # an outlier's end is a large change; without one, this share of the odds
_UNSEEN_JUMP = 0.001  # in a sudden jump, the factor on the odds of a crack that no path sees
_TINY = 1e-300


class Remembered(NamedTuple):
    """A cause as it was last estimated. `size` is a length in mm, or a disc's loss.

    `inherited` is the standard deviation that was built into the references. A `declared` crack was there before
    the baseline, and has not been seen to grow. If it was of unknown length, it is taken to have been `guessed_mm`.
    """

    name: str
    size: float
    deviation: float
    log_odds: float
    inherited: float = 0.0
    declared: bool = False
    guessed_mm: float = 0.0


class Posterior(NamedTuple):
    """A size: its median, standard deviation, and 5 and 95 % points."""

    size: float
    deviation: float
    low: float
    high: float


def explain(
    causes: Causes, likelihood: Likelihood, remembered: Sequence[Remembered], misfit: float, suddenness: float
) -> Explanation:
    """`misfit` is how far the paths' shapes have changed of late, which says how far a crack can have grown.

    `suddenness` is the paths' largest, as in `Step`.
    """
    carried = [each for each in remembered if each.log_odds > _CARRIED_LOG_ODDS and each.name in causes.names]
    search = CauseSearch(causes, likelihood, _prior(causes, carried, misfit, suddenness))
    found = search.climb(dict(_nearest_row(causes, each) for each in carried) if len(carried) > 1 else {})
    if found.rows and len(causes.known_mm) > 1 and len(found.regimes) > 1 and not is_steady(found):
        return max(found, search.climb(best_pair(causes, likelihood)), key=search.score)
    return found


def crack_log_odds(causes: Causes, scan: Scan) -> float:
    """That the scan's cause is a crack which a path sees, against every other explanation."""
    crack = float(scan.weights @ causes.rows.counts)
    return math.log((crack + _TINY) / (max(sum(scan.by_cause) + scan.weights[0] - crack, 0.0) + 1e-15))


def posterior(causes: Causes, scan: Scan, cause: int) -> Posterior:
    """The size of a cause that is there. A known crack may also be as long as it was."""
    span = causes.span(cause)
    size, width, total = causes.rows.size[span], causes.rows.width[span], (scan.weights[span] + _TINY).cumsum()
    ends, first, before = size + width / 2, float(size[0] - width[0] / 2), 0.0
    if cause < len(causes.known_mm) and causes.known_mm[cause]:
        first, before = causes.known_mm[cause], float(scan.weights[0])
    wanted = [share * (total[-1] + before) - before for share in (0.05, 0.5, 0.95)]
    low, middle, high = np.interp(wanted, total, ends, left=first).tolist()
    return Posterior(middle, (high - low) / 3.3, low, high)


def _prior(causes: Causes, carried: Sequence[Remembered], misfit: float, suddenness: float) -> NDArray[np.float64]:
    prior, grown = causes.rows.prior.copy(), _GROWN_ODDS * min(misfit / _GROWING_MISFIT, 1) ** 2
    if suddenness:  # a crack that no path sees is no excuse for another specimen
        cracks = slice(1, causes.starts[len(causes.known_mm)])
        prior[cracks] *= np.where(causes.rows.shading[cracks].any(axis=1), 1, _UNSEEN_JUMP**suddenness)
    revised = _REVISED_ODDS * max(min(misfit / _REVISING_MISFIT, 1) ** 2, _LEAST_REVISED)
    for name, size, deviation, *_ in carried:
        span = causes.span(causes.names.index(name))
        width, growth, own = causes.rows.width[span], causes.rows.size[span] - size, prior[span]
        still, reach = 1.5 * deviation + 0.03 * size, size * (0.1 + 5 * misfit)
        own *= revised / own.sum()
        own += width * ((1 - revised - grown) / 2.5 / still * np.exp(-0.5 * (growth / still) ** 2))
        own += width * (grown / (reach + deviation) * np.exp(-np.maximum(growth, 0) / reach) * (growth > -deviation))
    return prior


def _nearest_row(causes: Causes, remembered: Remembered) -> tuple[int, int]:
    cause = causes.names.index(remembered.name)
    span = causes.span(cause)
    return cause, int(span.start + np.abs(causes.rows.size[span] - remembered.size).argmin())
