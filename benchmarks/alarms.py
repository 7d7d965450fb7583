"""False alarms, the alarm's delay, discs that come off, and other upsets, on the reference specimen."""

import argparse
from collections import Counter, defaultdict
from itertools import cycle, islice, pairwise

import numpy as np

from benchmarks import targets
from benchmarks.targets import CURING, DRIFTING, STEADY
from benchmarks.upsets import under_a_finger
from edge.diagnosis.lamb.bundle import load_bundle
from training.detector import randomisation
from training.detector.playing import play

SITE, DISC = "hole1-upper", "S1"
HEALTHY_LENGTHS = (30, 100, 1000)  # inspections in a test


def false_alarms(bundle, builds, paths, conditions, total, rng):
    counts, tests = Counter(), zip(cycle(builds), cycle(HEALTHY_LENGTHS))
    while counts["inspections"] < total:
        build, count = next(tests)
        holds = targets.acquisitions(bundle.drawing, build, rng, conditions, paths, {SITE: np.zeros(count + 1)})
        outcome = targets.judged(bundle, holds)
        counts.update(call.state for call in outcome.worst)
        counts.update(
            {"inspections": count, "tests": 1} | {kind: outcome.first(kind) is not None for kind in ("crack", "sensor")}
        )
    print(
        f"  {counts['inspections']:,} healthy inspections in {counts['tests']} tests: {counts['crack']} crack alarms "
        f"(target 0), {counts['sensor']} sensor alarms, {counts['cracked']} single calls, {counts['fault']} faults",
        flush=True,
    )


def delays(bundle, builds, paths, conditions, span, tests, rng):
    """The crack starts after a healthy stretch of up to `span`, as the discs bed in, and takes `span` to 3 mm."""
    late, lengths_mm, unwarned = [], [], 0
    for build in islice(cycle(builds), tests):
        reached = int(rng.integers(1, span + 1)) + span
        crack_mm = np.maximum(3 + 3 * (np.arange(reached + max(span // 2, 20)) - reached) / span, 0)
        holds = targets.acquisitions(bundle.drawing, build, rng, conditions, paths, {SITE: crack_mm})
        outcome = targets.judged(bundle, holds)
        at = outcome.first("crack")
        unwarned += all(raised + 1 - reached > 5 for raised, _ in outcome.alarms)
        late.append(np.inf if at is None else at + 1 - reached)
        lengths_mm.append(np.inf if at is None else crack_mm[at + 1])
    print(
        f"  3 mm in {span:,} inspections: {sum(each <= 5 for each in late)} of {tests} alarmed within 5 more "
        f"(target 99 %); at {np.median(lengths_mm):.1f} mm in the median; {np.isinf(late).sum()} never; "
        f"{unwarned} had no sensor alarm in time either",
        flush=True,
    )


def debonding(bundle, builds, paths, tests, rng):
    """One disc loses 0.2 to 1.2 in log amplitude, and in half the tests also distorts its paths."""
    progress, drawing = np.linspace(0, 1, 60), bundle.drawing
    for label, conditions in (("steady", STEADY), ("drifting", DRIFTING)):
        counts = Counter()
        for build in islice(cycle(builds), tests):
            sensings = targets.sensings(rng, conditions, paths, progress)
            through = {path: each for path, each in sensings.items() if DISC in drawing.paths[path]}
            sensings |= randomisation.debonded(rng, progress, through)
            alarms = targets.judged(bundle, play(drawing, build, rng, sensings, {})).alarms
            counts.update({subject.kind for _, subject in alarms} | {subject.site for _, subject in alarms})
        print(
            f"  a disc comes off in {tests} {label} tests: {counts['crack']} crack alarms, "
            f"{counts['sensor']} sensor alarms, of which {counts[DISC]} name it",
            flush=True,
        )


def upsets(bundle, builds, paths, tests, rng):
    """After 15 steady inspections come 5 of another specimen, through swapped leads, or under a finger."""
    drawing, progress, counts = bundle.drawing, np.linspace(0, 1, 21), defaultdict(Counter)

    def played(build, paths):
        return play(drawing, build, rng, targets.sensings(rng, STEADY, paths, progress), {})

    for build, other in islice(pairwise(cycle(builds)), tests):
        holds = played(build, paths)
        for label, upset in (
            ("another specimen", played(other, paths)),
            ("swapped leads", played(build, [3 - path for path in paths])),
            ("a finger", under_a_finger(build.burst, holds, rng)),
        ):
            later = [
                hold._replace(
                    records=[
                        new._replace(path=old.path) for new, old in zip(hold.records, holds[0].records, strict=True)
                    ]
                )
                for hold in upset[16:]
            ]
            counts[label].update({subject.kind for _, subject in targets.judged(bundle, holds[:16] + later).alarms})
    for label, count in counts.items():
        print(f"  {label} in {tests} tests: {count['crack']} crack alarms, {count['sensor']} sensor alarms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="centre-hole")
    parser.add_argument("--inspections", type=int, default=100_000)
    parser.add_argument("--tests", type=int, default=150)
    parser.add_argument("--paths", type=int, nargs="+", choices=(1, 2, 4), default=[1, 2, 4])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    bundle, builds = load_bundle(options.model), targets.unseen_builds("centre-hole")
    for count in options.paths:
        paths, rng = {1: [0], 2: [0, 3], 4: [0, 1, 2, 3]}[count], np.random.default_rng([options.seed, count])
        print(f"{count} path(s), simulated")
        false_alarms(bundle, builds, paths, DRIFTING, options.inspections, rng)
        for span, share in ((20, 1), (200, 5), (2000, 50)):
            delays(bundle, builds, paths, DRIFTING, span, options.tests // share or 1, rng)
        debonding(bundle, builds, paths, options.tests // 2, rng)
        upsets(bundle, builds, paths, options.tests // 2, rng)
        print("  through a curing bond:")
        false_alarms(bundle, builds, paths, CURING, options.inspections // 4, rng)
        delays(bundle, builds, paths, CURING, 20, options.tests, rng)


if __name__ == "__main__":
    main()
