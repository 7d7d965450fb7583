"""Calls, sites and lengths on specimens that are built off the drawing.

python -m benchmarks.detection [centre-hole | edge-notch | hole-row | solid]... [--seed N]

A specimen that ships no bundle is trained first. `solid` needs CRACKWATCH_DATA.
"""

import argparse
import subprocess
import sys
from functools import cache

import numpy as np

from benchmarks import targets
from benchmarks.targets import CURING, DRIFTING, RISING, STEADY, WARMING
from edge.api.judging import judge, take_baseline
from edge.diagnosis.acquisition import BaselineRequest
from edge.diagnosis.lamb.bundle import load_bundle
from edge.diagnosis.scoring import confusion, measure_sizing
from edge.errors import InputError
from training.simulation.jobs import cache_folder

SHORT_MM = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8]
LONG_MM = [10, 13, 16, 20, 25, 30]


@cache
def bundle_of(name):
    try:
        return load_bundle(name)
    except InputError:
        out, script = cache_folder().parent / "benchmarks" / name, "from training.cli.main import main; main()"
        subprocess.run([sys.executable, "-c", script, "detector", name, "--out", out], check=True)
        return load_bundle(out)


def report(label, calls, true_mm, least_mm, most_mm, sites=None):
    true_mm = np.asarray(true_mm, float)
    rows = np.flatnonzero((true_mm == 0) | ((true_mm >= least_mm) & (true_mm <= most_mm)))
    calls, true_mm = [calls[row] for row in rows], true_mm[rows]
    found, sizing = confusion([call.state for call in calls], true_mm), measure_sizing(calls, true_mm)
    line = f"{label:<34}{least_mm:>4g}-{most_mm:<3g}mm: {found.cracked.cracked} of {sum(found.cracked)} called"
    line += f", {found.cracked.healthy} healthy"
    if sizing.sized:
        line += f", RMSE {sizing.rmse_mm:.2f}, worst {sizing.worst_mm:+.1f}, covered {sizing.coverage:.0%}"
        line += f", width {sizing.interval_mm:.1f}"
    if sites:
        right = [call.site == sites[row] for call, row in zip(calls, rows, strict=True)]
        line += f", right site {np.sum(right & (true_mm > 0))}"
    print(
        f"{line}; healthy: {found.healthy.cracked} called, {found.healthy.fault} faults of {sum(found.healthy)}",
        flush=True,
    )


def run(bundle, builds, seed, paths, conditions, lengths_mm, sites=1, progress=None, known_mm=0.0, shape="through"):
    """Each build's test at each of the first sites: the calls, true lengths and true sites."""
    rng, drawing = np.random.default_rng(seed), bundle.drawing
    calls, true_mm, names = [], [], []
    for build in builds:
        for site in drawing.sites[:sites]:
            crack_mm = {site.name: np.array([known_mm, *lengths_mm], float)}
            first, *later = targets.acquisitions(
                drawing, build, rng, conditions, paths, crack_mm, progress, shape=shape
            )
            if known_mm:
                nearest, *others = first.records
                first = first._replace(records=[nearest._replace(baseline=BaselineRequest(known_mm)), *others])
            calls += targets.judged(bundle, [first, *later]).worst
            true_mm += lengths_mm
            names += [site.name] * len(lengths_mm)
    return calls, true_mm, names


def one_wiring(bundle, builds, seed, paths, long_mm):
    print(f"{len(paths)} path(s)")
    bedding = np.r_[np.linspace(0, 0.8, 21), np.linspace(0.8, 1, len(SHORT_MM))]

    def rows(label, ranges, *arguments, **options):
        calls, true_mm, _ = run(bundle, builds, seed, paths, *arguments, **options)
        for least_mm, most_mm in ranges:
            report(f"  {label}", calls, true_mm, least_mm, most_mm)

    rows("steady", [(1, 1), (1.5, 8), *[(10, 30)] * bool(long_mm)], STEADY, [0] * 5 + SHORT_MM + long_mm)
    rows("+-10 C", [(1.5, 8)], WARMING, [0] * 20 + SHORT_MM)
    rows("corner cracks", [(2.5, 4)], STEADY, [1.5, 2, 2.5, 3, 4], shape="corner")
    rows("after bedding-in", [(1.5, 8)], DRIFTING, [0] * 20 + SHORT_MM, progress=bedding)
    rows("after a bond has cured", [(1.5, 8)], CURING, [0] * 20 + SHORT_MM, progress=bedding)
    rows("from a known 2.8 mm", [(3.5, 8)], STEADY, [3.7, 4.5, 6, 8], known_mm=2.8)
    rows("at once, then still", [(4, 4)], STEADY, [0] * 5 + [4] * 100)
    rows("at once, with all the gain", [(4, 4)], RISING, [4], progress=[0, 1])
    rows("at once, with all bedding-in", [(4, 4)], DRIFTING, [4], progress=[0, 1])


def layout(bundle, builds, seed, lengths_mm, ranges):
    paths, sites = range(len(bundle.drawing.paths)), len(bundle.drawing.sites)
    bedding = np.r_[np.linspace(0, 0.8, 21), np.linspace(0.8, 1, len(lengths_mm))]
    for label, conditions, progress in (("steady", STEADY, None), ("after bedding-in", DRIFTING, bedding)):
        calls, true_mm, names = run(bundle, builds, seed, paths, conditions, [0] * 20 + lengths_mm, sites, progress)
        alarming = sum(call.alarming for call, mm in zip(calls, true_mm, strict=True) if not mm)
        print(f"  {label}: {alarming} healthy inspections count towards an alarm")
        for least_mm, most_mm in ranges:
            report(f"  {label}", calls, true_mm, least_mm, most_mm, names)


def solid(seed):
    """The other solver's records as they are, and then its two plates with a hole under our noise and drift."""
    for name, model in (("as-drawn", "centre-hole"), ("as-built", "centre-hole"), ("edge-notch", "edge-notch")):
        bundle = bundle_of(model)
        build = targets.solid_build(name, bundle)
        for _, shape, true_mm, volts in build.series:
            calls = judge(bundle, take_baseline(bundle, build.healthy[0])[0], list(volts[:, 0]))[1]
            report(f"{name}, {shape}", calls, true_mm, 1.5, max(true_mm))
            sizes = (f"{mm:g}: {call.size_text or call.state}" for mm, call in zip(true_mm, calls, strict=True))
            print("   ", "; ".join(sizes))
    bundle = bundle_of("centre-hole")
    one_wiring(bundle, [targets.solid_build(name, bundle) for name in ("as-drawn", "as-built")] * 15, seed, [0], [])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["centre-hole", "edge-notch", "hole-row"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in options.names:
        print(f"== {name} (simulated)")
        if name == "solid":
            solid(options.seed)
        elif name == "centre-hole":
            for paths in ([0], [0, 3], [0, 1, 2, 3]):
                one_wiring(bundle_of(name), targets.unseen_builds(name), options.seed, paths, LONG_MM)
        elif name == "edge-notch":
            layout(bundle_of(name), targets.unseen_builds(name, 2), options.seed, SHORT_MM + LONG_MM, [(2, 30)])
        else:
            layout(bundle_of(name), targets.unseen_builds(name, 1), options.seed, SHORT_MM, [(2, 2.5), (3, 8)])


if __name__ == "__main__":
    main()
