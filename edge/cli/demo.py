"""crackwatch demo."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.output import print_json, print_line

app = typer.Typer()


@app.command()
def demo(
    headless: Annotated[bool, typer.Option("--headless", help="No dashboard, and as fast as the PC goes.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON Lines.")] = False,
    store: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the records in this folder.")] = None,
    seed: Annotated[int, typer.Option(help="Each seed is another specimen.")] = 0,
    faults: Annotated[
        bool, typer.Option("--faults", help="Damage bytes, and reboot, unplug and swap the unit.")
    ] = False,
    vibration: Annotated[bool, typer.Option("--vibration", help="A beam on a shaker, judged by ring-downs.")] = False,
    campaign: Annotated[bool, typer.Option("--campaign", help="Eight specimens, with mishaps and stops.")] = False,
    holds: Annotated[int, typer.Option(min=50, max=1_000_000, help="About how many holds a specimen lasts.")] = 300,
) -> None:
    """Play a whole fatigue test on the emulated rig."""
    from edge.cli.view import open_view
    from edge.demo import script
    from edge.demo.play import Demo, demo_store
    from edge.errors import InputError

    if vibration and campaign:
        raise InputError("the campaign is of plates with Lamb waves. Give --vibration or --campaign, not both.")
    parts = script.CAMPAIGN if campaign else script.VIBRATION if vibration else script.LAMB
    with demo_store(store) as records, closing(open_view(sys.stdout, as_json)) as view:
        summary = Demo(records, view.show, seed=seed, holds=holds, vibration=vibration, faults=faults).play(parts)
    if as_json:
        print_json(summary)
    else:
        print_line(summary["text"])
