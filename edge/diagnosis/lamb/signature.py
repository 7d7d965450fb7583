"""A crack's signature: how it tilts and bends the direct packet. No change of gain does either.

Discs a little out of place change the signature and the packet's loss together. So the signature that is seen says
what loss and lag this build should show, which is what sizes a crack on a plate that is not as drawn.
"""

from typing import NamedTuple

import numpy as np

from edge.diagnosis.lamb.drift import Step
from edge.diagnosis.lamb.table import Array

_ERROR = 2.5  # times the table's error in the packet's change, as the signature is a finer thing
_UNLIKE = 0.1  # the odds that a crack's signature is nothing like the simulated one
_MOST_EXPONENT = 3.0
_DELAY = np.array([0, -0.04, 0.0045, 0, 0, 0], np.float32)  # what 3 degrees of unmeasured warming do
_ANY_SHAPE = np.array([0.4, 0.4, 0.1, 0.1], np.float32)[:, None, None]  # a smooth change tilts more than it bends
_DRIFTED = 0.005  # the change of shape that a path which has drifted may not yet have had followed
_REVERTING_GAIN = 0.7, 0.6  # the share of the gain that goes back with the shape: its mean and standard deviation
SEEN_TERMS = 11


def seen_terms(step: Step, shape_noise: float) -> tuple[float, ...]:
    """A path's signature; what its reversion does to the amplitude, the phase and the signature; and the noise."""
    change, reference = step.change, step.drift.reference
    back = (change.reverted * part for each in reference.back for part in (each.real, each.imag))
    return *change.measures[-4:], *step.reversion, *back, shape_noise / 5 + _DRIFTED**2 * any(reference.from_baseline)


class Signatures(NamedTuple):
    """How builds differ in each row's signature, along its principal `axes` (axis, measure, path, row).

    `variances` are along each axis, and `links` (2, axis, path, row) the covariances with the amplitude and the phase.
    """

    axes: Array
    variances: Array
    links: Array

    @classmethod
    def of(cls, modes: Array, signature: Array, table_error: float) -> "Signatures":
        """`modes` has shape (mode, linked measure, row, path), and `signature` (4, row, path)."""
        covariance = np.einsum("kirp,kjrp->prij", modes, modes) + np.outer(_DELAY, _DELAY)
        variances, axes = np.linalg.eigh(covariance[..., 2:, 2:])
        variances += (_ERROR * table_error) ** 2 * np.square(signature).sum(axis=0).T[..., None]
        links = covariance[..., :2, 2:] @ axes
        parts = axes.transpose(3, 2, 0, 1), variances.transpose(2, 0, 1), links.transpose(2, 3, 0, 1)
        return cls._make(np.ascontiguousarray(each, np.float32) for each in parts)

    def weigh(self, terms: Array, expected: Array, variance: Array) -> tuple[Array, Array, Array]:
        """For each path and row: how much likelier the signature seen is than any change of shape as large.

        Then what it adds to the expected amplitude and phase, and to their variances. `terms` are `seen_terms`, and
        `variance` is that of the other causes' signatures.
        """
        seen, gain_back, back, noise = terms[:4], terms[4:6], terms[6:10], terms[10] + variance
        errors, reverted = seen - expected, np.zeros((1, 1, 1), np.float32)
        if back.any():  # a crack's scattered waves may look like a reversion, so only as much counts as helps
            share = np.clip((errors * back).sum(axis=0) / (np.square(back).sum(axis=0) + 1e-12), 0, 1)
            errors, seen, reverted = errors - share * back, seen - back, share * gain_back
        errors = np.einsum("ijpr,jpr->ipr", self.axes, errors)
        precisions = 1 / (self.variances + noise)
        weighted = errors * precisions
        any_variances = _ANY_SHAPE * (np.square(expected) + self.variances).sum(axis=0) + noise
        exponent = (np.square(seen) / any_variances - errors * weighted).sum(axis=0) / 2
        like = np.sqrt((any_variances * precisions).prod(axis=0)) * np.exp(np.clip(exponent, -30, _MOST_EXPONENT))
        ratio = (1 - _UNLIKE) * like + _UNLIKE
        like = 1 - _UNLIKE / ratio  # now the probability that the signature is the crack's
        shift = np.einsum("mipr,ipr->mpr", self.links, weighted)
        explained = np.einsum("mipr,mipr,ipr->mpr", self.links, self.links, precisions)
        mean, deviation = _REVERTING_GAIN
        widening = like * ((1 - like) * np.square(shift) - explained) + np.square(deviation * reverted)
        return ratio, like * shift + mean * reverted, widening
