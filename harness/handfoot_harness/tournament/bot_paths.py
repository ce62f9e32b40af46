"""This module finds the bots whose names do not identify them, so that reports can show their paths."""

import re
from collections.abc import Mapping
from typing import Final

from handfoot_harness.bots.sources.bot_argument import split_name, split_params
from handfoot_harness.bots.sources.names import LONGEST, is_generic
from handfoot_harness.machine.commands import quote
from handfoot_harness.store.games import GameStore

_KEY: Final = "bot_paths"


def save_paths(store: GameStore, written: Mapping[str, str]) -> None:
    """Store the result of `paths_of_unclear_names` with the run."""
    if paths := paths_of_unclear_names(written):
        store.save_settings({_KEY: paths})


def read_paths(store: GameStore) -> dict[str, str]:
    return dict(store.settings().get(_KEY, {}))


def paths_of_unclear_names(written: Mapping[str, str]) -> dict[str, str]:
    """Return the path of each bot whose name is like `main`, or was wanted by different bots.

    `written` maps each bot's name in the run to the BOT argument that it came from.
    """
    written = {name: split_params(bot)[0] for name, bot in written.items()}
    paths = {name: split_name(bot)[1] for name, bot in written.items()}
    unclear = {name for name, bot in written.items() if is_generic(name) and paths[name] == bot}
    for name, bot in written.items():
        # `unique_names` adds a number to a repeated name, after cutting a long name short.
        if (numbered := re.fullmatch(r"(.+)-\d+", name.lower())) and name not in bot:
            stem = numbered[1]
            for other in written:
                wanted = other.lower() == stem or (len(name) == LONGEST and other.lower().startswith(stem))
                if wanted and paths[other] != paths[name]:
                    unclear |= {name, other}
    return {name: path for name, path in paths.items() if name in unclear}


def describe_paths(paths: Mapping[str, str]) -> list[str]:
    """Return lines that say which path each name stands for, and how to choose better names."""
    if not paths:
        return []
    example = quote(f"NAME={next(iter(paths.values()))}")
    return [
        *(f"{name} is {path}" for name, path in paths.items()),
        f"To give a bot a name of your own, write it as {example}",
    ]
