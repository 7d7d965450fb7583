"""Simulated tests on builds that no training or setting saw: another seed, and a finer mesh."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.upsets import through_a_curing_bond
from edge.diagnosis.alarms import Rules
from edge.diagnosis.assess import SpecimenState, assess_all
from edge.diagnosis.lamb.method import lamb_method
from firmware_bridge.synthetic import sensing
from firmware_bridge.synthetic.builds import Build, CrackSeries
from training.detector.playing import in_one_room, play
from training.detector.simulated_tests import MOST_LOWERING
from training.detector.source import design_for, record_us
from training.simulation.builds import random_builds
from training.simulation.specimen import load_specimen

SEED, MESH = 9001, 1.15
# Lengths are those of the open crack, as the solvers' are. `closure` has cracks that are partly shut.
STEADY = replace(sensing.STABLE, open_share=(1, 1))
WARMING = replace(STEADY, temperature_swing_c=10)
DRIFTING = replace(sensing.DRIFTING, open_share=(1, 1), log_gain=(-MOST_LOWERING, 0.6))
RISING = replace(DRIFTING, shape=(0, 0), reverting_share=0)  # in gain and phase alone
CURING = replace(STEADY)  # and then filtered, which is a kind of drift that training never draws


class Outcome(NamedTuple):
    """After the baseline: each inspection's verdicts, and the (inspection, subject) of each alarm."""

    verdicts: list
    alarms: list

    @property
    def worst(self):
        """Each inspection's longest crack, or else a fault, or else a healthy verdict."""
        return [max(each, key=lambda v: (v.state == "cracked", v.crack_mm or 0, v.faulty)) for each in self.verdicts]

    def first(self, kind):
        return next((at for at, subject in self.alarms if subject.kind == kind), None)


@cache
def unseen_builds(name, solves=3):
    """Ten builds a solve, with the source's full tolerances."""
    specimen = load_specimen(name)
    length_us = record_us(design_for(specimen))
    return random_builds(specimen, 10 * solves, SEED, solves=solves, record_us=length_us, mesh=MESH)


def solid_build(name, bundle):
    """One path's records from a three-dimensional solver that shares nothing with ours, in $CRACKWATCH_DATA/solid."""
    file = Path(os.environ["CRACKWATCH_DATA"], "solid", f"{name}.csv")
    table = np.genfromtxt(file, np.float32, delimiter=",", names=True, deletechars="")
    series = []
    for shape in ("through", "corner"):
        if columns := [column for column in table.dtype.names[2:] if column.startswith(shape)]:
            crack_mm = np.array([float(column.partition("_")[2]) for column in columns])
            volts = np.array([[table[column]] for column in columns])
            series.append(CrackSeries(bundle.drawing.sites[0].name, shape, crack_mm, volts))
    return Build(bundle.card.burst, 10e6, np.array([table["through_0"]]), tuple(series))


def sensings(rng, conditions, paths, progress):
    histories = [sensing.draw_history(rng, conditions) for _ in paths]
    return dict(zip(paths, in_one_room(histories, np.asarray(progress, float), rng), strict=True))


def acquisitions(drawing, build, rng, conditions, paths, crack_mm, progress=None, **how):
    """Half the tests have no thermometer. `crack_mm` is by site, and starts with the baseline's."""
    progress = np.linspace(0, 1, len(next(iter(crack_mm.values())))) if progress is None else progress
    holds = play(
        drawing, build, rng, sensings(rng, conditions, paths, progress), crack_mm, thermometer=rng.random() < 0.5, **how
    )
    return through_a_curing_bond(build.burst, holds, progress, rng) if conditions is CURING else holds


def judged(bundle, holds):
    results = list(assess_all(_method(bundle), SpecimenState(), holds, Rules()))[1:]
    raised = [
        (at, each.subject) for at, result in enumerate(results) for each in result.events if each.event == "raised"
    ]
    return Outcome([result.verdicts for result in results], raised)


_method = cache(lamb_method)
