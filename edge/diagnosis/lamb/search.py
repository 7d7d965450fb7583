"""Searching for the causes that explain all paths' changes together: one at a time, each given the others."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.lamb.causes import Causes
from edge.diagnosis.lamb.likelihood import Likelihood
from edge.diagnosis.lamb.regimes import SPECIMEN_FACTORS, SPECIMEN_LOG_ODDS, Regimes
from edge.diagnosis.lamb.table import Array

_MOST_CAUSES, _MOST_ROUNDS = 6, 8  # these bound the time of an inspection
_UNAFFECTED = 0.01  # the odds that a crack does nothing to a path that it should only strengthen


class Scan(NamedTuple):
    """Every row of `Causes`, given some other causes: its posterior weight, and what it expects of each path.

    `drifting` is the part of each weight in which the specimen drifts, and `densities` has shape (regime, row, path).
    """

    weights: NDArray[np.float64]
    by_cause: list[float]
    drifting: NDArray[np.float64]
    densities: Array
    mean: Array
    variance: Array

    @property
    def best(self) -> int | None:
        """The likeliest cause, if any is likelier than none."""
        most = max(self.by_cause)
        return self.by_cause.index(most) if most > self.weights[0] else None

    def likeliest_row(self, causes: Causes, cause: int) -> int:
        span = causes.span(cause)
        return int(span.start + self.weights[span].argmax())

    def explaining(self, path: int) -> "Scan":
        """The scan, given that this path is neither damped nor unexplained. Those say nothing of a crack's length."""
        densities = self.densities[:, :, path].astype(float)
        return self._replace(weights=self.weights * densities[:-2].sum(axis=0) / densities.sum(axis=0))

    def regimes(self, row: int) -> list[Regimes]:
        factors = SPECIMEN_FACTORS[int(2 * self.drifting[row] > self.weights[row])]
        return list(map(Regimes.of, (self.densities[:, row].T * factors).tolist()))


class Explanation(NamedTuple):
    """The `rows` of the causes found, by cause, and for each a scan given the others.

    All of them together are the row `whole` of the `last` scan, at which the paths have these `regimes`.
    """

    rows: dict[int, int]
    scans: dict[int, Scan]
    last: Scan
    whole: int
    regimes: list[Regimes]


class CauseSearch:
    """Climbs to a set of causes that no single change improves."""

    def __init__(self, causes: Causes, likelihood: Likelihood, prior: NDArray[np.float64]) -> None:
        self._causes, self._likelihood, self._log_prior = causes, likelihood, np.log(prior)
        self._scans: dict[frozenset[int], Scan] = {}

    def climb(self, rows: dict[int, int]) -> Explanation:
        found = self._added({}, {}) if not rows else None
        for _ in range(_MOST_ROUNDS):
            before = found.rows if found else rows
            if len(before) > 1:
                found = self._refitted(before)
                if found.rows.keys() != before.keys() or any(abs(found.rows[at] - before[at]) > 1 for at in before):
                    continue
            assert found is not None
            if not found.rows or len(found.rows) >= _MOST_CAUSES or is_steady(found):
                break
            more = self._added(found.rows, found.scans)
            if len(more.rows) == len(found.rows):
                break
            found = more
        assert found is not None
        return found

    def score(self, found: Explanation) -> float:
        """The log posterior of all its causes together."""
        either = np.log(SPECIMEN_FACTORS @ found.last.densities[:, found.whole]).sum(axis=1) + SPECIMEN_LOG_ODDS[:, 0]
        return float(np.logaddexp(*either) + self._log_prior[list(found.rows.values())].sum())

    def _refitted(self, rows: dict[int, int]) -> Explanation:
        """Each cause in turn is taken out, and the best one given the rest, if any, is put in."""
        scans: dict[int, Scan] = {}
        for cause in list(rows):
            found = self._added({other: row for other, row in rows.items() if other != cause}, scans)
            rows, scans = found.rows, found.scans
        return found._replace(scans={cause: scans.get(cause, found.last) for cause in rows})

    def _added(self, rows: dict[int, int], scans: dict[int, Scan]) -> Explanation:
        scan, whole = self._scan(rows), 0
        if (best := scan.best) is not None:
            whole = scan.likeliest_row(self._causes, best)
            rows, scans = {**rows, best: whole}, {**scans, best: scan}
        return Explanation(rows, scans, scan, whole, scan.regimes(whole))

    def _scan(self, given: dict[int, int]) -> Scan:
        if scan := self._scans.get(key := frozenset(given.values())):
            return scan
        causes = self._causes
        mean, variance = causes.expected(key) if given else causes.alone
        densities = self._likelihood.by_regime(mean, variance, causes.signatures)
        if densities.shape[2] > 1:
            densities[0] += _UNAFFECTED * densities[0, 0] * (mean[0] > mean[0, 0])
        either = SPECIMEN_FACTORS @ densities.transpose(2, 0, 1)  # (path, quiet or drifting, row)
        scores = np.log(either).sum(axis=0) + (self._log_prior + SPECIMEN_LOG_ODDS)
        for cause in given:
            scores[:, causes.span(cause)] = -np.inf
        quiet, drifting = np.exp(scores - scores.max())
        weights = quiet + drifting
        by_cause = np.add.reduceat(weights, causes.starts[:-1]).tolist()
        self._scans[key] = scan = Scan(weights, by_cause, drifting, densities, mean, variance)
        return scan


def is_steady(found: Explanation) -> bool:
    return min(each.steady for each in found.regimes) > 0.5


def best_pair(causes: Causes, likelihood: Likelihood) -> dict[int, int]:
    """The two cracks whose waves together come nearest to the direct packets. One at a time may never find them."""
    sites = slice(1, causes.starts[len(causes.known_mm)])
    waves = causes.rows.wave[sites] / causes.reference
    left = likelihood.packets - np.exp(causes.alone[0][0, 0] + 1j * causes.alone[0][1, 0])
    waves, left = np.hstack([waves.real, waves.imag]), np.concatenate([left.real, left.imag])
    own = np.square(waves).sum(axis=1) - 2 * waves @ left
    distances = own[:, None] + own + 2 * waves @ waves.T
    site_of = np.searchsorted(causes.starts, np.arange(sites.start, sites.stop), "right") - 1
    distances[site_of[:, None] >= site_of] = np.inf
    return {int(site_of[at]): int(at) + 1 for at in np.unravel_index(distances.argmin(), distances.shape)}
