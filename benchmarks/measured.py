"""Detection and sizing on the PHM 2019 lap joints, each left out of adaptation and calibration in turn.

python -m benchmarks.measured [SEEDS]      (3 by default; CRACKWATCH_DATA names the folder that holds phm2019)
"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.targets import judged
from edge.diagnosis.scoring import confusion, measure_sizing
from edge.files.manifest import read_manifest
from training.detector.build import COURSES, TrainingPlan, build, estimator_for
from training.detector.calibration import calibrate
from training.detector.recorded import recorded_tests
from training.detector.source import design_for, draw_samples, simulated_split
from training.detector.trainer import RECIPES
from training.simulation.specimen import load_specimen

SCORED = ("T3", "T4", "T5")  # T1 has no usable baseline
PLAN = TrainingPlan(RECIPES["referred"], COURSES["referred"], mismatch=1.0)  # as for the shipped bundle


def summary(calls, truth):
    found, sizing = confusion([call.state for call in calls], truth), measure_sizing(calls, truth)
    missed = [mm for call, mm in zip(calls, truth.tolist(), strict=True) if mm and call.state != "cracked"]
    return (
        f"false calls {found.false_positives} of {sum(found.healthy)}, cracks {found.cracked.cracked} of "
        f"{sum(found.cracked)}, missed {missed}, RMSE {sizing.rmse_mm:.2f} mm, covered {sizing.covered}"
    )


def main(seeds):
    manifest = read_manifest(Path(os.environ["CRACKWATCH_DATA"]) / "phm2019" / "manifest.csv")
    recorded = {test.specimen: test for test in recorded_tests(manifest)}
    truth = np.concatenate([lengths[1:] for name in SCORED for lengths in recorded[name].crack_mm.values()])
    specimen = load_specimen("lap-joint")
    design = design_for(specimen, "referred")
    builds = simulated_split(specimen, design)
    estimator = estimator_for(design, builds.source, PLAN)
    source = draw_samples(estimator, builds.source, PLAN.courses, np.random.default_rng(0), PLAN.mismatch)
    print("Measured: PHM 2019 specimens T3, T4 and T5")
    with TemporaryDirectory() as folder:
        for seed in range(seeds):
            plain, fitted = [], []
            for left_out in SCORED:
                others = [test for name, test in recorded.items() if name != left_out]
                bundle = build(estimator, builds, others, replace(PLAN, seed=seed), Path(folder), source)
                plain += judged(bundle, recorded[left_out].acquisitions).worst
                fitted += judged(calibrate(bundle, others, Path(folder)), recorded[left_out].acquisitions).worst
            print(f"seed {seed}: {summary(fitted, truth)}; uncalibrated {measure_sizing(plain, truth).rmse_mm:.2f} mm")
            pairs = zip(truth, fitted, strict=True)
            print("  ", "; ".join(f"{mm:g}: {call.size_text or call.state}" for mm, call in pairs), flush=True)

    loss = -np.array([call.log_amplitude for call in fitted])
    plainly = confusion(np.where(loss > 0, "cracked", "healthy"), truth)
    print(f"Any loss of amplitude at all: false calls {plainly.false_positives}, cracks {plainly.cracked.cracked}")
    print(f"Guessing the mean length: RMSE {truth[truth > 0].std():.2f} mm")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
