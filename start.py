"""Run the demo or the tests from a checkout, after making the virtual environment that they need.

python start.py demo [OPTIONS]    python start.py test [PYTEST OPTIONS]    python start.py lint
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
JOBS = {
    "demo": (".", [["crackwatch", "demo"]]),
    "test": (".[dev]", [["pytest"]]),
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
    venv.create(ENVIRONMENT, with_pip=True)
    run(["python", "-m", "pip", "install", "--quiet", "--editable", requirement], ROOT)
    stamp.touch()


def run(command: list[str], folder: Path) -> None:
    if status := subprocess.call([str(PROGRAMS / command[0]), *command[1:]], cwd=folder):
        sys.exit(status)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("crackwatch needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in JOBS:
        sys.exit(__doc__)
    requirement, commands = JOBS[sys.argv[1]]
    install(requirement)
    for command in commands:
        run(command + sys.argv[2:], Path.cwd() if sys.argv[1] == "demo" else ROOT)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
