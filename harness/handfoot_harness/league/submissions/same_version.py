"""Recognise a bot that differs from its current version only in how its values are written."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Final

import trio

from handfoot_bot.internal import VALUES_FILE, ParamError, ParamValue, check_values, read_stored_values
from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.bots.builds.declared_params import find_params
from handfoot_harness.bots.sources.copies import BotCopy, content_hash
from handfoot_harness.errors import HandfootError

_LISTING_SECONDS: Final = 20


async def is_same_version(builder: Builder, current: BotCopy, sent: BotCopy) -> bool:
    """Return whether two copies have the same files, and values that mean the same."""
    with suppress(ParamError):
        return current.hash == sent.hash or (
            await trio.to_thread.run_sync(_differ_only_in_values, current, sent)
            and await has_values(builder, current, read_stored_values(sent.folder))
        )
    return False


async def has_values(builder: Builder, bot: BotCopy, values: Mapping[str, ParamValue]) -> bool:
    """Return whether the bot's stored values mean the same as these, as 0.10 and 0.1 do.

    Only the bot's code knows whether a parameter is a number or a text, so it is asked.
    """
    with suppress(HandfootError, ParamError), trio.move_on_after(_LISTING_SECONDS):
        stored = read_stored_values(bot.folder)
        if stored == values or stored.keys() != values.keys():
            return stored == values
        declared = await find_params(builder, bot, _LISTING_SECONDS)
        return check_values(stored, declared) == check_values(values, declared)
    return False


def _differ_only_in_values(*copies: BotCopy) -> bool:
    if not all((each.folder / VALUES_FILE).exists() for each in copies):
        return False
    return len({content_hash(each.folder, without=VALUES_FILE) for each in copies}) == 1
