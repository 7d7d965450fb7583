import numpy as np
import pytest

from training.simulation.lamb import MODES, Layer
from training.simulation.plate_theory import coupling
from training.simulation.specimen import load_specimen


@pytest.mark.parametrize(("mode", "phase", "group"), [("S0", 5356.3, 5277.2), ("A0", 2092.0, 3047.0)])
def test_velocities_in_3_mm_aluminium_at_230_khz(mode, phase, group):
    specimen = load_specimen("centre-hole")
    assert 1e3 * specimen.layer.phase_velocity(mode, specimen.omega) == pytest.approx(phase, abs=0.1)
    assert 1e3 * specimen.layer.group_velocity(mode, specimen.omega) == pytest.approx(group, abs=0.1)


@pytest.mark.parametrize("poisson", [0.05, 0.2, 0.33, 0.45])
@pytest.mark.parametrize("mode", MODES)
def test_the_root_stays_on_its_branch_over_every_band_that_is_solved(mode, poisson):
    layer = Layer(thickness=1.0, shear=1.0, poisson=poisson)
    k = layer.wavenumber(mode, np.pi * np.linspace(0.02, 1.3, 400)).real
    assert (np.diff(k) > 0).all()
    assert np.abs(np.diff(k, 2) / np.diff(k)[1:]).max() < 0.1


@pytest.mark.parametrize("mode", MODES)
def test_long_waves_couple_as_plate_theory_says(mode):
    layer = Layer(thickness=2.0, shear=9.7, poisson=0.33)
    assert coupling(layer, mode, 0.01) == pytest.approx(1 / layer.thickness, rel=0.01)
