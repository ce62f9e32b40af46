"""This module defines `handfoot review`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.cli.html_file import write_page
from handfoot_harness.errors import UsageError
from handfoot_harness.reviews.defaults import DEFAULT_MAX_GAMES

_SOURCE_HELP = "The folder of a run or a league, or game records; - is stdin."
_ALTERNATIVE_HELP = "A bot, in any language, that proposes the moves."


def review(
    source: Annotated[str, Argument(metavar="DIR|FILE", help=_SOURCE_HELP)],
    bot: Annotated[
        str | None, Option(metavar="NAME", help="Review only this bot.", show_default="all")
    ] = None,
    game: Annotated[
        int | None, Option(metavar="N", help="Show the moves that mattered in this game.")
    ] = None,
    alternative: Annotated[
        str | None, Option(metavar="BOT", help=_ALTERNATIVE_HELP, show_default="expert")
    ] = None,
    trust_bots: Annotated[
        bool, Option("--trust-bots", help="Run someone else's alternative without the sandbox.")
    ] = False,
    max_games: Annotated[
        int, Option(metavar="N", help="Review only each bot's latest N games.")
    ] = DEFAULT_MAX_GAMES,
    jobs: Annotated[
        int | None, Option(metavar="N", help="Worker processes.", show_default="the usable cores")
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write one self-contained page.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the decisions that cost a bot points."""
    if as_json and str(html) == "-":
        raise UsageError("Only one of --json and --html - can print to standard output. Choose one.")

    from handfoot_harness.reviews.progress import show_review_progress
    from handfoot_harness.reviews.runner import review_source
    from handfoot_harness.reviews.terminal_output import print_review
    from handfoot_harness.terminal.console import open_console

    with show_review_progress(open_console(stderr=True)) as on_progress:
        result = review_source(
            source,
            bot=bot,
            game=game,
            alternative=alternative,
            trust_bots=trust_bots,
            max_games=max_games,
            jobs=jobs,
            on_progress=on_progress,
        )
    if html is not None:
        from handfoot_harness.reviews.html_page import render_review

        write_page(render_review(result), html)
    if as_json:
        print(json.dumps(result.to_json(), allow_nan=False))
    elif html is None:
        print_review(open_console(), result)
