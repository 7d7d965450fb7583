"""Entry point of crackwatch-train."""

from edge.cli.program import run_program


def main() -> None:
    run_program("training.cli", "Simulate a specimen, then train and evaluate its models.", extra="train")
