from dataclasses import replace
from typing import get_args

import numpy as np
import onnx
import pytest
import torch

from edge.api.judging import judge, take_baseline
from edge.diagnosis.acquisition import Acquisition, BaselineRequest, PathRecord, SensingPath
from edge.diagnosis.lamb.findings import Estimator
from edge.diagnosis.lamb.network import Network
from edge.errors import InputError
from training.detector.build import TrainingPlan, build, estimator_for
from training.detector.calibration import calibrate
from training.detector.export import to_onnx
from training.detector.job import describe
from training.detector.samples import SpecimenTest, samples_of
from training.detector.source import draw_samples, split
from training.detector.trainer import Adaptation, Recipe, train

QUICK = TrainingPlan(Recipe(steps=60, batch=64), courses=120)


@pytest.fixture(scope="module")
def builds(unseen_builds):
    torch.set_num_threads(1)
    return split(unseen_builds[1:])


@pytest.fixture(scope="module")
def estimator(centre_hole, builds):
    return estimator_for(centre_hole.card, builds.source, QUICK)


@pytest.fixture(scope="module")
def source(estimator, builds):
    return draw_samples(estimator, builds.source, 60, np.random.default_rng(0), 0.2, jobs=1)


def recorded(sensed, lengths, name="a", **sensing):
    path, requests = SensingPath("A1-S1"), [BaselineRequest(), *[None] * len(lengths)]
    holds = zip([0, *lengths], requests, strict=True)
    acquisitions = [Acquisition([PathRecord(path, [sensed(mm, **sensing)], request)]) for mm, request in holds]
    return SpecimenTest(acquisitions, {path.name: np.array([0, *lengths], float)}, recorded=True, specimen=name)


def calls(bundle, test):
    first, *later = (each.records[0].captures[0] for each in test.acquisitions)
    return judge(bundle, take_baseline(bundle, first)[0], later)[1]


def test_held_out_builds_are_in_no_other_part(builds):
    assert len(builds.held_out) == 1 and not set(builds.held_out) & set(builds.source)


def test_the_source_does_not_depend_on_the_number_of_jobs(estimator, builds, monkeypatch):
    monkeypatch.setattr("training.detector.source._TESTS_A_JOB", 10)
    shared, alone = (draw_samples(estimator, builds.source, 25, np.random.default_rng(0), 0.2, n) for n in (2, 1))
    assert np.array_equal(shared.inputs, alone.inputs)


def test_a_seed_reproduces_and_each_method_trains_differently(source):
    def weights(method, seed=0):
        recipe = Recipe(method, steps=8, batch=32, aligned_batch=16)
        return train(source, source.inputs[:50] + 0.5, recipe, seed).extractor[0].weight.sum().item()

    assert weights("mmd-dann") == weights("mmd-dann") != weights("mmd-dann", seed=1)
    assert len({weights(method) for method in get_args(Adaptation)}) == 6


def test_the_export_is_one_pinned_file_that_agrees_with_pytorch(source):
    detector = train(source, source.inputs, QUICK.recipe, 0)
    detector.threshold = 0.7
    saved, others = to_onnx(detector, source.inputs[:64]), source.inputs[-200:]
    assert Network(saved, "")(others)[:, 0] == pytest.approx(detector.logits(others), 1e-4, 1e-4)
    model = onnx.load_from_string(saved)
    assert (model.ir_version, model.opset_import[0].version) == (8, 18) and b".py" not in saved


def test_adapting_to_an_all_healthy_target_keeps_cracks_visible_and_reads_no_label(estimator, builds, sensed, tmp_path):
    target = recorded(sensed, [0] * 20)
    bundle = build(estimator, builds, [target], QUICK, tmp_path / "a", jobs=1)
    assert [call.state for call in calls(bundle, recorded(sensed, [0, 3, 6]))] == ["healthy", "cracked", "cracked"]
    assert "hole1-lower at (0, -12.5): it calls a through crack from" in "".join(describe(bundle))
    mislabelled = target._replace(crack_mm={"A1-S1": np.full(21, 5.0)})
    assert build(estimator, builds, [mislabelled], QUICK, tmp_path / "b", jobs=1).identity == bundle.identity


def test_a_model_that_sees_no_cracks_is_not_exported(estimator, builds, tmp_path):
    blind = Estimator(estimator.card.model_copy(update={"inputs": "raw"}), estimator.tables)
    with pytest.raises(InputError, match="not exported"):
        build(blind, builds, None, replace(QUICK, recipe=Recipe(steps=1), courses=60), tmp_path, jobs=1)
    assert not list(tmp_path.iterdir())


def test_optical_lengths_calibrate_later_specimens(centre_hole, sensed, tmp_path):
    tests = [recorded(sensed, [3, 4.5, 6, 7.5, 9], name, open_share=0.6) for name in "ab"]
    bundle, later = calibrate(centre_hole, tests, tmp_path), recorded(sensed, [3.5, 7], open_share=0.6)
    before, after = ([call.crack_mm for call in calls(each, later)] for each in (centre_hole, bundle))
    assert before[1] < 5 and after == pytest.approx([3.5, 7], abs=0.5) and bundle.card.calibrated_on == ("a", "b")
    with pytest.raises(InputError, match="at least 4"):
        calibrate(centre_hole, [recorded(sensed, [3])], tmp_path)


def test_calibration_is_fitted_to_the_lengths_that_judging_gives(centre_hole, sensed):
    test = recorded(sensed, [0, 3, 5])
    for hold, length in zip(test.acquisitions[1:], (0, 3, 5), strict=True):
        hold.records[0].captures[0] = sensed(length, log_gain=0.4, phase_rad=0.8)
    estimator = Estimator(centre_hole.card, centre_hole.tables)
    plain, fitted = (samples_of(estimator, [test], each).length_mm[1:, 0] for each in (None, centre_hole.network))
    assert fitted.tolist() == [call.crack_mm for call in calls(centre_hole, test)[1:]] != plain.tolist()


def test_calibration_does_not_widen_intervals_that_were_right(centre_hole, sensed, tmp_path):
    tests = [recorded(sensed, [2, 3, 5, 9, 15, 25], str(build), build=build) for build in range(1, 4)]
    later = recorded(sensed, [2, 3, 5, 15])
    before, after = (
        np.array([call.crack_mm_high - call.crack_mm_low for call in calls(each, later)])
        for each in (centre_hole, calibrate(centre_hole, tests, tmp_path))
    )
    assert (after <= before + 0.02).all()
