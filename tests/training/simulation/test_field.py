import numpy as np
import pytest

from training.simulation.field import snapshot
from training.simulation.sweep import sweep_problem


@pytest.mark.parametrize("mode", ["S0", "A0"])
def test_the_field_is_whole_but_for_the_crack(coupon, mode):
    field = snapshot(sweep_problem(coupon, 1)[0], mode, 45)
    places, node = np.unique(field.places_mm.reshape(-1, 2).round(5), axis=0, return_inverse=True)
    motion = field.displacement.reshape(-1, 2)
    one_side = np.zeros((len(places), 2))
    one_side[node] = motion
    x, y = places[node[np.linalg.norm(motion - one_side[node], axis=1) > 1e-3 * np.abs(motion).max()]].T
    assert set(x) == {2}
    assert (y.min(), y.max()) == (4, pytest.approx(8, abs=0.3))
