"""Check the parameter values of a run's bots before it starts, and keep them for its reports."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Final

from handfoot_bot.internal import ParamValue, read_stored_values, values_text
from handfoot_harness.bots.builds.declared_params import (
    check_params,
    needs_listing,
    open_builder,
    replace_values,
)
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.messages import log
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament import logs
from handfoot_harness.tournament.settings import RunSettings

_KEY: Final = "bot_params"


def check_run_params(bots: Sequence[BotCopy], settings: RunSettings, run_folder: Path) -> dict[str, BotCopy]:
    """Return the bots by name, as copies whose values have their declared types.

    Raise `UsageError` if a value fits none of its bot's parameters. Bots that declare them in Python are run
    for this, in the sandbox if the run has one. With `--skip-broken`, those that fail are left out.
    """
    unchecked = [bot for bot in bots if needs_listing(bot)]
    values: dict[str, dict[str, ParamValue]] = {bot.name: {} for bot in bots}
    sandbox = settings.sandbox and settings.sandbox.hiding(run_folder)

    async def check() -> None:
        async with open_builder(sandbox) as builder:
            for bot in unchecked:
                try:
                    values[bot.name] = await check_params(builder, bot, settings.start_seconds)
                except BrokenBotError as error:
                    if not settings.skip_broken:
                        raise
                    del values[bot.name]
                    log.warning(f"Leaving out {bot.name}. {error}")
                    logs.append(logs.log_path(run_folder, bot.name), f"{error}\n", is_fault=True)

    if unchecked:
        run_trio(check)
    kept = [bot for bot in bots if bot.name in values]
    return {bot.name: bot for bot in replace_values(kept, [values[bot.name] for bot in kept])}


def save_params(store: GameStore, bots: Iterable[BotCopy], together_with: Mapping[str, object] = {}) -> None:
    """Add the values of each bot that has any to those that are stored, in one step with other settings."""
    params = {bot.name: values for bot in bots if (values := read_stored_values(bot.folder))}
    store.save_settings({**together_with, **({_KEY: read_params(store) | params} if params else {})})


def read_params(store: GameStore) -> dict[str, dict[str, ParamValue]]:
    return dict(store.settings().get(_KEY, {}))


def describe_params(params: Mapping[str, Mapping[str, ParamValue]]) -> list[str]:
    """Return a line for each bot that says which values it played with."""
    return [f"{name} has {values_text(values)}" for name, values in params.items()]
