"""The `handfoot report` command prints a run's results, or writes them as CSV or HTML."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from handfoot_harness.cli import options
from handfoot_harness.cli.html_file import write_page
from handfoot_harness.cli.tune import report_tuning
from handfoot_harness.errors import UsageError

if TYPE_CHECKING:
    from handfoot_harness.report.summary import RunSummary
    from handfoot_harness.tournament.scoreboard import Scoreboard


class Rows(StrEnum):
    BOTS = "bots"
    PAIRINGS = "pairings"
    GAMES = "games"


def report(
    folder: options.RunFolder,
    as_csv: Annotated[bool, Option("--csv", help="Print a table for a spreadsheet.")] = False,
    rows: Annotated[
        Rows | None,
        Option(case_sensitive=False, help="For --csv: what each row describes.", show_default="bots"),
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a self-contained web page.")] = None,
    anchor: options.Anchor = None,
    adjust_luck: options.AdjustLuck = False,
    as_json: options.AsJson = False,
) -> None:
    """Show a run's results again, or write them as CSV or as a web page."""
    if as_csv + as_json + (str(html) == "-") > 1:
        raise UsageError("Only one of --csv, --json and --html - can print to standard output. Choose one.")
    if rows and not as_csv:
        raise UsageError("--rows works only with --csv. Add that flag.")

    from handfoot_harness.report import csv_tables
    from handfoot_harness.report.summary import summarize_run
    from handfoot_harness.tournament.folder import is_tuning

    if is_tuning(folder):
        if as_csv or anchor or adjust_luck:
            raise UsageError(f"{folder} holds a tuning, whose report takes only --html and --json.")
        report_tuning(folder, html, as_json)
        return
    brief = html is None and rows in (Rows.PAIRINGS, Rows.GAMES)
    summary = summarize_run(folder, brief=brief, anchor=options.parse_anchor(anchor), adjust_luck=adjust_luck)
    if html is not None:
        from handfoot_harness.report.html_page import render_page

        write_page(render_page(summary), html)
    if rows is Rows.GAMES:
        csv_tables.write_games(folder, sys.stdout, adjust_luck=adjust_luck)
    elif as_csv:
        (csv_tables.write_pairings if rows is Rows.PAIRINGS else csv_tables.write_bots)(summary, sys.stdout)
    elif as_json or html is None:
        _print(summary, as_json)


def print_report(
    folder: Path, *, as_json: bool, brief: bool = False, board: "Scoreboard | None" = None
) -> None:
    """Print a run's results. `brief` leaves out the play statistics, which take time to compute."""
    from handfoot_harness.report.summary import summarize_run

    _print(summarize_run(folder, brief=brief, board=board), as_json)


def _print(summary: "RunSummary", as_json: bool) -> None:
    from handfoot_harness.report.terminal_output import print_summary
    from handfoot_harness.terminal.console import open_console

    if as_json:
        print(json.dumps(summary.to_json(), allow_nan=False))
    else:
        print_summary(open_console(), summary)
