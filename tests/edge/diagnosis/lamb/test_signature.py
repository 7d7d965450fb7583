from dataclasses import replace

import numpy as np
import pytest

from edge.api.judging import judge, take_baseline
from edge.diagnosis.lamb.change import POINTS, ReferenceSignal
from edge.diagnosis.lamb.table import SiteTable, without_signature

TIME = np.arange(2 * POINTS)
SIGNAL = (np.hanning(2 * POINTS) * np.exp(1j * TIME)).astype(np.complex64)


@pytest.mark.parametrize("gain", [1, 0.3, 2j])
@pytest.mark.parametrize("slope", [0, 0.01, -0.01, 0.01j])
def test_a_tilt_keeps_its_sign_and_size_whatever_the_gain(gain, slope):
    power = np.abs(SIGNAL[:POINTS]) ** 2
    centred = TIME - np.average(TIME[:POINTS], weights=power)
    change = ReferenceSignal(SIGNAL).change(gain * SIGNAL * (1 + slope * centred))
    deviation = np.average(centred[:POINTS] ** 2, weights=power) ** 0.5
    assert (change.tilt, change.bend) == pytest.approx((slope * deviation, 0), abs=1e-5)


def test_the_signature_sizes_cracks_in_unseen_builds_better_than_the_loss_alone(centre_hole, sensed, unseen_builds):
    def spread_only(table: SiteTable):
        spread = table.spread.copy()
        spread[:2] = np.sqrt(spread[:2] ** 2 + np.square(table.modes[:, :2]).sum(axis=0))
        return without_signature(table.crack_mm, table.corner_mm, table.mean, spread)

    def error_mm(bundle):
        errors = [
            judge(bundle, take_baseline(bundle, sensed(build=build))[0], sensed(length, build=build))[1][0].crack_mm
            - length
            for build in range(len(unseen_builds))
            for length in (3, 5, 6, 7, 8)
        ]
        return np.sqrt(np.mean(np.square(errors)))

    assert error_mm(centre_hole) < 0.8 * error_mm(
        replace(centre_hole, tables=tuple(map(spread_only, centre_hole.tables)))
    )
