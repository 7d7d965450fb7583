"""The table of expected changes: what a crack of each length at each site does to each path."""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]

# The measures of a change, as in `SignalChange`: the log amplitude, the phase, the later arrivals' log amplitude less
# the direct packet's, the shares `scattered` and `reshaped`, and the real and imaginary parts of `tilt` and `bend`
MEASURES, SHARES, SIGNATURE = 9, slice(3, 5), slice(5, 9)
LINKED = (0, 1, 5, 6, 7, 8)  # those in which one build departs from the rest in a few typical ways


class SiteTable(NamedTuple):
    """One site's through cracks, at lengths that rise from 0, over many builds of the drawing.

    `mean` has shape (measure, length, path). `modes` (mode, linked measure, length, path) are the ways in which builds
    differ, each by one standard deviation, and `spread` has the deviations that they leave in the first three measures.
    `corner_mm` is the surface length of the corner crack that looks like each one.

    A table with no modes has no signature either: it is of version 2, or of a joint that is only sketched.
    """

    crack_mm: Array
    corner_mm: Array
    mean: Array
    spread: Array
    modes: Array

    def at(self, crack_mm: NDArray[np.floating], values: Array | None = None) -> Array:
        """`mean`, or other `values` of this table, at other lengths."""
        values = self.mean if values is None else values
        place = np.interp(crack_mm, self.crack_mm, np.arange(len(self.crack_mm)))
        below = np.minimum(place.astype(int), len(self.crack_mm) - 2)
        share = (place - below).astype(np.float32)[:, None]
        return values[..., below, :] * (1 - share) + values[..., below + 1, :] * share


def without_signature(crack_mm: Array, corner_mm: Array, mean: Array, spread: Array) -> SiteTable:
    padded = np.zeros((MEASURES, *mean.shape[1:]), np.float32)
    padded[: SIGNATURE.start] = mean[: SIGNATURE.start]
    return SiteTable(crack_mm, corner_mm, padded, spread, np.zeros((0, len(LINKED), *mean.shape[1:]), np.float32))


def tables_to_bytes(tables: Sequence[SiteTable]) -> bytes:
    file = BytesIO()
    arrays = {f"{name}_{site}": values for site, table in enumerate(tables) for name, values in table._asdict().items()}
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def tables_from_bytes(saved: bytes, version: int) -> list[SiteTable]:
    fields = SiteTable._fields[:-1] if version == 2 else SiteTable._fields
    with np.load(BytesIO(saved)) as arrays:
        sites = [[arrays[f"{name}_{site}"] for name in fields] for site in range(len(arrays) // len(fields))]
    return [without_signature(*each) if version == 2 else SiteTable(*each) for each in sites]
