"""Check the parameter values of a run's bots before it starts, and keep them for its reports."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Final

from handfoot_bot.internal import ParamValue, read_stored_values, values_text
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.params import check_params, needs_listing, open_builder
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.event_loop import run_trio
from handfoot_harness.store.games import GameStore
from handfoot_harness.tournament.settings import RunSettings

_KEY: Final = "bot_params"


def check_run_params(bots: Iterable[BotCopy], settings: RunSettings, run_folder: Path) -> None:
    """Raise `UsageError` if a bot has a value that fits none of its parameters.

    Bots that declare them in Python are run for this, in the sandbox if the run has one.
    """
    unchecked = [bot for bot in bots if needs_listing(bot)]
    sandbox = settings.sandbox and settings.sandbox.hiding(run_folder)

    async def check() -> None:
        async with open_builder(sandbox, logging.getLogger("handfoot").warning) as builder:
            for bot in unchecked:
                try:
                    await check_params(builder, bot, settings.start_seconds)
                except BrokenBotError:
                    if not settings.skip_broken:  # with it, the bot is dropped when it fails to start
                        raise

    if unchecked:
        run_trio(check)


def save_params(store: GameStore, bots: Iterable[BotCopy]) -> None:
    """Store the values of each bot that has any."""
    if params := {bot.name: values for bot in bots if (values := read_stored_values(bot.folder))}:
        store.save_settings({_KEY: params})


def read_params(store: GameStore) -> dict[str, dict[str, ParamValue]]:
    return dict(store.settings().get(_KEY, {}))


def describe_params(params: Mapping[str, Mapping[str, ParamValue]]) -> list[str]:
    """Return a line for each bot that says which values it played with."""
    return [f"{name} has {values_text(values)}" for name, values in params.items()]
