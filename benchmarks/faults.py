"""Inject faults into the emulated unit and its line, and count what gets through."""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from firmware_bridge.clock import VirtualClock
from firmware_bridge.emulator.lab import Lab
from firmware_bridge.errors import UnitLost
from firmware_bridge.link import READ_S, wire_s
from firmware_bridge.protocol.frames import LONGEST_BYTES
from firmware_bridge.protocol.session import HELLO_TRIES, TRIES

_Result = TypeVar("_Result")


@dataclass
class Soak:
    injected: Counter[str] = field(default_factory=Counter)
    accepted: int = 0
    lost: int = 0
    wrong: int = 0
    double_fired: int = 0
    overdue: int = 0
    longest_s: float = 0.0


def soak(seed: int, faults: int, rate: float = 0.15) -> Soak:
    """A capture is right if it is exactly the record that the right unit made during that call."""
    clock, result = VirtualClock(), Soak()
    lab = Lab(seed, clock, runout=True)
    lab.cable.faults.rate = rate
    unit = lab.unit_settings.model_copy(update={"identity": lab.unit.serial})
    driver = lab.driver(unit)
    try_s = unit.timeout_s + 0.011 + wire_s(LONGEST_BYTES, unit.baud) + 2 * READ_S
    made: list[bytes] = []
    record = lab.stand.record

    def noting(channel: int, *arguments: int) -> np.ndarray:
        volts = record(channel, *arguments)
        made.append(np.rint(volts * 8192).astype(np.int16).tobytes())
        return volts

    def timed(call: Callable[[], _Result], tries: int) -> _Result:
        started = clock.monotonic()
        try:
            return call()
        finally:
            took_s = clock.monotonic() - started
            result.longest_s = max(result.longest_s, took_s)
            result.overdue += took_s > tries * try_s

    lab.stand.record = noting  # type: ignore[method-assign, assignment]
    while lab.cable.faults.injected.total() < faults:
        try:
            result.wrong += timed(driver.open, HELLO_TRIES + TRIES).serial != lab.unit.serial
            while lab.cable.faults.injected.total() < faults:
                timed(driver.signals, TRIES)
                made.clear()
                try:
                    capture = timed(lambda: driver.capture(1 + result.accepted % 2), 3 * TRIES)
                finally:
                    result.double_fired += len(made) > 1
                result.accepted += 1
                result.wrong += made != [(capture.volts * 8192).astype(np.int16).tobytes()]
        except UnitLost:
            result.lost += 1
            driver.close()
            clock.sleep(0.25)
    result.injected.update(lab.cable.faults.injected)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for seed in range(arguments.seeds):
        result = soak(seed, arguments.faults)
        print(f"seed {seed}: {result.injected.total()} faults {dict(result.injected.most_common())}")
        print(f"  {result.accepted} captures accepted; longest call {result.longest_s:.1f} s of virtual time")
        print(
            f"  damaged or stale {result.wrong}, fired twice {result.double_fired}, "
            f"past their deadline {result.overdue} (target: 0 of each)"
        )


if __name__ == "__main__":
    main()
