"""How often the hit/miss a90/95 is at or above the true a90, beside the same bound with readings taken as independent.

Detection is logistic about 2 mm with a scale of 0.3 mm. Each specimen is read at 30 lengths from 0.25 to 8 mm.
"""

import argparse

import numpy as np
from scipy.special import logit

from training.evaluation.hit_miss import hit_miss

READINGS, A50_MM, SCALE_MM = 30, 2.0, 0.3


def bounds(rng, specimens, dependent):
    size = rng.uniform(0.25, 8, (specimens, READINGS))
    hit = size > rng.logistic(A50_MM, SCALE_MM, (specimens, 1 if dependent else READINGS))
    labels = np.repeat(np.arange(specimens), READINGS), np.arange(size.size)
    return [hit_miss(size.ravel(), hit.ravel(), each).a90_95 or np.inf for each in labels]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    trials, rng, true_mm = parser.parse_args().trials, np.random.default_rng(0), A50_MM + SCALE_MM * logit(0.9)
    print(f"True a90: {true_mm:.2f} mm. Share of trials covered (target 95 %), and the median bound.")
    for specimens, dependent in ((10, True), (40, True), (10, False)):
        found = np.array([bounds(rng, specimens, dependent) for _ in range(trials)])
        ours, plain = (f"{(each >= true_mm).mean():.1%} ({np.median(each):.2f} mm)" for each in found.T)
        scatter = "between specimens" if dependent else "between readings"
        print(f"{specimens} specimens, scatter {scatter}: {ours}; as independent {plain}", flush=True)


if __name__ == "__main__":
    main()
