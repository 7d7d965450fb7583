"""From a specimen to labelled source samples, with whole plates held out before any sensing is drawn."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

from edge.diagnosis.acquisition import Acquisition, BaselineRequest, PathRecord, SensingPath
from edge.diagnosis.lamb.card import Card, Design, Inputs
from edge.diagnosis.lamb.causes import shading_of
from edge.diagnosis.lamb.findings import Estimator
from edge.diagnosis.lamb.table import SiteTable
from edge.errors import InputError
from firmware_bridge.capture import Capture
from firmware_bridge.synthetic.builds import Build
from firmware_bridge.synthetic.sensing import STRETCH_PER_C
from training.detector.samples import Samples, SpecimenTest, joined, samples_of
from training.detector.simulated_tests import random_test
from training.simulation.augmentation import augment
from training.simulation.builds import random_builds
from training.simulation.specimen import SpecimenFile
from training.simulation.sweep import path_cases

_SOURCE_SOLVES, _HELD_OUT_SOLVES = 6, 2
_BUILDS_A_SOLVE = 12
_MOST_BUILDS, _PATHS_A_SOLVE = 36, 144  # with the trail, a network would learn a few builds' later arrivals by heart
_HELD_OUT_SPREAD = 0.6  # of the source's tolerances: a workshop's usual, where the source has its worst
_TESTS_A_JOB = 250


class Split(NamedTuple):
    """Builds to learn from, and others to set thresholds on and rehearse with."""

    source: Sequence[Build]
    held_out: Sequence[Build]


def design_for(specimen: SpecimenFile, inputs: Inputs = "tracked", stretch_per_c: float = STRETCH_PER_C) -> Design:
    return Design(
        burst=specimen.burst,
        sample_rate_hz=specimen.sample_rate_hz,
        samples=specimen.samples,
        group_velocity_m_s=round(specimen.group_velocity_m_s, 1),
        stretch_per_c=stretch_per_c,
        drawing=specimen.drawing,
        inputs=inputs,
    )


def record_us(design: Design) -> int:
    """As much of a record as judging reads: a late arrival, the window, the later arrivals and the end's taper."""
    last = max(design.preparations, key=lambda each: each.arrival_s)
    return round(1e6 * (1.1 * last.arrival_s + last.window_s + 12 / design.burst.frequency_hz))


def simulated_split(specimen: SpecimenFile, design: Design, jobs: int = -1) -> Split:
    """In the source, A0 has any strength and sign, so that nothing is learnt from it."""
    most = min(_PATHS_A_SOLVE // len(design.drawing.paths), _MOST_BUILDS) if design.inputs == "tracked" else 0
    each = max(most, _BUILDS_A_SOLVE)

    def builds(seed: int, solves: int, **how: Any) -> list[Build]:
        count, length_us = each * solves, record_us(design)
        return random_builds(specimen, count, seed, solves=solves, record_us=length_us, jobs=jobs, **how)

    return Split(builds(0, _SOURCE_SOLVES, scramble_a0=True), builds(1, _HELD_OUT_SOLVES, spread=_HELD_OUT_SPREAD))


def split(builds: Sequence[Build]) -> Split:
    """A fifth of the builds is held out. A single one serves for both."""
    kept = max(len(builds) * 4 // 5, 1)
    return Split(builds[:kept], builds[kept:] or builds)


def paper_test(specimen: SpecimenFile, jobs: int = -1) -> SpecimenTest:
    """The paper's source: its 81 cases of the specimen as drawn, augmented to 280 healthy and 320 cracked."""
    name, cases = next(path_cases(specimen, jobs=jobs))
    records, rows = augment(cases.volts, cases.crack_mm > 0)
    captures = [Capture(record.astype(np.float32), specimen.sample_rate_hz) for record in (cases.volts[0], *records)]
    acquisitions = [
        Acquisition([PathRecord(SensingPath(name), [capture], None if number else BaselineRequest())])
        for number, capture in enumerate(captures)
    ]
    return SpecimenTest(acquisitions, {name: np.append(0.0, cases.crack_mm[rows])}, recorded=True)


def draw_samples(
    estimator: Estimator,
    builds: Sequence[Build],
    tests: int,
    rng: np.random.Generator,
    mismatch: float,
    jobs: int = -1,
    on_drawn: Callable[[int], object] = lambda _: None,
) -> Samples:
    """Samples of this many random tests. They do not depend on how many `jobs` draw them."""
    shares = [range(first, min(first + _TESTS_A_JOB, tests)) for first in range(0, tests, _TESTS_A_JOB)]
    # Each job is sent only the builds that it plays.
    calls = (
        delayed(_drawn)(estimator.card, estimator.tables, builds[job % 4 :: 4] or builds, len(share), own, mismatch)
        for job, (share, own) in enumerate(zip(shares, rng.spawn(len(shares)), strict=True))
    )
    parts = []
    for share, part in zip(shares, Parallel(jobs if len(shares) > 1 else 1, return_as="generator")(calls), strict=True):
        parts += [part] if part else []
        on_drawn(len(share))
    if not parts:
        raise InputError(
            "no simulated record gives a usable baseline. Check that the specimen's burst and path are the records', "
            "and with crackwatch-train dispersion that S0 arrives after the crosstalk ends."
        )
    return joined(parts)


def _drawn(
    card: Card, tables: list[SiteTable], builds: Sequence[Build], tests: int, rng: np.random.Generator, mismatch: float
) -> Samples | None:
    shadings = (shading_of(table, np.zeros(1))[0] for table in tables)
    best_paths = [int(shading.argmax()) for shading in shadings if shading.any()] or [0]
    drawn = (random_test(card, builds, best_paths, rng, mismatch) for _ in range(tests))
    return samples_of(Estimator(card, tables), drawn)
