"""This module registers every command with typer."""

from typing import Annotated

import typer

from handfoot_harness.cli import (
    bots,
    check,
    league,
    league_member,
    new,
    play,
    rate,
    records,
    replay,
    report,
    review,
    rules,
    runs,
    tune,
    watch,
)

# The help is plain text, because rich takes longer to import than everything else together.
app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"handfoot {version('handfoot')}")
        raise typer.Exit


@app.callback()
def handfoot(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Write, test and rank bots for Hand and Foot canasta.

    A BOT is a sample's name, a .py file, or a folder or archive with a bot.toml. NAME=BOT renames it, and
    BOT:name=value sets its parameters.
    """
    from handfoot_harness.cli.stderr_handler import StderrHandler
    from handfoot_harness.messages import send_messages_to

    send_messages_to(StderrHandler())


app.command()(bots.bots)
app.command()(rules.rules)
app.command()(new.new)
app.command()(check.check)
app.command()(play.play)
app.command()(runs.match)
app.command()(runs.tournament)
app.command()(tune.tune)
app.command()(runs.resume)
app.command()(report.report)
app.command()(review.review)
app.command()(replay.replay)
app.command()(watch.watch)
app.command()(records.export)
app.command()(records.verify)
app.command()(rate.rate)
app.add_typer(league.app, name="league")
app.command()(league_member.submit)
app.command()(league_member.standings)
app.command()(league_member.logs)
app.command()(league_member.challenge)
app.command()(league_member.connect)
