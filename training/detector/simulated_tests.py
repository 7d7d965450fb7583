"""Random fatigue tests to learn from: the simulator's builds under drawn sensing, with cracks that grow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from edge.diagnosis.acquisition import Acquisition, BaselineRequest
from edge.diagnosis.lamb.card import Design
from firmware_bridge.synthetic.builds import Build, CrackShape
from firmware_bridge.synthetic.drawing import Drawing
from firmware_bridge.synthetic.loading import Loading
from firmware_bridge.synthetic.sensing import (
    DRIFTING,
    PACKET_V,
    Conditions,
    Sensing,
    draw_history,
)
from training.detector import randomisation
from training.detector.playing import in_one_room, play
from training.detector.samples import SpecimenTest

MOST_LOWERING = 0.15  # measured on a plate warmed by 30 C
_UPSET_INSPECTIONS = 3
_USUAL_NOISE = 0.03  # at most, of the packet

Array = NDArray[np.float64]


def random_test(
    design: Design, builds: Sequence[Build], best_paths: Sequence[int], rng: np.random.Generator, mismatch: float
) -> SpecimenTest:
    """A test under conditions wider than any one lab's, on all paths or a few. `best_paths` has one for each seen site.

    Half the tests are inspected so seldom that all of the bedding-in, and a crack, can come between two inspections.
    The greater the `mismatch`, the less the crack is as simulated.
    """
    drawing, seldom = design.drawing, rng.random() < 0.5
    build, other = (builds[each] for each in rng.integers(len(builds), size=2))
    count = int(_log_uniform(rng, 1, 6) if seldom else _log_uniform(rng, 8, 80 - 40 * mismatch))
    regular = not seldom and rng.random() < 0.6 * (1 - mismatch)
    progress = np.linspace(0, 1, count + 1) if regular else np.concatenate([[0], np.sort(rng.random(count))])
    wirings = [[int(rng.choice(best_paths))], sorted(set(best_paths)), range(len(drawing.paths))]
    paths = wirings[rng.choice(3, p=[0.6, 0.25, 0.15] if mismatch > 0.5 else [0.45, 0.35, 0.2])]
    conditions = _random_conditions(rng, mismatch, steady_share=0.3)
    sensings = dict(zip(paths, _random_sensings(rng, conditions, len(paths), progress, mismatch), strict=True))

    crack_mm = {}
    for site in rng.permutation(len(drawing.sites))[: rng.choice(3, p=[0.4, 0.5, 0.1])]:
        name = drawing.sites[site].name
        crack_mm[name] = _growth(rng, progress, float(build.series_at(name).crack_mm[-1]), seldom, mismatch)
    played_mm = {name: each * np.exp(rng.normal(0, 0.45 * mismatch**2)) for name, each in crack_mm.items()}
    drifting = conditions.phase_rad != (0, 0)
    if crack_mm and len(paths) == 1 and rng.random() < 1.25 * (mismatch - 0.2):
        longest_mm = np.max(list(crack_mm.values()), axis=0)
        sensings = {path: randomisation.other_crack(rng, longest_mm, each, mismatch) for path, each in sensings.items()}
    if rng.random() < 0.08 * (1 - mismatch):
        disc = drawing.paths[int(rng.choice(paths))][rng.integers(2)]
        through = {path: each for path, each in sensings.items() if disc in drawing.paths[path]}
        sensings, drifting = sensings | randomisation.debonded(rng, progress, through), True

    shape: CrackShape = "corner" if rng.random() < 0.25 else "through"
    played = partial(play, drawing, rng=rng, sensings=sensings, shape=shape, thermometer=rng.random() < 0.65)
    plain = len(crack_mm) < 2 and conditions.noise_v <= _USUAL_NOISE * PACKET_V
    if crack_mm and rng.random() < 0.3 * (1 - mismatch):
        build, plain = randomisation.other_scatter(rng, build), False
    if rng.random() < 0.1 * (1 - mismatch):  # a record too short for the later arrivals
        end_s = max(each.arrival_s for each in design.preparations) + rng.uniform(1.3, 2.2) * design.burst.duration_s
        played, plain = partial(played, record=(build.sample_rate_hz, round(end_s * build.sample_rate_hz))), False
    acquisitions = played(build, crack_mm=played_mm)
    if not crack_mm and not seldom and rng.random() < 0.7 * (1 - mismatch):
        upset = acquisitions[-_UPSET_INSPECTIONS:]
        if rng.random() < 0.5:
            upset = randomisation.touched(rng, design, upset)
        else:  # another specimen, with discs of its own or, which is harder to see, just as sensitive
            if rng.random() < 0.5:
                own = _random_sensings(rng, conditions, len(paths), progress, mismatch)
                sensings = dict(zip(paths, own, strict=True))
            upset = played(other, sensings=sensings, crack_mm={})[-_UPSET_INSPECTIONS:]
        acquisitions, drifting = acquisitions[:-_UPSET_INSPECTIONS] + upset, True
    elif len(crack_mm) == 1 and len(paths) == 1 and not seldom and rng.random() < 0.12 * (1 - mismatch):
        acquisitions, crack_mm = _from_known_crack(rng, drawing, paths[0], acquisitions, crack_mm)
    return SpecimenTest(acquisitions, crack_mm, drifting=drifting, corner=shape == "corner", plain=plain)


def _from_known_crack(
    rng: np.random.Generator, drawing: Drawing, path: int, acquisitions: list[Acquisition], crack_mm: dict[str, Array]
) -> tuple[list[Acquisition], dict[str, Array]]:
    """The rest of one path's test, after a baseline on its crack, if it has one."""
    [(site, lengths_mm)] = crack_mm.items()
    at = int(np.argmax(lengths_mm > lengths_mm[-1] * rng.uniform(0.2, 0.7)))
    if lengths_mm[at] < 1 or drawing.nearest_site(drawing.paths[path]).name != site:
        return acquisitions, crack_mm
    first, *later = acquisitions[at:]
    records = [record._replace(baseline=BaselineRequest(float(lengths_mm[at]))) for record in first.records]
    return [first._replace(records=records), *later], {site: lengths_mm[at:]}


def _random_conditions(rng: np.random.Generator, mismatch: float, steady_share: float) -> Conditions:
    noise = _log_uniform(rng, 0.003, _USUAL_NOISE) if rng.random() < 0.8 else _log_uniform(rng, 1e-4, 0.4)
    steady = Conditions(
        gain_noise=rng.uniform(0, 0.016),
        gain_wander=rng.choice([0, rng.uniform(0, 0.012)]),
        temperature_swing_c=rng.choice([rng.uniform(0, 2), rng.uniform(0, 14)]),
        open_share=(1.0, 1.0),
        jitter_s=rng.uniform(0, 50e-9),
        noise_v=noise * PACKET_V,
    )
    if rng.random() < steady_share:
        return steady
    scale = 1.0 if rng.random() < 2 / 3 else _log_uniform(rng, 0.1, 1)
    # Only a crack's simulated signature tells it from drift that lowers the packet, so that needs a trusted simulation.
    lowest = np.interp(mismatch, [0.2, 1], [-MOST_LOWERING, 0])
    return replace(
        steady,
        log_gain=(scale * lowest, scale * rng.choice([0.2, 0.8])),
        phase_rad=(-1.3 * scale, 1.3 * scale),
        shape=(0.1 * scale, 0.5 * scale) if rng.random() < 0.8 else (0.0, 0.0),
        reverting_share=DRIFTING.reverting_share,
        open_share=(np.interp(mismatch, [0.2, 1], [1, DRIFTING.open_share[0]]), 1.0),  # a plate's is the open length
    )


def _random_sensings(
    rng: np.random.Generator, conditions: Conditions, paths: int, progress: Array, mismatch: float
) -> list[Sensing]:
    histories = [draw_history(rng, conditions) for _ in range(paths)]
    if rng.random() < 0.4 * (1 - mismatch):
        histories = [randomisation.other_course(rng, history) for history in histories]
    sensings = in_one_room(histories, progress, rng)
    if rng.random() < 0.6:
        sensings = [randomisation.other_bedding(rng, sensing, mismatch) for sensing in sensings]
    if rng.random() < 0.3 * mismatch:
        sensings = [randomisation.other_baseline(rng, sensing, mismatch) for sensing in sensings]
    if rng.random() < 0.15:
        sensings = [sensing._replace(crosstalk_v=0.0) for sensing in sensings]
    if rng.random() < 0.1:  # real crosstalk is a clock that wanders
        wander_rad = rng.normal(0, rng.uniform(0, 0.2), len(progress))
        sensings = [sensing._replace(phase_rad=sensing.phase_rad + wander_rad) for sensing in sensings]
    if (
        conditions.phase_rad != (0, 0) and rng.random() < 0.3
    ):  # a rig that never pauses is inspected at about one load, or on a timer at any
        spread_kn = 0.5 if rng.random() < 0.8 else 18
        load_kn = np.clip(rng.uniform(3, 36) + rng.uniform(-spread_kn, spread_kn, len(progress)), 3, 40)
        sensings = [Loading().apply(sensing, load_kn) for sensing in sensings]
    return sensings


def _growth(rng: np.random.Generator, progress: Array, longest_mm: float, seldom: bool, mismatch: float) -> Array:
    if seldom and rng.random() < 0.5:  # some millimetres long by the first inspection
        return np.minimum(_log_uniform(rng, 1, 8) * (1 + progress - progress[1]), longest_mm) * (progress > 0)
    if rng.random() < 0.12 * (1 - mismatch):  # it comes at once, and stands still
        length_mm = min(_log_uniform(rng, 1, 12), longest_mm)
        return np.where(progress > rng.uniform(0, 0.9), length_mm, 0.0)
    start, end, power = rng.uniform(0, 0.75), 1.0, rng.uniform(1, 2)
    if rng.random() < 0.25:  # a quick crack, which the rise of bedding-in hides
        start, end, power = start / 10, rng.uniform(0.25, 1), power / 2
    end_mm = longest_mm if rng.random() < 0.12 else min(_log_uniform(rng, 2, 12), longest_mm)
    grown = np.clip((progress - start) / (end - start), 0, 1) ** power
    return np.where(progress > start, 0.3 + (end_mm - 0.3) * grown, 0.0)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
