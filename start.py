"""Run the demo or the tests from a checkout, after making the virtual environment that they need.

python start.py demo [OPTIONS]    python start.py test [PYTEST OPTIONS]    python start.py lint

python start.py oldest [PYTEST OPTIONS] tests all but training, with each dependency at its declared lower bound.
"""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
RUNTIME_TESTS = ["tests/edge", "tests/firmware_bridge", "tests/released/test_0_1_0.py"]
TEST_TOOLS = ["openpyxl", "pandas", "pytest"]
TRAINING_EXTRAS = ("train", "dask", "peers", "dev")
JOBS = {
    "demo": (".", [["crackwatch", "demo"]]),
    "test": (".[dev]", [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]]),
    "lint": (
        ".[dev]",
        [
            ["ruff", "check"],
            ["ruff", "format", "--check"],
            ["mypy"],
            ["mypy", "--platform", "win32"],
            ["lint-imports"],
        ],
    ),
}


def install(requirement: str) -> None:
    """Install once, and again whenever pyproject.toml has changed."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + requirement.encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print(f"Installing crackwatch into {ENVIRONMENT} ...", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run(["python", "-m", "pip", "install", "--quiet", "--editable", requirement], ROOT)
    stamp.touch()


def run(command: list[str], folder: Path, environment: Path = ENVIRONMENT) -> None:
    if status := subprocess.call([str(environment / PROGRAMS / command[0]), *command[1:]], cwd=folder):
        sys.exit(status)


def try_oldest(options: list[str]) -> None:
    """In a throwaway environment. Use Python 3.11: old releases have no wheels for later ones."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        each
        for name, listed in project["optional-dependencies"].items()
        if name not in TRAINING_EXTRAS
        for each in listed
    ]
    plain, more = (
        [re.sub(">=", "==", each, count=1) for each in listed] for listed in (project["dependencies"], extras)
    )
    pip = ["python", "-m", "pip", "install", "--quiet"]
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        for command in (
            [*pip, "--editable", ".", *plain],
            ["crackwatch", "demo", "--headless", "--holds", "60"],
            [*pip, *plain, *more, *TEST_TOOLS],
            # Old libraries warn about each other, which is not what is being tested.
            ["pytest", "-W", "ignore::DeprecationWarning", *(options or RUNTIME_TESTS)],
        ):
            run(command, ROOT, Path(folder))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("crackwatch needs Python 3.11 or later.")
    if sys.argv[1:2] == ["oldest"]:
        return try_oldest(sys.argv[2:])
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    requirement, commands = JOBS[sys.argv[1]]
    install(requirement)
    for command in commands:
        run(command + sys.argv[2:], Path.cwd() if sys.argv[1] == "demo" else ROOT)
    return None


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
