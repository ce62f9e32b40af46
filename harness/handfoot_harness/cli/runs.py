"""The `match`, `tournament` and `resume` commands play runs of many games."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.cli.flag_groups import expand_flag_groups
from handfoot_harness.cli.report import print_report
from handfoot_harness.cli.run_flags import EntrantFlags, PlayFlags, SettingsFlags
from handfoot_harness.cli.tune import resume_tuning
from handfoot_harness.errors import HandfootError, UsageError

if TYPE_CHECKING:
    from handfoot_harness.tournament.folder import Run
    from handfoot_harness.tournament.settings import RunSettings

_GAMES_HELP = "Games per pairing, rounded up to even: each deal is played twice, with sides swapped."


@expand_flag_groups
def match(
    a: Annotated[str, Argument(metavar="A", help="A bot. Results are shown from its side.")],
    b: Annotated[str, Argument(metavar="B", help="Its opponent.")],
    games: Annotated[
        int | None, Option(metavar="N", help=_GAMES_HELP, show_default="100; unlimited with a stopping rule")
    ] = None,
    sprt: Annotated[
        str | None,
        Option(metavar="ELO0,ELO1", help="Stop once a test on wins shows that A leads by ELO0 or by ELO1."),
    ] = None,
    until_sure: Annotated[
        bool, Option("--until-sure", help="Stop once the points show who is ahead, or that neither is.")
    ] = False,
    within: Annotated[
        float | None,
        Option(
            metavar="POINTS", help="For --until-sure or --require: ignore a smaller lead.", show_default="200"
        ),
    ] = None,
    require: Annotated[
        str | None,
        Option(
            metavar="better|not-worse",
            help="Play until sure, and exit with 1 unless A is that. A forfeit by A fails at once.",
        ),
    ] = None,
    out: options.Out = None,
    *,
    flags: SettingsFlags,
    entrants: EntrantFlags,
    play: PlayFlags,
) -> None:
    """Play two bots head to head."""
    from handfoot_harness.tournament.folder import create_run
    from handfoot_harness.tournament.settings import stopping_rule

    stopping = stopping_rule(None if sprt is None else options.parse_sprt(sprt), until_sure, within, require)
    settings = flags.parse([a, b], games=games, stopping=stopping, **entrants.keywords())
    with create_run([a, b], settings, out) as run:
        _play(run, play)


@expand_flag_groups
def tournament(
    bots: Annotated[list[str], Argument(metavar="BOT...", help="Two or more bots.")],
    games: Annotated[int, Option(metavar="N", help=_GAMES_HELP)] = 100,
    gauntlet: Annotated[bool, Option("--gauntlet", help="Play only the first bot against the rest.")] = False,
    same_deals: Annotated[
        bool | None,
        Option(
            "--same-deals/--no-same-deals",
            help="Give every pairing the same deals, to compare bots more sharply.",
            show_default="on for a gauntlet",
        ),
    ] = None,
    out: options.Out = None,
    *,
    flags: SettingsFlags,
    entrants: EntrantFlags,
    play: PlayFlags,
) -> None:
    """Play a round robin."""
    from handfoot_harness.tournament.folder import create_run

    settings = flags.parse(bots, games=games, gauntlet=gauntlet, same_deals=same_deals, **entrants.keywords())
    with create_run(bots, settings, out) as run:
        _play(run, play)


@expand_flag_groups
def resume(
    folder: options.RunFolder,
    games: Annotated[int | None, Option(metavar="N", help="A new total of games per pairing.")] = None,
    add: Annotated[
        list[str] | None,
        Option(metavar="BOT", help="Add a bot or a new version, and play only its games. Can be repeated."),
    ] = None,
    adjust_luck: options.AdjustLuck = False,
    sandbox: options.Sandboxed = False,
    build_network: options.BuildNetwork = False,
    trust_bots: options.TrustBots = False,
    *,
    play: PlayFlags,
) -> None:
    """Finish an interrupted run or tuning, make a run longer, or add bots to it."""
    from handfoot_harness.tournament.additions import extend_run
    from handfoot_harness.tournament.folder import is_tuning, open_run

    switches = {
        "adjust_luck": adjust_luck,
        "sandbox": sandbox,
        "build_network": build_network,
        "trust_bots": trust_bots,
    }
    given = [word for bot in add or () for word in ("--add", bot)] + ["--games", str(games)] * (
        games is not None
    )
    given += [f"--{name.replace('_', '-')}" for name, is_on in switches.items() if is_on]
    if is_tuning(folder):
        if given:
            raise UsageError("A tuning is tested only once, so its games cannot be changed. Start a new one.")
        resume_tuning(folder, play)
        return
    with open_run(folder) as run, extend_run(run, add=add or (), games=games, **switches) as settings:
        _play(run, play, settings, given)


def _play(
    run: "Run", flags: PlayFlags, settings: "RunSettings | None" = None, resume_flags: Sequence[str] = ()
) -> None:
    """Play the run's remaining games, print its report, and fail unless it meets its requirement."""
    from handfoot_harness.ratings import UntilSure

    try:
        _play_and_report(run, flags, settings, resume_flags)
        sys.stdout.flush()
    except BrokenPipeError:  # elsewhere this is a quiet success
        if run.board.passed is not False:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if run.board.passed is False and isinstance(rule := run.settings.stopping, UntilSure):
        raise HandfootError(f"{run.settings.names[0]} is not shown to meet --require {rule.require}.")


def _play_and_report(
    run: "Run", flags: PlayFlags, settings: "RunSettings | None", resume_flags: Sequence[str]
) -> None:
    from handfoot_harness.live.run import broadcast_run
    from handfoot_harness.terminal.progress import show_progress
    from handfoot_harness.tournament.runner import play_run

    unstored = list(resume_flags)

    def print_so_far() -> None:
        if run.settings == settings:
            unstored.clear()  # by the next `resume`, the files of an added bot may be another version
        print_report(run.folder, as_json=flags.as_json, brief=True, board=run.board)

    flags.play(
        run.folder,
        play_games=lambda given: play_run(run, replace(given, broadcast=broadcast_run), settings),
        show_progress=lambda console, animate: show_progress(console, lambda: run.board, animate=animate),
        print_so_far=print_so_far,
        resume_flags=unstored,
    )
    print_report(run.folder, as_json=flags.as_json)
