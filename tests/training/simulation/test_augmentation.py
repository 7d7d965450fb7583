import numpy as np
import pytest

from training.simulation.augmentation import augment


def test_81_cases_give_the_papers_280_and_320_samples():
    phase = 2 * np.pi * 10 * (np.arange(451) + 0.25) / 451
    samples, rows = augment(np.tile(np.cos(phase), (81, 1)), np.arange(81) > 0)
    assert np.bincount(rows).tolist() == [280] + [4] * 80
    assert len(np.unique(samples[rows == 0], axis=0)) == 280
    wrapped = np.angle(np.exp(1j * phase))
    assert samples[279] == pytest.approx(1.20 * np.cos(1.21 * wrapped))
    assert samples[280:284] == pytest.approx(np.array([c * np.cos(c * wrapped) for c in (0.8, 0.95, 1.1, 1.25)]))
