"""Static condensation of the plate onto its crack jumps and discs, at one frequency, by dense fronts."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from training.simulation.dissection import Fronts, Part
from training.simulation.elements import TERMS, Indices
from training.simulation.lamb import Complex

Matrix = NDArray[np.complex64]
_PANEL = 128


def condense(
    fronts: Fronts, coefficients: Complex, followers: dict[bytes, Matrix] | None = None
) -> dict[bytes, Matrix]:
    """For each front that no other uses, the dynamic stiffness on its remaining nodes, a node's fields side by side.

    `followers`, if given, receives what `recover` needs.
    """
    fields = coefficients.shape[1]
    weights = coefficients.astype(np.complex64).reshape(TERMS, -1).view(np.float32)
    last_use = {child: key for key, front in fronts.items() for child, _ in front.children}
    condensed: dict[bytes, Matrix] = {}
    for key, front in fronts.items():
        size = front.size * fields
        if front.operators is None:
            matrix = np.zeros((size, size), np.complex64)
            for child, places in front.children:
                _add(matrix, condensed[child], places, fields)
            for child in {child for child, _ in front.children if last_use[child] == key}:
                del condensed[child]
        else:
            blocks = (front.operators @ weights).view(np.complex64)
            matrix = blocks.reshape(front.size, front.size, fields, fields).swapaxes(1, 2).reshape(size, size)
        condensed[key], follower = eliminate(matrix, front.eliminated * fields)
        if followers is not None:
            followers[key] = follower
    return condensed


def eliminate(matrix: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """A symmetric matrix's Schur complement without its first `count` unknowns, and minus how those follow the rest."""
    if count == 0:
        return matrix, matrix[:0]
    factors, pivots, _ = lapack.cgetrf(matrix[:count, :count].T)
    follower = lapack.cgetri(factors, pivots, lwork=64 * count, overwrite_lu=True)[0].T @ matrix[:count, count:]
    size = len(matrix) - count
    rest = np.empty((size, size), np.complex64)
    panel = _PANEL if count >= _PANEL // 2 else max(size, 1)
    for start in range(0, size, panel):  # only the lower triangle is multiplied out
        rows = slice(start, start + panel)
        np.matmul(matrix[count:, :count][rows], follower[:, : rows.stop], out=rest[rows, : rows.stop])
        rest[:start, rows] = rest[rows, :start].T
    return np.subtract(matrix[count:, count:], rest, out=rest), follower


def recover(part: Part, followers: dict[bytes, Matrix], motion: Matrix) -> None:
    """Fills in `motion` (nodes, fields) inside the part, given its values on the part's remaining nodes."""
    motion[part.eliminated] = -(followers[part.front] @ motion[part.remaining].ravel()).reshape(-1, motion.shape[1])
    for child in part.children:
        recover(child, followers, motion)


@numba.njit(cache=True, nogil=True)
def _add(matrix: Matrix, block: Matrix, places: Indices, fields: int) -> None:
    """matrix[places, places] += block, by runs of neighbouring places."""
    starts = [0] + [i for i in range(1, len(places)) if places[i] != places[i - 1] + 1] + [len(places)]
    target, source, width = matrix.view(np.float32), block.view(np.float32), 2 * fields
    for row in range(len(block)):
        into, out_of = target[places[row // fields] * fields + row % fields], source[row]
        for run in range(len(starts) - 1):
            to, start = np.uintp(places[starts[run]] * width), np.uintp(starts[run] * width)
            for step in range(np.uintp((starts[run + 1] - starts[run]) * width)):
                into[to + step] += out_of[start + step]
