"""What adaptation earns on one path of targets that differ from the source, beside no adaptation and a plain lookup.

Each network adapts to half of a target's builds without labels, and is scored at a probability of 0.5 on the others.
The lookup calls a crack where the direct packet has lost as much from the baseline as the table's 1.5 mm.
"""

import argparse
from dataclasses import replace

import numpy as np
import torch

from benchmarks import targets
from edge.diagnosis.lamb.bundle import load_bundle
from edge.diagnosis.lamb.findings import Estimator
from training.detector.build import COURSES, TrainingPlan
from training.detector.samples import SpecimenTest, samples_of
from training.detector.source import draw_samples, simulated_split
from training.detector.trainer import RECIPES, train
from training.simulation.builds import random_builds
from training.simulation.specimen import load_specimen

METHODS = {"No adaptation": "cnn", "DDC": "ddc", "DAN": "dan", "DANN": "dann", "MMD-DANN": "mmd-dann"}
SITE, LEAST_MM, TESTS_A_BUILD = "hole1-upper", 1.0, 8


def target_builds(specimen):
    """Builds with a gap that the source's tolerances do not span, or span only at their edge."""
    larger = specimen.model_copy(update={"discs": specimen.discs.model_copy(update={"diameter_mm": 13.0})})
    how = {"solves": 1, "spread": 0.5, "record_us": 103, "corners": False, "longest_mm": 10}
    return {
        "13 mm discs": random_builds(larger, 20, targets.SEED, **how),
        "no A0": random_builds(specimen, 20, targets.SEED, modes=("S0",), **how),
    }


def drifting_tests(drawing, builds, rng):
    """Half the tests crack, to 6 mm."""
    for number, build in enumerate(builds * TESTS_A_BUILD):
        crack_mm = {SITE: np.linspace(-rng.uniform(2, 10), 6, 31).clip(0) * (number // len(builds) % 2)}
        yield SpecimenTest(targets.acquisitions(drawing, build, rng, targets.DRIFTING, [0], crack_mm), crack_mm)


def error(called, crack_mm):
    scored = (crack_mm == 0) | (crack_mm >= LEAST_MM)
    return 100 * np.mean(called[scored] != (crack_mm[scored] > 0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", choices=METHODS.values(), default=list(METHODS.values()))
    options = parser.parse_args()
    torch.set_num_threads(1)
    specimen, bundle, rng = load_specimen("centre-hole"), load_bundle("centre-hole"), np.random.default_rng(0)
    estimator, plan = Estimator(bundle.card, bundle.tables), TrainingPlan(RECIPES["tracked"], COURSES["tracked"])
    source = draw_samples(estimator, simulated_split(specimen, bundle.card).source, plan.courses, rng, plan.mismatch)
    least_loss = -bundle.tables[0].at(np.array([1.5]))[0, 0, 0]
    for name, builds in target_builds(specimen).items():
        unlabelled = samples_of(estimator, drifting_tests(bundle.drawing, builds[::2], rng))
        tests = list(drifting_tests(bundle.drawing, builds[1::2], rng))
        scored = samples_of(estimator, tests)
        print(f"{name}, drifting (simulated): errors in % of {len(scored.inputs)} inspections, mean (worst) of seeds")
        losses = [
            -(call.log_amplitude or 0) for test in tests for call in targets.judged(bundle, test.acquisitions).worst
        ]
        true_mm = np.concatenate([test.crack_mm[SITE][1:] for test in tests])
        print(f"  Lookup          {error(np.array(losses) > least_loss, true_mm):.2f}")
        print(f"  Estimate alone  {error(scored.inputs[:, -1, 0] > 0, scored.crack_mm):.2f}")
        for label, method in METHODS.items():
            if method in options.methods:
                detectors = (
                    train(source, unlabelled.inputs, replace(plan.recipe, method=method), seed)
                    for seed in range(options.seeds)
                )
                errors = [error(each.logits(scored.inputs) > 0, scored.crack_mm) for each in detectors]
                print(f"  {label:<15} {np.mean(errors):.2f} ({max(errors):.2f})", flush=True)


if __name__ == "__main__":
    main()
