"""The cracks that an explanation puts to the network, and the discs that it finds failing."""

import math
from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from edge.diagnosis.lamb.causes import Causes
from edge.diagnosis.lamb.drift import Step
from edge.diagnosis.lamb.estimate import Posterior, Remembered, crack_log_odds, posterior
from edge.diagnosis.lamb.regimes import Regimes
from edge.diagnosis.lamb.search import Explanation, Scan
from edge.diagnosis.lamb.table import MEASURES

SURE_LOG_ODDS = 8.0  # only a crack as sure as this is built into a reference, as that cannot be undone
_RIVAL_SHARE = 0.1  # of a crack's probability, from which another site is named beside the likeliest
# Drift can mimic all of a crack's marks but the loss. So its log odds are at most these, and so much more for each
# neper that its paths have lost: a crack that a rise of gain hides is called, but counts for no alarm.
_LOSSLESS_LOG_ODDS, _LOG_ODDS_A_NEPER = 2.5, 60.0
_HOPELESS_LOG_ODDS = -6.0  # no network makes a call of these, so the crack needs no interval
_ODD_SHARE = 0.2  # from this chance that its path is damped or unexplained, a crack is sized as if it were not
_UNSEEN_GROWTH_MM = 0.3  # what a known crack may have grown without its showing


class Candidate(NamedTuple):
    """A crack that may be there. Its `remembered` form has its log odds.

    `shading` is the loss by which each path sees it, and `rivals` are other sites that would explain the paths as well.
    `expected` are the measures of change that it would give the best path, and `disc_share` is the probability that a
    failing disc is the cause instead.
    """

    site: int
    remembered: Remembered
    length: Posterior
    shading: list[float]
    expected: Sequence[float] = (0.0,) * MEASURES
    disc_share: float = 0.0
    rivals: tuple[str, ...] = ()

    @property
    def best_path(self) -> int:
        return self.shading.index(max(self.shading))


def crack_candidates(
    causes: Causes, explanation: Explanation, steps: Sequence[Step], before: Mapping[str, Remembered]
) -> list[Candidate]:
    """Every crack that was found or is known; or else the likeliest that a path could see."""
    sites = range(len(causes.known_mm))
    scans = {site: scan for site, scan in explanation.scans.items() if site in sites}
    if not any(causes.known_mm) and not any(causes.rows.counts[explanation.rows[site]] for site in scans):
        scan = next(iter(explanation.scans.values()), explanation.last)
        scans[int(np.add.reduceat(scan.weights * causes.rows.counts, causes.starts[:-1]).argmax())] = scan
    candidates = []
    for site, known_mm in enumerate(causes.known_mm):
        if site in scans:
            candidate = _found(causes, scans[site], site, steps)
        elif known_mm:
            length = Posterior(known_mm, _UNSEEN_GROWTH_MM / 3, known_mm, known_mm + _UNSEEN_GROWTH_MM)
            unchanged = Remembered(causes.names[site], known_mm, length.deviation, -math.inf)
            candidate = Candidate(site, unchanged, length, causes.rows.shading[causes.starts[site]].tolist())
        else:
            continue
        if known_mm:  # the odds are only those of its growth
            now = candidate.remembered
            old = before.get(now.name) or now._replace(log_odds=SURE_LOG_ODDS)
            declared, log_odds = old.declared and now.log_odds < SURE_LOG_ODDS / 2, max(now.log_odds, old.log_odds)
            now = old._replace(size=now.size, deviation=now.deviation, log_odds=log_odds, declared=declared)
            candidate = candidate._replace(remembered=now)
        candidates.append(candidate)
    return candidates


def failing_discs(causes: Causes, explanation: Explanation) -> list[Remembered]:
    discs, sites = [], len(causes.known_mm)
    for cause, scan in explanation.scans.items():
        if cause >= sites:
            size, deviation, *_ = posterior(causes, scan, cause)
            odds = (sum(scan.by_cause[sites:]) + 1e-15) / (scan.weights[0] + sum(scan.by_cause[:sites]) + 1e-15)
            discs.append(Remembered(causes.names[cause], size, deviation, math.log(odds)))
    return discs


def _found(causes: Causes, scan: Scan, site: int, steps: Sequence[Step]) -> Candidate:
    sizes, row = scan, scan.likeliest_row(causes, site)
    nearest = int(causes.rows.shading[causes.starts[site]].argmax())
    regimes = Regimes.of(scan.densities[:, row, nearest].tolist())
    if regimes.damped + regimes.unexplained > _ODD_SHARE:
        sizes = scan.explaining(nearest)
        row = sizes.likeliest_row(causes, site)
    shading = causes.rows.shading[row].tolist()
    best = shading.index(max(shading))
    loss, expected = _loss(scan, row, steps, best), scan.mean[:, row, best].tolist()
    disc_share = sum(scan.by_cause[len(causes.known_mm) :]) / (sum(scan.by_cause) + scan.weights.item(0))
    log_odds = min(crack_log_odds(causes, scan), _LOSSLESS_LOG_ODDS + _LOG_ODDS_A_NEPER * loss)
    if log_odds < _HOPELESS_LOG_ODDS and not causes.known_mm[site]:
        size = float(causes.rows.size[row])
        return Candidate(
            site,
            Remembered(causes.names[site], size, 0.0, log_odds),
            Posterior(size, 0.0, size, size),
            shading,
            expected,
            disc_share,
        )
    length, weights = posterior(causes, sizes, site), scan.by_cause[: len(causes.known_mm)]
    least = _RIVAL_SHARE * sum(weights)
    rivals = tuple(causes.names[other] for other, weight in enumerate(weights) if other != site and weight > least)
    return Candidate(
        site,
        Remembered(causes.names[site], length.size, length.deviation, log_odds),
        length,
        shading,
        expected,
        disc_share,
        rivals,
    )


def _loss(scan: Scan, row: int, steps: Sequence[Step], best: int) -> float:
    """What the best path has lost beside the other causes, but no more than all the shaded paths together bear out."""
    others, expected = scan.mean[0, 0].tolist(), scan.mean[0, row].tolist()
    lost = [level - step.unfollowed.real for level, step in zip(others, steps, strict=True)]
    due = [max(level - each, 0.0) for level, each in zip(others, expected, strict=True)]
    together = due[best] * sum(map(mul, due, lost)) / (sum(map(mul, due, due)) + 1e-12) if due[best] else math.inf
    return max(min(lost[best], together), 0.0)
