"""crackwatch dashboard."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import AsJson
from edge.cli.output import print_json, print_line

app = typer.Typer()


@app.command()
def dashboard(
    store: Annotated[Path, typer.Option(metavar="DIR", help="The folder that run, demo or replay wrote to.")],
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a password in CRACKWATCH_PASSWORD.")
    ] = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="By default the first free from 8250.")] = None,
    name: Annotated[list[str] | None, typer.Option(help="A host name by which others reach this PC.")] = None,
    as_json: AsJson = False,
) -> None:
    """Serve the dashboard of a store until Ctrl-C. run and demo serve their own."""
    from edge.web.server import serving_store

    with serving_store(store, host=host or "0.0.0.0", port=port, names=name or ()) as url, suppress(KeyboardInterrupt):
        if as_json:
            print_json({"url": url})
        else:
            print_line(f"The dashboard is at {url}  (Ctrl-C ends it)")
        while True:
            time.sleep(3600)
