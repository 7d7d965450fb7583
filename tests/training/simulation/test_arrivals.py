import pytest

from edge.errors import InputError
from training.simulation.arrivals import arrivals_between
from training.simulation.specimen import load_specimen, read_specimen


def test_the_reference_specimen_over_the_papers_frequencies():
    rows = {row.frequency_khz: row for row in arrivals_between(load_specimen("centre-hole"), None, None, None)}
    assert list(rows) == list(range(150, 271, 20))
    row = rows[230]
    times = [row.crosstalk_end_us, row.s0_us, *row.echoes_us[:2], row.a0_us, row.clear_us]
    assert times == pytest.approx([21.7, 30.3, 34.3, 42.2, 52.5, 4.0], abs=0.06)
    assert rows[150].clear_us < 1  # the crosstalk lasts into S0


def test_a_burst_too_high_to_simulate_still_shows_which_ones_would_do(coupon_file):
    specimen = read_specimen(coupon_file(("frequency_khz = 80", "frequency_khz = 900")))
    assert {row.can_simulate for row in arrivals_between(specimen, None, None, None)} == {True, False}
    with pytest.raises(InputError, match="where A1 starts"):
        arrivals_between(specimen, 100, 900, 50)
