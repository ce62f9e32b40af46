"""`handfoot rate`, and the rating options that other commands share."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from handfoot_harness.cli import options
from handfoot_harness.errors import UsageError

_MAX_ANCHOR_ELO = 1_000_000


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
    as_json: options.AsJson = False,
) -> None:
    """Rate game results from anywhere."""
    from handfoot_harness.ratings import Sprt, summarize
    from handfoot_harness.report.results_csv import SIZE_LIMIT, read_results
    from handfoot_harness.textfiles import read_text

    rule = None if sprt is None else Sprt(*parse_sprt(sprt))
    fixed = None if anchor is None else parse_anchor(anchor)
    tally = read_results(read_text(str(file), SIZE_LIMIT), "standard input" if str(file) == "-" else file)
    results = summarize(tally, anchor=fixed, sprt=rule)
    if as_json:
        sys.stdout.write(json.dumps(results.to_json(), allow_nan=False) + "\n")
        return

    from handfoot_harness.display.console import open_console
    from handfoot_harness.display.results import results_view

    open_console().print(results_view(results))


def parse_sprt(text: str) -> tuple[float, float]:
    """The two hypotheses in `ELO0,ELO1`."""
    from handfoot_harness.ratings import Sprt

    try:
        elo0, elo1 = map(float, text.replace("−", "-").split(","))
    except ValueError:
        raise UsageError(f"--sprt needs two Elo differences, as in --sprt 0,20; got {text!r}.") from None
    rule = Sprt(elo0, elo1)
    return rule.elo0, rule.elo1


def parse_anchor(text: str) -> tuple[str, float]:
    """The name and rating in `NAME=ELO`."""
    name, _, written = text.rpartition("=")
    try:
        elo = float(written.replace("−", "-"))
    except ValueError:
        elo = math.nan
    if not (name.strip() and abs(elo) <= _MAX_ANCHOR_ELO):
        raise UsageError(f"--anchor needs a bot and its rating, as in --anchor greedy=1000; got {text!r}.")
    return name.strip(), elo
