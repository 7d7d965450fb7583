import numpy as np
import pytest
from scipy.special import logit

from training.evaluation.hit_miss import hit_miss, hit_miss_curve
from training.evaluation.signal_response import signal_response, signal_response_curve


def handbook(data, name, columns):
    return np.loadtxt(data / "mil-hdbk-1823a" / name, delimiter=",", skiprows=1, usecols=columns, unpack=True)


def repeated_readings(rng, specimens=20, readings=30):
    """Each specimen is found from its own length on, which is logistic about 2 mm with a scale of 0.3."""
    size = rng.uniform(0.25, 8, (specimens, readings))
    hit = size > rng.logistic(2, 0.3, (specimens, 1))
    return size.ravel(), hit.ravel(), np.repeat(np.arange(specimens), readings)


def test_hit_miss_gives_the_handbooks_example(data):
    flaw, size, hit = handbook(data, "example3_hit_miss.csv", (0, 1, 3))
    pod = hit_miss(size, hit, flaw)
    assert (pod.a50, pod.a90, pod.a90_95) == pytest.approx((0.1156, 0.1709, 0.1974), abs=5e-5)


def test_signal_response_gives_the_handbooks_example(data):
    flaw, size, signal = handbook(data, "example1_ahat_vs_a.csv", (0, 1, 2))
    pod = signal_response(size, signal, flaw, threshold=200, floor=50, ceiling=1375)
    assert (pod.a50, pod.a90, pod.a90_95) == pytest.approx((8.8, 12.69, 13.68), abs=5e-3)


@pytest.mark.parametrize("curve", [hit_miss_curve, signal_response_curve])
def test_a_curve_passes_through_its_a50_and_a90(curve):
    assert curve(2.0, 3.0, np.array([2.0, 3.0])) == pytest.approx([0.5, 0.9])


@pytest.mark.parametrize("model", [hit_miss, lambda *data: signal_response(*data, threshold=1.0)])
def test_reading_each_flaw_twenty_times_proves_no_more(model):
    rng = np.random.default_rng(0)
    size = rng.uniform(1, 8, 80)
    signal = np.log(size) + rng.normal(0, 0.3, 80)
    once = size, signal > 1 if model is hit_miss else signal, np.arange(80)
    again = [np.repeat(column, 20) for column in once]
    alone, repeated, as_if_independent = model(*once), model(*again), model(*again[:2], np.arange(1600))
    assert repeated.a90 == pytest.approx(alone.a90, rel=1e-4)
    assert repeated.a90_95 == pytest.approx(alone.a90_95, rel=0.03)
    assert as_if_independent.a90_95 < 0.95 * alone.a90_95


def test_the_bound_covers_the_true_a90_of_dependent_readings():
    rng = np.random.default_rng(0)
    bounds = np.array([hit_miss(*repeated_readings(rng)).a90_95 for _ in range(60)])
    true_a90 = 2 + 0.3 * logit(0.9)
    assert (bounds >= true_a90).mean() >= 0.95
    assert np.median(bounds) < true_a90 + 0.7


@pytest.mark.parametrize("readings", [1, 7])
def test_with_no_miss_it_takes_29_specimens(readings):
    def clean(specimens):
        ones = np.ones(specimens * readings)
        return hit_miss(2 * ones, ones, np.repeat(np.arange(specimens), readings))

    assert clean(29).a90_95 == pytest.approx(2, rel=1e-4)
    assert clean(28).a90_95 is None
    assert "not shown" in clean(28).note


def test_perfect_separation_gives_a_bound_and_no_curve():
    size, _, specimen = repeated_readings(np.random.default_rng(0), 40)
    pod = hit_miss(size, size > 2, specimen)
    assert 2 < pod.a90_95 < 2.3
    assert pod.a90 is None
    assert "do not overlap" in pod.note


def test_one_stray_miss_leaves_a_bound():
    size, _, specimen = repeated_readings(np.random.default_rng(0), 60)
    pod = hit_miss(size + 1, size != size[size > 5][0], specimen)
    assert pod.a90_95 < 2.5
    assert "scattered" in pod.note


def test_many_readings_of_a_few_specimens_give_no_bound():
    size, hit, specimen = repeated_readings(np.random.default_rng(0), 4, 500)
    for pod in hit_miss(size, hit, specimen), signal_response(size, size + hit, specimen, 2.5):
        assert pod.a90 is not None
        assert pod.a90_95 is None
        assert "specimens, not 4" in pod.note


def test_a_detector_that_loses_long_cracks_gets_no_figure():
    size, hit, specimen = repeated_readings(np.random.default_rng(0))
    for pod in hit_miss(size, ~hit, specimen), signal_response(size, -size, specimen, -2):
        assert pod[2:5] == (None, None, None)
        assert "does not rise" in pod.note


def test_any_small_data_gives_ordered_sizes_or_a_reason():
    rng = np.random.default_rng(0)
    for _ in range(150):
        count = rng.integers(0, 40)
        size, specimen = rng.integers(1, rng.integers(2, 9), count) / 2, rng.integers(0, rng.integers(1, 60), count)
        signal = (rng.normal() * size + rng.normal(rng.normal(), rng.choice([0, 0.3, 2]), count)).round(1)
        for pod in hit_miss(size, signal > 0, specimen), signal_response(size, signal, specimen, 0, -2, 2):
            sizes = [each for each in pod[2:5] if each is not None]
            assert sizes == sorted(sizes)
            assert all(0 < each < np.inf for each in sizes)
            assert len(sizes) == 3 or pod.note
