"""From raw captures to verdicts, beside the same work in SciPy and eager PyTorch. CPU time on one thread, in turns."""

import time

import numpy as np

from benchmarks import targets
from benchmarks.peer import Peer
from edge.api.judging import take_baseline
from edge.diagnosis.lamb.bundle import load_bundle
from edge.diagnosis.lamb.method import lamb_method
from training.detector.playing import play

INSPECTIONS, TURN = 2000, 100


def simulated_test(bundle, paths, count, record):
    """A crack grows to 6 mm in the last fifth."""
    rng, progress = np.random.default_rng(0), np.linspace(0, 1, count + 1)
    crack_mm = {bundle.drawing.sites[0].name: np.maximum(30 * progress - 24, 0)}
    sensings = targets.sensings(rng, targets.STEADY, paths, progress)
    first, *later = play(bundle.drawing, bundle.rehearsal()[0], rng, sensings, crack_mm, record=record)
    method, memory = lamb_method(bundle), {}
    for each in first.records:
        memory, _ = method.take_baseline(memory, first, each, each.baseline)
    return method, memory, first, later


def timed(times_us, function, *arguments):
    start = time.thread_time()
    result = function(*arguments)
    times_us.append(1e6 * (time.thread_time() - start))
    return result


def one_path(bundle, record):
    method, memory, first, later = simulated_test(bundle, [0], INSPECTIONS, record)
    baseline, batched = first.inspection_of(first.records[0]), memory
    peers = [Peer(bundle, take_baseline(bundle, baseline)[0], baseline, plain) for plain in (True, False)]
    ours, theirs, batches, calls, probabilities = [], ([], []), [], [], ([], [])
    for start in range(0, INSPECTIONS, TURN):
        some = later[start : start + TURN]
        for acquisition in some:
            memory, [[call]] = timed(ours, method.judge, memory, [acquisition])
            calls.append(call.state == "cracked")
        for peer, times_us, found in zip(peers, theirs, probabilities, strict=True):
            found += timed(times_us, list, peer.probabilities([each.inspection_of(each.records[0]) for each in some]))
        batched, _ = timed(batches, method.judge, batched, some)
    alike = np.mean(np.equal(calls, np.greater(probabilities[0], bundle.card.thresholds.crack)))
    one, batch, (plain, helped) = np.median(ours), np.median(batches) / TURN, np.median(theirs, axis=1) / TURN
    early, late = np.median(ours[100:300]), np.median(ours[1300:1500])
    print(
        f"{record[1]:6} samples: {one:.0f} us (p99 {np.percentile(ours, 99):.0f}; {early:.0f} early, {late:.0f} late), "
        f"peer {plain:.0f} us, {plain / one:.1f}x ({helped / one:.1f}x if it borrows our likelihood); "
        f"in batches {batch:.0f} us, {plain / batch:.1f}x; the same call on {alike:.1%}"
    )


def all_paths(bundle):
    paths = range(len(bundle.drawing.paths))
    method, memory, _, later = simulated_test(bundle, paths, 200, (10e6, 4000))
    times_us = []
    for acquisition in later:
        memory, _ = timed(times_us, method.judge, memory, [acquisition])
    healthy, cracked, most = np.median(times_us[:150]) / 1e3, np.median(times_us[175:]) / 1e3, max(times_us[1:]) / 1e3
    print(f"{bundle.name}, {len(paths)} paths: {healthy:.1f} ms healthy, {cracked:.1f} cracked, {most:.1f} at most")


def main():
    for record in ((10e6, 4000), (100e6, 40_000)):
        one_path(load_bundle("centre-hole"), record)
    for name in ("centre-hole", "hole-row"):
        all_paths(load_bundle(name))


if __name__ == "__main__":
    main()
