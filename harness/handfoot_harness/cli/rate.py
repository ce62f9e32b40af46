"""The `handfoot rate` command computes ratings from a CSV of game results."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from handfoot_harness.cli import options


def rate(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A CSV with columns a, b, score (1, 0.5 or 0 for a) and optionally deal; - is stdin.",
        ),
    ],
    sprt: Annotated[
        str | None, typer.Option(metavar="ELO0,ELO1", help="Test each pairing on all of its games.")
    ] = None,
    anchor: options.Anchor = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The file's encoding, such as windows-1251.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Compute ratings from a CSV of game results."""
    from handfoot_harness.ratings import Sprt, summarize
    from handfoot_harness.ratings.results_csv import read_results_file

    rule = None if sprt is None else Sprt(*options.parse_sprt(sprt))
    fixed = options.parse_anchor(anchor)
    tally = read_results_file(str(file), encoding)
    results = summarize(tally, anchor=fixed, sprt=rule)
    if as_json:
        sys.stdout.write(json.dumps(results.to_json(), allow_nan=False) + "\n")
        return

    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.terminal.results import results_view

    open_console().print(results_view(results))
