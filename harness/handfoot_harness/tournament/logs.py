"""This module writes a log for each bot, with what it printed under the number of each game."""

from pathlib import Path
from typing import Final

from handfoot_harness.machine.file_names import portable_name
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.printing import printable
from handfoot_harness.store.errors import StorageError

FOLDER_NAME: Final = "logs"
LOG_LIMIT: Final = 8 * 2**20
"""Past this size a log takes only the games that its bot forfeited, up to twice the size."""


def log_path(run_folder: Path, name: str) -> Path:
    """Return a bot's log. That of a bot such as `con` gets a name that Windows takes, unless it has one."""
    plain = run_folder / FOLDER_NAME / f"{name}.log"
    return plain if plain.is_file() else plain.with_name(portable_name(plain.name))


def log_entry(played: PlayedGame, seat: int, version: int | None = None, name: str = "") -> str:
    """Return what a seat printed, under a heading; or "" if it printed nothing.

    A league also gives the bot's `version`, and a `name` to use in place of the game's number.
    """
    record, output = played.record, played.usage[seat].output
    entry = output.removesuffix("\n") + "\n" if output else ""
    if (forfeit := record.forfeit) and forfeit.seat == seat:
        entry += f"--- forfeit ({forfeit.reason}): {printable(forfeit.detail)}\n"
    of_version = "" if version is None else f", version {version}"
    return entry and f"=== game {name or record.game}, seat {seat}{of_version} ===\n{entry}"


def write_logs(run_folder: Path, played: PlayedGame) -> None:
    forfeit = played.record.forfeit
    for seat, name in enumerate(played.record.seats or ()):
        if entry := log_entry(played, seat):
            append(log_path(run_folder, name), entry, is_fault=bool(forfeit and forfeit.seat == seat))


def append(path: Path, entry: str, *, is_fault: bool) -> None:
    limit = 2 * LOG_LIMIT if is_fault else LOG_LIMIT
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as log:
            if log.tell() < limit:
                log.write(entry.encode(errors="replace"))
                if log.tell() >= limit:
                    log.write(b"--- this log is full%s\n" % (b"" if is_fault else b": only forfeits follow"))
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}. Finished games are kept.") from None
