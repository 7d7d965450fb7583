"""A path's trail: its last dozen changes of shape, however long each took.

Drift that is followed into the reference can take the start of a crack with it. The trail loses nothing in that way,
so the network can still see that the packet has fallen, step by step, as the later arrivals changed.
"""

from typing import NamedTuple

from edge.diagnosis.lamb.change import POINTS, ReferenceSignal, Signal
from edge.diagnosis.lamb.drift import Step
from edge.diagnosis.lamb.table import MEASURES

LEG_VALUES = MEASURES + 3
_LEG_MISFIT = 0.03  # beyond the noise; a crack makes as much in about 0.25 mm of growth


class Trail(NamedTuple):
    """`legs` are the changes, newest first. Unless it has `ended`, the first began at `mark`, and goes on.

    Each has a change's `measures`, how far it went back towards the baseline's shape, and the amplitude and phase that
    were `followed` as gain on the way.
    """

    mark: ReferenceSignal
    legs: tuple[tuple[float, ...], ...] = ()
    followed: complex = 0j
    ended: bool = True


def extended(trail: Trail, step: Step, baseline: Signal) -> Trail:
    """The trail up to this inspection."""
    mark, followed = trail.mark, trail.followed + step.jump
    change = step.change if mark is step.drift.reference else mark.change(step.signal)
    back = change.reverted * max(mark.from_baseline)
    leg = *change.measures, back, followed.real, followed.imag
    legs = (leg, *(trail.legs if trail.ended else trail.legs[1:]))[:POINTS]
    if max(change.misfit, back) > _LEG_MISFIT + 2 * max(step.noises[: 1 + mark.has_later]):
        return Trail(ReferenceSignal(step.signal, baseline), legs)
    return Trail(mark, legs, followed, ended=False)
