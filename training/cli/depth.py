"""crackwatch-train depth."""

from pathlib import Path
from typing import Annotated

import typer

from edge.cli.options import AsJson
from edge.cli.output import print_json, print_line, print_notes, print_table, printable

app = typer.Typer()


@app.command()
def depth(
    table: Annotated[Path, typer.Argument(help="One material's beams: frequency, temperature and measured depth.")],
    out: Annotated[Path, typer.Option(metavar="FILE.json", help="The model.")],
    paper: Annotated[bool, typer.Option("--paper", help="The paper's model: four raw features, alpha 1.")] = False,
    plot: Annotated[Path | None, typer.Option(help="The plots. By default FILE.html, beside the model.")] = None,
    credit: Annotated[str, typer.Option(help="Whose measurements these are, for the model's provenance.")] = "",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Shuffles the 80/20 split and the K folds.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Fit a crack-depth model to a table. It is scored on held-out runs."""
    from training.depth.job import train_depth
    from training.depth.report import coefficient_table, reference_line, score_table

    model, drawn, notes = train_depth(table, out, paper=paper, seed=seed, credit=credit, plot=plot)
    print_notes(notes)
    if as_json:
        print_json(model.card.model_dump())
        return
    for headers, rows, _ in (score_table(model.card), coefficient_table(model.card)):
        print_table(headers, rows)
        print_line("")
    print_line(reference_line(model.card))
    print_line(printable(f"Wrote model {model.name} ({model.identity}) to {out}, and its plots to {drawn}"))
