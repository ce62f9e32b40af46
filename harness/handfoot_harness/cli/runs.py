"""The `match`, `tournament` and `resume` commands play runs of many games."""

import shlex
import sys
from contextlib import nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from handfoot_harness.cli import options
from handfoot_harness.cli.report import print_report

if TYPE_CHECKING:
    from handfoot_harness.tournament.folder import Run

_GAMES_HELP = "Games per pairing, rounded up to even: each deal is played twice, with sides swapped."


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
            metavar="POINTS", help="For --until-sure: ignore a lead smaller than this.", show_default="200"
        ),
    ] = None,
    rules: options.RulesName = "partners",
    seed: options.Seed = None,
    time: options.Time = "20+0.1",
    move_time: options.MoveTime = None,
    start_time: options.StartTime = 60,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    batch: options.Batch = 1,
    out: options.Out = None,
    anchor: options.Anchor = None,
    skip_broken: options.SkipBroken = False,
    sandbox: options.Sandboxed = False,
    build_network: options.BuildNetwork = False,
    log: options.Log = False,
    as_json: options.AsJson = False,
) -> None:
    """Play two bots head to head."""
    from handfoot_harness.tournament.folder import create_run
    from handfoot_harness.tournament.settings import parse_settings, stopping_rule

    settings = parse_settings(
        games=games,
        stopping=stopping_rule(None if sprt is None else options.parse_sprt(sprt), until_sure, within),
        rules=rules,
        seed=seed,
        time=time,
        move_time=move_time,
        start_time=start_time,
        batch=batch,
        anchor=options.parse_anchor(anchor),
        skip_broken=skip_broken,
        sandbox=sandbox,
        build_network=build_network,
    )
    with create_run([a, b], settings, out) as run:
        _play(run, jobs=jobs, cluster=cluster, log=log, as_json=as_json)


def tournament(
    bots: Annotated[list[str], Argument(metavar="BOT...", help="Two or more bots.")],
    games: Annotated[int, Option(metavar="N", help=_GAMES_HELP)] = 100,
    gauntlet: Annotated[bool, Option("--gauntlet", help="Play only the first bot against the rest.")] = False,
    rules: options.RulesName = "partners",
    seed: options.Seed = None,
    time: options.Time = "20+0.1",
    move_time: options.MoveTime = None,
    start_time: options.StartTime = 60,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    batch: options.Batch = 1,
    out: options.Out = None,
    anchor: options.Anchor = None,
    skip_broken: options.SkipBroken = False,
    sandbox: options.Sandboxed = False,
    build_network: options.BuildNetwork = False,
    log: options.Log = False,
    as_json: options.AsJson = False,
) -> None:
    """Play a round robin."""
    from handfoot_harness.tournament.folder import create_run
    from handfoot_harness.tournament.settings import parse_settings

    settings = parse_settings(
        games=games,
        gauntlet=gauntlet,
        rules=rules,
        seed=seed,
        time=time,
        move_time=move_time,
        start_time=start_time,
        batch=batch,
        anchor=options.parse_anchor(anchor),
        skip_broken=skip_broken,
        sandbox=sandbox,
        build_network=build_network,
    )
    with create_run(bots, settings, out) as run:
        _play(run, jobs=jobs, cluster=cluster, log=log, as_json=as_json)


def resume(
    folder: options.RunFolder,
    games: Annotated[int | None, Option(metavar="N", help="A new total of games per pairing.")] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    log: options.Log = False,
    as_json: options.AsJson = False,
) -> None:
    """Finish an interrupted run, or make one longer."""
    from handfoot_harness.executors.selection import check_jobs
    from handfoot_harness.tournament.folder import open_run

    check_jobs(jobs)  # before the run is changed
    with open_run(folder) as run:
        if games is not None:
            run.set_games(games)
            if run.settings.games != games:
                print(f"The total is {run.settings.games} games, as that many were begun.", file=sys.stderr)
        _play(run, jobs=jobs, cluster=cluster, log=log, as_json=as_json)


def _play(run: "Run", *, jobs: int | None, cluster: str | None, log: bool, as_json: bool) -> None:
    import trio

    from handfoot_harness.event_loop import run_trio
    from handfoot_harness.live.run import broadcast_run
    from handfoot_harness.referee.arena import ignore
    from handfoot_harness.terminal.console import open_console, remark
    from handfoot_harness.terminal.log import open_log
    from handfoot_harness.terminal.progress import show_progress
    from handfoot_harness.tournament.runner import RunOptions, play_run

    console = open_console(stderr=True)
    notify = partial(remark, console)

    async def show() -> None:
        await show_progress(console, lambda: run.board, animate=console.is_interactive and not log)

    async def play_and_show(run_options: RunOptions) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(show)
            await play_run(run, run_options)
            nursery.cancel_scope.cancel()

    try:
        with open_log(sys.stderr if as_json else sys.stdout) if log else nullcontext(ignore) as listener:
            run_trio(
                play_and_show,
                RunOptions(
                    jobs=jobs, cluster=cluster, notify=notify, listener=listener, broadcast=broadcast_run
                ),
            )
    except KeyboardInterrupt:
        print_report(run.folder, as_json=as_json, brief=True, board=run.board)
        notify(f"\nInterrupted. To go on: handfoot resume {shlex.quote(str(run.folder))}")
        raise
    print_report(run.folder, as_json=as_json)
