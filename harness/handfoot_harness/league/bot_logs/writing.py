"""Append to a bot's log, and rotate it."""

from typing import Final

from handfoot_harness.league.folder import League
from handfoot_harness.printing import printable
from handfoot_harness.tournament.logs import log_path

FILE_LIMIT: Final = 2**20
"""The size in bytes at which a bot's log is rotated. Only one older file is kept."""


def append_league_message(league: League, name: str, text: str) -> None:
    """Append a message from the league to a bot's log."""
    append_entry(league, name, f"--- {printable(text)}\n".replace(f"{league.folder}/", ""))


def append_entry(league: League, name: str, entry: str) -> None:
    path = log_path(league.folder, name)
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as log:
        log.write(entry.encode(errors="replace"))
        if log.tell() >= FILE_LIMIT:
            path.replace(f"{path}.1")
