"""crackwatch-train detector and calibrate."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import AsJson
from edge.cli.output import print_json, print_line

app = typer.Typer()

Out = Annotated[Path, typer.Option(help="The bundle's folder.")]


class TrainingMethod(StrEnum):
    MMD_DANN = "mmd-dann"
    DANN = "dann"
    DAN = "dan"
    DDC = "ddc"
    WGAN_GP = "wgan-gp"
    CNN = "cnn"


@app.command()
def detector(
    out: Out,
    specimen: Annotated[str, typer.Argument(help="A specimen file, or a shipped one's name.")] = "centre-hole",
    target: Annotated[Path | None, typer.Option(help="A manifest of recordings to adapt to, without labels.")] = None,
    source: Annotated[Path | None, typer.Option(help="A manifest of your own simulations, with crack_mm.")] = None,
    calibrate: Annotated[bool, typer.Option("--calibrate", help="Then fit lengths to the target's crack_mm.")] = False,
    method: Annotated[TrainingMethod, typer.Option(help="How to adapt; cnn does not.")] = TrainingMethod.MMD_DANN,
    paper: Annotated[bool, typer.Option("--paper", help="The paper's recipe: 600 raw min-max windows.")] = False,
    mismatch: Annotated[
        float, typer.Option(min=0, max=1, help="How far real cracks may depart from the simulation: 1 for a joint.")
    ] = 0.2,
    stretch_per_c: Annotated[
        float, typer.Option(min=0, max=2e-3, help="Relative delay for each degree; the default is aluminium's.")
    ] = 2.5e-4,
    steps: Annotated[int | None, typer.Option(min=1, help="Training steps, if not the recipe's.")] = None,
    courses: Annotated[
        int | None, typer.Option(min=20, max=200_000, help="Simulated tests to learn from, if not the recipe's.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    unchecked: Annotated[bool, typer.Option("--unchecked", help="Export even a model that fails, for study.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes to use; by default one for each core.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a crack detector and export it as a bundle."""
    from training.detector.job import describe, train_bundle

    bundle = train_bundle(
        specimen,
        out,
        target=target,
        source=source,
        calibrate=calibrate,
        method=method.value,
        paper=paper,
        mismatch=mismatch,
        stretch_per_c=stretch_per_c,
        steps=steps,
        courses=courses,
        seed=seed,
        checked=not unchecked,
        jobs=jobs or -1,
    )
    if as_json:
        print_json(bundle.card.model_dump())
        return
    for line in describe(bundle):
        print_line(line)
    print_line(f"Wrote model {bundle.name} ({bundle.identity}) to {out}")


@app.command("calibrate")
def calibrate_lengths(
    manifest: Annotated[Path, typer.Argument(help="Finished specimens, with optical lengths in crack_mm.")],
    out: Out,
    model: Annotated[str, typer.Option(help="A bundle's folder, or a shipped bundle's name.")] = "centre-hole",
    as_json: AsJson = False,
) -> None:
    """Fit a copy of a bundle to optical crack lengths. It detects the same cracks."""
    from edge.diagnosis.lamb.bundle import load_bundle
    from edge.files.manifest import read_manifest
    from training.detector.calibration import calibrate
    from training.detector.job import describe_calibration
    from training.detector.recorded import recorded_tests

    bundle = calibrate(load_bundle(model), list(recorded_tests(read_manifest(manifest), keep_sized=True)), out)
    if as_json:
        print_json(bundle.card.model_dump())
    else:
        print_line(f"Wrote {out}: {describe_calibration(bundle)}")
