"""Recognise an upload that differs from the current version only in how its values are written."""

from contextlib import suppress
from typing import Final

import trio

from handfoot_bot.internal import VALUES_FILE, ParamError, read_stored_values
from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.bots.builds.declared_params import check_against, find_params
from handfoot_harness.bots.sources.copies import BotCopy, content_hash
from handfoot_harness.errors import HandfootError

_LISTING_SECONDS: Final = 20


async def is_same_version(builder: Builder, current: BotCopy, sent: BotCopy) -> bool:
    """Return whether two copies have the same files, and values that mean the same, such as 0.10 and 0.1.

    Only the bot's code knows whether a parameter is a number or a text, so the current version is asked.
    """
    with suppress(HandfootError, ParamError), trio.move_on_after(_LISTING_SECONDS):
        if await trio.to_thread.run_sync(_differ_only_in_values, current, sent):
            declared = await find_params(builder, current, _LISTING_SECONDS)
            return check_against(current, declared) == check_against(sent, declared)
    return False


def _differ_only_in_values(*copies: BotCopy) -> bool:
    one, other = (read_stored_values(each.folder) for each in copies)
    if one == other or one.keys() != other.keys():
        return False
    return len({content_hash(each.folder, without=VALUES_FILE) for each in copies}) == 1
