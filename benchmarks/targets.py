"""The simulated targets on which detection is scored: other specimens, on another mesh, than any that training sees.

Captures are 10 MHz records with noise, crosstalk and jitter. The thermometer is good to 0.5 C.
"""

from dataclasses import replace

import numpy as np

from firmware_bridge.emulator.sensing import DRIFTING, STABLE, draw_history
from training.detector.courses import play
from training.simulation.randomised import random_tables
from training.simulation.specimen import load_specimen

WARM = replace(STABLE, temperature_swing_c=10.0)
INSPECTIONS = 60
_RECORD_US = 200


def target_tables():
    """96 virtual specimens. The first 32 are for adaptation, and the other 64, from other solves, for scoring."""
    tables = random_tables(load_specimen("centre-hole"), 96, seed=77, mesh=1.25, solves=6, record_us=_RECORD_US)
    return [table for solve in range(6) for table in tables[solve::6]]


def course(table, rng, conditions, near_mm=0.0, far_mm=0.0, thermometer=True):
    """One test of `INSPECTIONS` after the baseline, with these lengths at each."""
    progress = np.linspace(0, 1, INSPECTIONS + 1)
    near_mm, far_mm = (np.concatenate([[0], np.broadcast_to(each, INSPECTIONS)]) for each in (near_mm, far_mm))
    sensing = draw_history(rng, conditions).at(progress, rng)
    played = play(table, rng, sensing, near_mm, far_mm, thermometer=thermometer, samples=10 * _RECORD_US)
    return played._replace(drifting=conditions is DRIFTING)


def growth(rng, cracked_share=0.5, least_mm=1.0, most_mm=8.0):
    """No crack, then one that grows through lengths drawn evenly from a range."""
    cracked = round(cracked_share * INSPECTIONS)
    return np.concatenate([np.zeros(INSPECTIONS - cracked), np.sort(rng.uniform(least_mm, most_mm, cracked))])


def stable(tables, rng, cracked_share=0.5, conditions=STABLE, least_mm=1.0, thermometer=True):
    return [course(table, rng, conditions, growth(rng, cracked_share, least_mm), 0, thermometer) for table in tables]


def drifting(tables, rng):
    """For each specimen, under bedding-in that may revert: no crack, one across the hole only, and its own."""
    courses = []
    for table in tables:
        courses.append(course(table, rng, DRIFTING))
        courses.append(course(table, rng, DRIFTING, far_mm=growth(rng, rng.uniform(0.2, 0.8), 0.25)))
        courses.append(course(table, rng, DRIFTING, growth(rng, rng.uniform(0.3, 0.9), 0.25)))
    return courses
