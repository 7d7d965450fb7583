import numpy as np
import pytest

from edge.api.judging import judge, take_baseline
from edge.diagnosis.lamb.path_state import PathState


def state_after(bundle, first, later):
    return judge(bundle, take_baseline(bundle, first)[0], list(later))[0]


def test_a_cracks_trail_is_the_same_however_often_it_was_inspected(centre_hole, sensed):
    few, many = (
        np.array(state_after(centre_hole, sensed(), map(sensed, np.linspace(0, 2, count))).history.trail.legs)
        for count in (40, 400)
    )
    assert len(few) > 3 and len(many) == pytest.approx(len(few), abs=2)
    assert many[:, 0].sum() == pytest.approx(few[:, 0].sum(), abs=0.02) and few[:, 0].sum() < -0.08


def test_noise_and_gain_leave_no_legs_behind(centre_hole, sensed):
    state = state_after(centre_hole, sensed(), (sensed(log_gain=at / 200) for at in range(60)))
    assert len(state.history.trail.legs) == 1


def test_another_specimen_leaves_the_trail_as_it_was(centre_hole, sensed):
    before = state_after(centre_hole, sensed(), (sensed() for _ in range(5)))
    after, [call] = judge(centre_hole, before, sensed(path=1))
    assert call.state == "fault" and after.history.trail == before.history.trail


def test_a_saved_state_keeps_its_trail(centre_hole, sensed):
    state = state_after(centre_hole, sensed(), map(sensed, (0.5, 1, 2, 2)))
    trail, restored = state.history.trail, PathState.from_bytes(state.to_bytes()).history.trail
    assert restored[1:] == trail[1:] and np.array_equal(restored.mark.signal, trail.mark.signal)
