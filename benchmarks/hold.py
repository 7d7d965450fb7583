"""How long the rig stands still: the whole monitor over a real port, with the line paced."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from edge.monitor.monitor import Monitor
from edge.settings.rig import RigSettings
from edge.store.store import create_store
from firmware_bridge.clock import SystemClock
from firmware_bridge.emulator.lab import Lab
from firmware_bridge.emulator.rig import Phase
from firmware_bridge.emulator.server import Server
from firmware_bridge.link import wire_s

PATHS = [{"name": "A1-S1", "channel": 1}, {"name": "A2-S2", "channel": 2}]


def measure(baud: int, holds: int, samples: int) -> str:
    """Timed by the rig, from the end of the dwell to DONE, so noticing the hold is included."""
    clock = SystemClock()
    lab = Lab(0, clock, baud=baud, speed=170, patient=True)
    began: dict[Phase, list[float]] = {"hold": [clock.monotonic()], "rise": []}
    enter = lab.rig.enter

    def noting(phase: Phase, now: float) -> None:
        began.setdefault(phase, []).append(now)
        enter(phase, now)

    lab.rig.enter = noting  # type: ignore[method-assign]
    port = "socket://127.0.0.1:0" if sys.platform == "win32" else "pty"
    with Server(lab.cable, clock, port) as server, tempfile.TemporaryDirectory() as folder:
        unit = {"port": server.port, "baud": baud, "samples": samples}
        settings = RigSettings.model_validate({"unit": unit, "hold": {"mode": "handshake"}, "path": PATHS})
        with create_store(Path(folder), settings.name) as store, Monitor(settings, store, clock) as monitor:
            while len(began["rise"]) <= holds:
                monitor.step()
            before = lab.cable.carried_bytes
            monitor.bench.capture(1)
            path_bytes = lab.cable.carried_bytes - before
    stood_s = [end - start - settings.hold.dwell_s for start, end in zip(began["hold"], began["rise"], strict=False)][
        1:
    ]
    on_wire_s = wire_s(len(PATHS) * 2 * samples, baud)
    return (
        f"{baud:>7} baud, {samples} samples: median {statistics.median(stood_s):.3f} s, worst {max(stood_s):.3f} s "
        f"(samples on the wire {on_wire_s:.3f} s, target {1.1 * on_wire_s + 0.25:.3f} s); {path_bytes} bytes a path"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--holds", type=int, default=10)
    parser.add_argument("--samples", type=int, default=4000)
    arguments = parser.parse_args()
    print("Two paths, from steady hold to release. The target for 4000 samples is 8200 bytes a path.")
    for baud in (115200, 921600):
        print(measure(baud, arguments.holds, arguments.samples))


if __name__ == "__main__":
    main()
