"""crackwatch baseline."""

from typing import Annotated

import typer

from edge.cli.options import RIG_TOML, AsJson, Reason, Rig, Timeout, Who, request

app = typer.Typer()


@app.command()
def baseline(
    rig: Rig = RIG_TOML,
    path: Annotated[list[str] | None, typer.Option(help="Only this path. May be repeated.")] = None,
    reason: Reason = "",
    crack_mm: Annotated[
        str | None,
        typer.Option(
            "--crack-mm", "--depth-mm", metavar="MM|unknown", help="The crack's size now. Needed in mid-test."
        ),
    ] = None,
    timeout: Timeout = 900.0,
    who: Who = None,
    as_json: AsJson = False,
) -> None:
    """Record baselines at the next hold, and refuse a bad one."""
    request(rig, who, as_json, timeout, action="baseline", paths=path, reason=reason, crack_mm=crack_mm)
