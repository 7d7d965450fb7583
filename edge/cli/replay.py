"""crackwatch replay."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.output import print_verdicts

app = typer.Typer()


@app.command()
def replay(
    manifest: Annotated[Path, typer.Argument(help="A table with a row for each capture file.")],
    model: Annotated[str, typer.Option(help="A shipped bundle's name, or a bundle's folder.")] = "centre-hole",
    store: Annotated[Path | None, typer.Option(help="Keep the captures and verdicts in this folder.")] = None,
    window_start_us: Annotated[
        float | None, typer.Option(help="Start the window here on the baseline's time axis, not at the first arrival.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Judge recorded captures as a live run would have."""
    from edge.files.manifest import read_manifest
    from edge.models.bundle import load_bundle
    from edge.replay.keeping import replay_verdicts

    listed = read_manifest(manifest)
    for note in listed.notes:
        print(f"note: {note}", file=sys.stderr)
    verdicts = replay_verdicts(listed, load_bundle(model), window_start_us=window_start_us, store=store)
    print_verdicts((verdict.as_json() for verdict in verdicts), as_json)
