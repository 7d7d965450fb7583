"""crackwatch manifest."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.export import csv_output
from edge.errors import InputError

app = typer.Typer()


@app.command()
def manifest(
    folder: Annotated[Path, typer.Argument(help="The folder that holds the capture files.")],
    pattern: Annotated[str | None, typer.Option(help="Their names in it, such as '{specimen}/{cycles}/*.csv'.")] = None,
    channel: Annotated[list[str] | None, typer.Option(help="The sensor's channel. Repeat it for each path.")] = None,
    drive: Annotated[str | None, typer.Option(help="The channel that recorded the excitation.")] = None,
    sample_rate: Annotated[float | None, typer.Option(help="Samples a second, for files that state none.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write this new CSV file, and do not print.")] = None,
) -> None:
    """Draft a manifest from the names of files and folders."""
    from edge.files.drafting import draft_manifest

    if out and out.exists():
        raise InputError(f"{out}: this file exists, and may hold what you have typed. Give another name.")
    draft = draft_manifest(folder, pattern, channels=channel or (), drive=drive, sample_rate_hz=sample_rate)
    with csv_output(out) as stream:
        draft.write(stream, out.parent if out else None)
    print(f"{len(draft.rows)} rows fit {draft.pattern}. Check the baselines before you replay it.", file=sys.stderr)
    if draft.left_out:
        print(f"{len(draft.left_out)} capture files do not fit, such as {draft.left_out[0]}.", file=sys.stderr)
