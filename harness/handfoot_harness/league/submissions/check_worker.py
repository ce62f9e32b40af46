"""Build and check a submission in a worker process, so that its games take no time from the pages."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from handfoot import Rules
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.check import CheckReport, Step, Verdict, check_bot
from handfoot_harness.executors import worker_main
from handfoot_harness.executors.workers import Workers
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import ArenaOptions, open_arena


async def check_in_worker(
    workers: Workers,
    options: ArenaOptions,
    bot: BotCopy,
    time: TimeControl,
    rules: Rules,
    on_step: Callable[[Step], None],
) -> tuple[CheckReport, str]:
    """Return the report of a bot's check, and the log of its build. Cancelling ends the build and the bot."""
    worker = await workers.start()
    try:
        call = partial(_check, replace(options, starts_at_once=1), bot, time, rules)
        report, build_log = await worker.call(call, on_step)
    finally:
        worker.close()
    return report, build_log


async def _check(
    options: ArenaOptions, bot: BotCopy, time: TimeControl, rules: Rules
) -> tuple[CheckReport, str]:
    async with open_arena(options) as arena:
        report = await check_bot(arena, bot, time=time, rules=rules, on_step=worker_main.send_update)
        has_built = any(step.name == "build" and step.verdict is Verdict.PASS for step in report.steps)
        return report, (await arena.builder.program(bot)).build_log if has_built else ""
