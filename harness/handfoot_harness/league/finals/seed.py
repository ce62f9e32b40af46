"""Give a league that was restored from a copy a new seed for its next final."""

from typing import Final

from handfoot_harness.league.db import schema
from handfoot_harness.league.db.finals import all_finals, mark_as_backup, replace_seed
from handfoot_harness.league.finals.calling import has_begun
from handfoot_harness.league.folder import INCOMING, League
from handfoot_harness.tournament import logs

_INODE_FILE: Final = "league.inode"


def renew_seed_after_restore(league: League) -> str:
    """Replace the next final's seed if the league is a copy that has not run yet, and return a notice.

    The original league may have published that seed since the copy was made. A final that had begun
    keeps its seed, because its bots are fixed. The notice is "" for any other league.
    """
    with league.database() as database:
        final, notice = all_finals(database)[-1], ""
        if final.is_from_backup or _is_unmarked_copy(league):
            notice = "This league is a copy or a backup. "
            if has_begun(league, final):
                mark_as_backup(database, is_backup=False)
                notice += f"Final {final.number} had begun, so it keeps its seed."
            else:
                replace_seed(database, final)
                notice += (
                    f"Final {final.number} has a new seed, as the original may have published the old one. "
                    f"Its SHA-256 hash is now {all_finals(database)[-1].seed_hash}, "
                    f"and was {final.seed_hash}."
                )
    (league.folder / INCOMING).mkdir(exist_ok=True)
    (league.folder / _INODE_FILE).write_text(_inode(league))
    return notice


def _is_unmarked_copy(league: League) -> bool:
    """Return whether the folder was copied by a tool such as tar, or backed up by an earlier release."""
    if (file := league.folder / _INODE_FILE).exists():
        return file.read_text() not in ("", _inode(league))
    return (league.folder / logs.FOLDER_NAME).exists() and not (league.folder / INCOMING).exists()


def _inode(league: League) -> str:
    """Return a number that changes when league.db is copied, and not when it is renamed or written."""
    return str((league.folder / schema.FILE_NAME).stat().st_ino)
