"""The `handfoot tune` command searches for a bot's best parameter values, and tests them."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.cli.flag_groups import expand_flag_groups
from handfoot_harness.cli.html_file import write_page
from handfoot_harness.cli.run_flags import PlayFlags, SettingsFlags
from handfoot_harness.tuning.budget import DEFAULT_GAMES

if TYPE_CHECKING:
    from handfoot_harness.tuning.folder import Tuning
    from handfoot_harness.tuning.results import TuningSummary


@expand_flag_groups
def tune(
    bot: Annotated[str, Argument(metavar="BOT", help="A bot that declares parameters.")],
    against: Annotated[
        list[str] | None,
        Option(
            metavar="BOT", help="An opponent. Repeat it for several.", show_default="BOT with its defaults"
        ),
    ] = None,
    only: Annotated[
        str, Option(metavar="NAME,NAME", help="Search only these parameters.", show_default="all")
    ] = "",
    games: Annotated[
        int, Option(metavar="N", help="All the games to play, the final test included.")
    ] = DEFAULT_GAMES,
    out: options.Out = None,
    *,
    flags: SettingsFlags,
    play: PlayFlags,
) -> None:
    """Search for a bot's best parameter values, and test them against its defaults."""
    from handfoot_harness.executors.selection import check_jobs
    from handfoot_harness.tuning.folder import create_tuning

    check_jobs(play.jobs)
    names = [name.strip() for name in only.split(",") if name.strip()]
    settings = flags.parse([bot, *(against or [])], games=games)
    with create_tuning(bot, against or [], names, settings, out) as tuning:
        _play(tuning, play)


def resume_tuning(folder: Path, flags: PlayFlags) -> None:
    from handfoot_harness.tuning.folder import open_tuning

    with open_tuning(folder) as tuning:
        _play(tuning, flags)


def report_tuning(folder: Path, html: Path | None, as_json: bool) -> None:
    from handfoot_harness.tuning.html_page import render_tuning
    from handfoot_harness.tuning.results import summarize_tuning

    summary = summarize_tuning(folder)
    if html is not None:
        write_page(render_tuning(summary), html)
    if as_json or html is None:
        _print(summary, as_json)


def _play(tuning: "Tuning", flags: PlayFlags) -> None:
    """Play the rest of the tuning while showing progress, and then write its page and print its result."""
    from handfoot_harness.tuning.html_page import save_page
    from handfoot_harness.tuning.search import play_tuning
    from handfoot_harness.tuning.terminal_output import show_tuning_progress

    flags.play(
        tuning.folder,
        play_games=partial(play_tuning, tuning),
        show_progress=lambda console, animate: show_tuning_progress(console, tuning.summary, animate=animate),
        print_so_far=lambda: _print(tuning.summary(), flags.as_json),
    )
    save_page(tuning.summary())
    _print(tuning.summary(), flags.as_json)


def _print(summary: "TuningSummary", as_json: bool) -> None:
    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.tuning.terminal_output import print_tuning

    if as_json:
        print(json.dumps(summary.to_json(), allow_nan=False))
    else:
        print_tuning(open_console(), summary)
