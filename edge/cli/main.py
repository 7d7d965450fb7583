"""Entry point of crackwatch."""

from edge.cli.program import run_program


def main() -> None:
    run_program("edge.cli", "Watch a fatigue test for cracks.")
