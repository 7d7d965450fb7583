"""Reading captures and tables, beside pandas.read_csv on the same files."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from edge.files.captures import read_recording
from edge.files.table import Column, read_table

_COLUMNS = [Column(name, unit) for name, unit in (("a_mm", "mm"), ("b_c", "C"), ("c_hz", "Hz"), ("d_mm", "mm"))]


def best_s(*jobs: Callable[[], object], rounds: int) -> list[float]:
    """Each job's least time, taken in turns so that a busy machine slows all alike."""
    times = np.empty((rounds, len(jobs)))
    for turn, index in np.ndindex(times.shape):
        start = time.perf_counter()
        jobs[index]()
        times[turn, index] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def report(what: str, ours_s: float, peer_s: float) -> None:
    print(f"{what:<44} {ours_s * 1e3:9.3f} ms   pandas {peer_s * 1e3:9.3f} ms   {peer_s / ours_s:4.1f}x")


def time_capture(what: str, file: Path, rounds: int = 200, **options: object) -> None:
    report(what, *best_s(lambda: read_recording(file), lambda: pd.read_csv(file, **options), rounds=rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="CSV captures with one header row, to time as well")
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "file.csv"
        for what, rows, form, end in (
            ("4000 rows, time and 2 channels", 4000, "%.6e", "\n"),
            ("the same with signs and Windows line ends", 4000, "%+.6E", "\r\n"),
            ("the same with 19 digits, as NumPy saves", 4000, "%.18e", "\n"),
            ("40,000 rows", 40_000, "%.6e", "\n"),
            ("1,000,000 rows", 1_000_000, "%.6e", "\n"),
        ):
            columns = np.column_stack([np.arange(rows) * 1e-7, rng.normal(0, 0.1, (rows, 2))])
            with file.open("w", newline="") as stream:
                np.savetxt(stream, columns, form, ",", end, header="time_s,ch1,ch2", comments="")
            time_capture(what, file, rounds=max(1_600_000 // rows, 5))
        for each in parser.parse_args().files:
            time_capture("/".join(each.parts[-3:]), each)

        header = ",".join(column.name for column in _COLUMNS)
        np.savetxt(file, rng.uniform(1, 99, (1_000_000, 4)), "%.4f", ",", header=header, comments="")

        def table() -> object:
            found = read_table(file, _COLUMNS)
            return [found.numbers(column.name) for column in _COLUMNS]

        report("table of 1,000,000 rows (target: 2 s)", *best_s(table, lambda: pd.read_csv(file), rounds=2))


if __name__ == "__main__":
    main()
