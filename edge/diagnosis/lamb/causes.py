"""The causes that could change a specimen's paths: a crack at each site and a failing disc, each at every size."""

import cmath
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.lamb.card import Card
from edge.diagnosis.lamb.signature import Signatures
from edge.diagnosis.lamb.table import LINKED, MEASURES, SHARES, SIGNATURE, Array, SiteTable

# Growth in steps of 0.15 mm, then of 5 %, which is about the table's own error
_GROWTH_MM = np.concatenate([np.arange(0.3, 2.9, 0.15), 3 * 1.05 ** np.arange(120)])
_DISC_LOSSES = 0.06 * 1.25 ** np.arange(18)
# The prior odds of a new crack anywhere, of a known one's growth, and of each disc's failure
_CRACK_ODDS, _GROWTH_ODDS, _DISC_ODDS = 0.04, 0.5, 0.002
_SHORT_PREFERENCE = 0.7  # the prior density of growth falls as this power of it
_UNWATCHED_SHARE = 0.1  # a site that no path sees may explain a change, but not excuse a crack at one that is seen
# A disc that comes off may also distort the wave. These shares of its loss are assumed, not measured.
_DISC_MEAN = np.array([-1, 0, 0, 0.2, 0.12, 0, 0, 0, 0], np.float32)
_DISC_SPREAD = np.array([0.1, 0.5, 0.2], np.float32)
# Past the table's end the packet is weaker still, by about this much, and its phase may be any
_BEYOND_LOSS, _BEYOND_SPREAD = 0.7, np.array([0.7, 2.0, 0.7], np.float32)
_OTHERS_SPREAD = 0.35  # how far builds differ in a signature, as a share of it
_SEEN_AT_MM, _SEEN_LOSS = 4.0, 0.06  # a path sees a site if a crack this long takes so much from its packet

Known = tuple[tuple[float, ...], ...]


class Rows(NamedTuple):
    """A row for each size of a cause: a length in mm, or a disc's loss.

    Each stands for a `width` of sizes, has `prior` odds, and `counts` if it would be called a crack. `wave` (row, path)
    is what a crack adds to the direct packet, as a share of the healthy one, and `shading` the loss by which a path
    sees it, or else 0. `mean`, `variance` and `modes` are as in `SiteTable`, but without that wave
    and with the two shares squared, so that the rows of different causes add.
    """

    size: NDArray[np.float64]
    width: NDArray[np.float64]
    prior: NDArray[np.float64]
    counts: NDArray[np.bool_]
    wave: NDArray[np.complex64]
    shading: Array
    mean: Array
    variance: Array
    modes: Array


class Causes:
    """The causes for some paths of the drawing. `known` has, for each path, each site's length at its reference.

    `rows` has every cause in turn, sites first, after row 0, in which nothing has changed. They are changes from the
    cracks that are known, which are `known_mm` long.
    """

    def __init__(self, card: Card, tables: Sequence[SiteTable], paths: tuple[int, ...], known: Known) -> None:
        by_site, pairs = np.array(known).T, [card.drawing.paths[path] for path in paths]
        discs = {disc: np.array([disc in pair for pair in pairs], np.float32) for pair in pairs for disc in pair}
        sites = [_site_rows(card, table, paths, then_mm) for table, then_mm in zip(tables, by_site, strict=True)]
        nothing = np.zeros((MEASURES, 1, len(paths)), np.float32)
        modes = len(tables[0].modes)
        parts = [
            Rows(
                np.zeros(1),
                np.ones(1),
                np.ones(1),
                np.zeros(1, bool),
                0j * nothing[0],
                nothing[0],
                nothing,
                nothing[:3],
                np.zeros((modes, len(LINKED), 1, len(paths)), np.float32),
            ),
            *map(_growth, sites),
            *(_disc_rows(uses, card.allowances.trust, modes) for uses in discs.values()),
        ]
        self.names = (*(site.name for site in card.drawing.sites), *discs)
        self.known_mm: list[float] = by_site.max(axis=1).tolist()
        self.starts = np.cumsum([len(part.size) for part in parts])  # each cause's first row, and the end
        self.rows = Rows._make(np.concatenate(each, axis=max(each[0].ndim - 2, 0)) for each in zip(*parts, strict=True))
        self.reference = np.array(
            [packet_share(tables, *each) for each in zip(paths, known, strict=True)], np.complex64
        )
        self._known = 1 + sum(site.wave[0] for site in sites)
        self._known_mean = sum(site.mean[:, :1] for site in sites)
        self._known_variance = sum(site.variance[:, :1] for site in sites)
        self.signatures = (
            Signatures.of(self.rows.modes, self.rows.mean[SIGNATURE], card.allowances.table_error) if modes else None
        )
        # Laid out with the rows adjacent in memory, as the likelihood reads them at every inspection
        self.alone = tuple(np.ascontiguousarray(each.mT).mT for each in self.expected(()))

    def span(self, cause: int) -> slice:
        return slice(self.starts[cause], self.starts[cause + 1])

    def expected(self, given: Collection[int]) -> tuple[Array, Array]:
        """Each row's mean and variance, as changes from the references, beside the causes in these other rows.

        The waves that two cracks scatter add, as the solver shows to within 0.03.
        """
        rows, given = self.rows, list(given)
        mean = rows.mean + (self._known_mean + rows.mean[:, given].sum(axis=1, keepdims=True))
        variance = rows.variance + (self._known_variance + rows.variance[:, given].sum(axis=1, keepdims=True))
        share = (self._known + rows.wave[given].sum(axis=0) + rows.wave) / self.reference
        mean[0] += np.log(np.abs(share) + np.float32(1e-3))
        mean[1] += np.angle(share)
        if given:  # an error in either wave counts for more in a packet that the two have all but cancelled
            variance[:2] *= np.maximum(np.abs(self._known + rows.wave) / (np.abs(share * self.reference) + 0.1), 1) ** 2
        others = np.square(_OTHERS_SPREAD * (mean[SIGNATURE] - rows.mean[SIGNATURE])).sum(axis=0, keepdims=True)
        return mean, np.concatenate([np.abs(variance), others])


def packet_share(tables: Sequence[SiteTable], path: int, crack_mm: Sequence[float]) -> complex:
    """A path's direct packet with these cracks, by site, over the healthy one."""
    changes = (table.at(np.array([mm]))[:2, 0, path] for table, mm in zip(tables, crack_mm, strict=True) if mm)
    return 1 + sum(cmath.exp(complex(*change)) - 1 for change in changes)


def shading_of(table: SiteTable, crack_mm: NDArray[np.floating]) -> Array:
    """The loss (length, path) by which each path of the drawing sees these cracks; 0 for one that does not."""
    loss = -table.at(np.maximum(crack_mm, _SEEN_AT_MM))[0]
    return loss * (loss >= _SEEN_LOSS)


def _site_rows(card: Card, table: SiteTable, paths: tuple[int, ...], then_mm: NDArray[np.float64]) -> Rows:
    """Lengths from the longest known to one past the table's end, with their changes from each path's reference."""
    known_mm, end_mm = float(then_mm.max()), float(table.crack_mm[-1])
    crack_mm = known_mm + np.array(
        [0, *_GROWTH_MM[end_mm - known_mm > _GROWTH_MM], max(end_mm - known_mm, 0) + end_mm / 20]
    )
    fields = table.mean, table.spread, table.modes
    mean, spread, modes = (table.at(crack_mm, each)[..., paths] for each in fields)
    mean[0, -1] -= _BEYOND_LOSS * (mean[0, -1] < -_SEEN_LOSS)
    wave = np.exp(mean[0] + 1j * mean[1]) - 1
    mean_then, spread_then, modes_then = (
        table.at(then_mm, each)[..., None, range(len(paths)), paths] for each in fields
    )
    mean, spread, modes = mean - mean_then, spread - spread_then, modes - modes_then

    # The shares level off as a crack grows, while the signal goes on changing. So growth is scaled from a new crack's.
    change = np.hypot(mean[0], mean[1])
    least = mean_then[SHARES] / np.maximum(np.hypot(mean_then[0], mean_then[1]), np.float32(_SEEN_LOSS)) * change
    mean[SHARES] = np.minimum(np.maximum(np.abs(mean[SHARES]), least), 1) ** 2
    error = card.allowances.table_error * np.array([np.hypot(mean[0], 0.3 * change), change, change])
    error[2] *= 1 + 3 * (then_mm > 0)  # the later arrivals' spreads, too, do not subtract
    variance = spread**2 + error**2
    variance[:2] += np.square(modes[:, :2]).sum(axis=0)
    variance[:, -1] += _BEYOND_SPREAD[:, None] ** 2 * (mean[0, -1] + mean_then[0, 0] < -_SEEN_LOSS)
    mean[:2] = 0

    shading, width = shading_of(table, crack_mm)[:, paths], np.gradient(crack_mm)
    density = np.append(0, width[1:] / (crack_mm[1:] - known_mm) ** _SHORT_PREFERENCE)
    odds = _CRACK_ODDS / len(card.drawing.sites) * (1 if shading[0].any() else _UNWATCHED_SHARE)
    prior = density / density.sum() * (_GROWTH_ODDS if known_mm else odds)
    counts = (crack_mm >= known_mm + card.thresholds.smallest_mm) & shading.any(axis=1)
    return Rows(crack_mm, width, prior, counts, wave, shading, mean, variance, modes)


def _growth(site: Rows) -> Rows:
    """A site's rows after the first, as changes from that one."""
    size, width, prior, counts, wave, shading, mean, variance, modes = site
    mean, variance = mean[:, 1:] - mean[:, :1], variance[:, 1:] - variance[:, :1]
    return Rows(
        size[1:], width[1:], prior[1:], counts[1:], wave[1:] - wave[0], shading[1:], mean, variance, modes[:, :, 1:]
    )


def _disc_rows(uses: Array, trust: float, modes: int) -> Rows:
    losses, count = _DISC_LOSSES.astype(np.float32)[:, None] * uses, len(_DISC_LOSSES)
    mean, variance = _DISC_MEAN[:, None, None] * losses, (_DISC_SPREAD[:, None, None] * losses) ** 2
    mean[SHARES] **= 2
    prior, width = np.full(count, _DISC_ODDS * trust / count), np.gradient(_DISC_LOSSES)
    alike = np.zeros((modes, len(LINKED), *losses.shape), np.float32)
    return Rows(_DISC_LOSSES, width, prior, np.zeros(count, bool), 0j * losses, 0 * losses, mean, variance, alike)
