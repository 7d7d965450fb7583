"""Whole commands, start-up included, on a simulated test of the usual size and on one ten times as long."""

import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAMS = Path(sysconfig.get_path("scripts"))
ON_A_STORE = (
    "export --store store --json",
    "rejudge --store store --json",
    "compare store centre-hole centre-hole",
    "report --store store --out report.html",
    "replay captures/manifest.csv --json",
)


def seconds(command, folder, repeats=1):
    """The best wall time of an argument list, or of a command in words. `status` exits 1 when no monitor runs."""
    if isinstance(command, str):
        program = "crackwatch-train" if command.startswith("train ") else "crackwatch"
        command = [PROGRAMS / program, *command.removeprefix("train ").split()]
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        times.append(time.perf_counter() - start)
        if done.returncode > 1 or "Traceback" in done.stderr:
            sys.exit(f"{command}: {done.stderr}")
    return min(times)


def start_up(folder):
    seconds("init", folder)
    seconds("specimen start S1", folder)
    peer = seconds([sys.executable, "-c", "import numpy, onnxruntime"], folder, 9)
    print(f"{'import numpy, onnxruntime':32}{peer:6.2f} s")
    others = {"import crackwatch": [sys.executable, "-c", "import crackwatch"]}
    for name in ("--help", "status", "alarms", "specimen note text", "import crackwatch"):
        took = seconds(others.get(name, name), folder, 9)
        print(f"{name:32}{took:6.2f} s  {took / peer:.1f}x", flush=True)


def on_a_test(folder, holds):
    times = {"demo --headless": seconds(f"demo --headless --holds {holds} --store store", folder)}
    times["export --captures"] = seconds("export --store store --captures captures", folder)
    return times | {command.split(" --")[0]: seconds(command, folder) for command in ON_A_STORE}


def main():
    with TemporaryDirectory() as folder:
        start_up(folder)
    with TemporaryDirectory() as usual, TemporaryDirectory() as large:
        small, big = on_a_test(usual, 300), on_a_test(large, 3000)
    print(f"\n{'':40}{'300 holds':>10}{'3,000 holds':>13}")
    for name in small:
        print(f"{name:40}{small[name]:8.2f} s{big[name]:11.2f} s")


if __name__ == "__main__":
    main()
