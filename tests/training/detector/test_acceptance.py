import numpy as np
import pytest
from scipy.special import logit

from training.detector.acceptance import choose_thresholds
from training.detector.samples import Samples

COUNT = 10_000


def thresholds(probabilities, length_mm, drifting):
    """For healthy inspections with these outputs."""
    flags, zeros, lengths_mm = np.full(COUNT, drifting), np.zeros(COUNT), np.full((COUNT, 3), length_mm)
    healthy = Samples(np.zeros((COUNT, 1, 1)), zeros, zeros, flags, flags, lengths_mm, zeros, flags)
    return choose_thresholds("referred", healthy, logit(probabilities), 0.01)


@pytest.mark.parametrize(("drifting", "share"), [(False, 0.002), (True, 0.01)])
def test_the_call_flags_the_allowed_share_of_healthy_inspections(drifting, share):
    probabilities = np.linspace(0.01, 0.9, COUNT)
    called = probabilities >= thresholds(probabilities, 3.0, drifting).crack
    assert called.mean() == pytest.approx(share, abs=3e-4)


def test_only_calls_long_enough_to_count_raise_the_alarms_threshold():
    probabilities = np.append(np.full(COUNT - 20, 0.1), np.full(20, 0.96))
    assert [thresholds(probabilities, length_mm, True).alarm for length_mm in (1.0, 3.0)] == [0.95, 0.96]
