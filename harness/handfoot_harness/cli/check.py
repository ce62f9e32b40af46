"""The `handfoot check` command tests that a bot follows the protocol."""

from typing import Annotated

from typer import Argument, Exit, Option

from handfoot_harness.cli import options

_STYLES = {"pass": "green", "fail": "bold red", "unseen": "yellow", "skip": "dim"}


def check(
    bot: Annotated[str, Argument(metavar="BOT", help="The bot to check.")],
    rules: Annotated[
        str | None, Option(metavar="FILE.toml", help="A rules file to test, besides both presets.")
    ] = None,
    time: options.Time = "20+0.1",
    move_time: options.MoveTime = None,
    start_time: options.StartTime = 60,
    batch: Annotated[
        int | None,
        Option(metavar="N", help="Test up to N games at once.", show_default="4, if the bot can batch"),
    ] = None,
    sandbox: options.Sandboxed = False,
    build_network: options.BuildNetwork = False,
    trust_bots: options.TrustBots = False,
) -> None:
    """Build a bot, and test it on each part of the protocol."""
    from rich.text import Text

    from handfoot import PARTNERS
    from handfoot_harness.bots.sources.bot_argument import copy_bot
    from handfoot_harness.check import CheckReport, Step, check_bot
    from handfoot_harness.machine.event_loop import run_trio
    from handfoot_harness.machine.scratch import scratch_folder
    from handfoot_harness.model.rules_files import load_rules
    from handfoot_harness.model.time_control import TimeControl, check_seconds
    from handfoot_harness.referee.arena import ArenaOptions, open_arena
    from handfoot_harness.terminal.console import open_console
    from handfoot_harness.tournament.settings import check_batch
    from handfoot_harness.tournament.trust import sandbox_for

    console = open_console()
    control = TimeControl.parse(time, move_time)
    other_rules = None if rules is None else load_rules(rules)
    check_seconds("--start-time", start_time)
    if batch is not None:
        check_batch(batch)
    limits = sandbox_for([bot], sandbox=sandbox, build_network=build_network, trust_bots=trust_bots)

    def show(step: Step) -> None:
        text = Text("\n".join(step.lines))
        text.stylize(_STYLES[step.verdict], 0, len(step.verdict))
        console.print(text, soft_wrap=True)

    async def run_check() -> CheckReport:
        options = ArenaOptions(rules=other_rules or PARTNERS, start_seconds=start_time, sandbox=limits)
        async with open_arena(options) as arena:
            return await check_bot(
                arena, copy, time=control, rules=other_rules, batch=batch, on_step=show, has_flags=True
            )

    with scratch_folder() as store:
        copy = copy_bot(bot, store, for_league=limits is not None)
        checked = run_trio(run_check)
    console.print("", checked.conclusion, sep="\n", soft_wrap=True)
    if not checked.passed:
        raise Exit(1)
