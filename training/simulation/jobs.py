"""Solving many problems in small jobs on every core. Each job is kept on disk, so that a sweep resumes."""

import os
from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from edge.errors import InputError
from training.simulation.lamb import MODES, Complex, Mode
from training.simulation.solver import NUMERICS, Problem, respond
from training.simulation.specimen import Signal
from training.simulation.spectrum import Spectrum

Responses = NDArray[np.complex64]
_FREQUENCIES_A_JOB = 40


def cache_folder() -> Path:
    return Path(os.environ.get("CRACKWATCH_CACHE") or Path.home() / ".cache" / "crackwatch") / "solves"


def solve(
    problems: Sequence[Problem], spectrum: Spectrum, *, modes: Sequence[Mode] = MODES, jobs: int = -1
) -> list[Responses]:
    """For each problem, the modes' summed responses, shaped as by `respond`. `jobs` is joblib's: -1 is every core."""
    bands = np.array_split(spectrum.omegas, -(-len(spectrum.omegas) // _FREQUENCIES_A_JOB))
    files = [[[_file(problem, mode, band) for band in bands] for mode in modes] for problem in problems]
    missing = [
        delayed(_job)(file, problem, mode, band)
        for problem, of_problem in zip(problems, files, strict=True)
        for mode, of_mode in zip(modes, of_problem, strict=True)
        for band, file in zip(bands, of_mode, strict=True)
        if not _is_whole(file)
    ]
    if missing:
        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            total = len(problems) * len(modes) * len(bands)
            done = Parallel(jobs, return_as="generator_unordered", batch_size=1)(missing)
            console = Console(stderr=True)
            for file, responses in track(done, "Solving", total, total - len(missing), console=console):
                partial = file.with_suffix(f".{os.getpid()}.npy")
                np.save(partial, responses)
                partial.replace(file)
        except OSError as error:
            raise InputError(f"{cache_folder()}: {error}. Set CRACKWATCH_CACHE to a folder you can write") from error
    return [np.sum([np.concatenate([*map(np.load, of_mode)]) for of_mode in each], axis=0) for each in files]


def _job(file: Path, problem: Problem, mode: Mode, omegas: Complex) -> tuple[Path, Responses]:
    return file, respond(problem, mode, omegas)


def _file(problem: Problem, mode: Mode, omegas: Complex) -> Path:
    """Named by all that decides the responses, and nothing else."""
    specimen = problem.specimen
    bare = {
        "name": "",
        "material": specimen.material.model_copy(update={"damping_per_ms": 0}),
        "signal": Signal(frequency_khz=specimen.signal.frequency_khz, cycles=specimen.signal.cycles),
    }
    key = repr((NUMERICS, replace(problem, specimen=specimen.model_copy(update=bare)), mode)).encode()
    return cache_folder() / f"{blake2b(key + omegas.tobytes(), digest_size=16).hexdigest()}.npy"


def _is_whole(file: Path) -> bool:
    try:
        np.load(file)
    except (OSError, ValueError, EOFError):
        return False
    return True
