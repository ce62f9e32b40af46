"""Read and write the ladder's seed and the deadline for submissions."""

import time

from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed


def ladder_seed(database: Database) -> str:
    """Return the seed of the ladder's deals. It must never be published."""
    return str(database.row("SELECT ladder_seed FROM league")[0])


def renew_ladder_seed(database: Database) -> str:
    with database.transaction() as connection:
        connection.execute("UPDATE league SET ladder_seed = ?", [seed := new_seed()])
    return seed


def read_deadline(database: Database) -> float | None:
    deadline: float | None = database.row("SELECT deadline FROM league")[0]
    return deadline


def set_deadline(database: Database, deadline: float | None) -> None:
    with database.transaction() as connection:
        connection.execute("UPDATE league SET deadline = ?", [deadline])


def freeze_now(database: Database) -> None:
    """Close submissions now. If they are already closed, the earlier time is kept."""
    with database.transaction() as connection:
        connection.execute("UPDATE league SET deadline = min(coalesce(deadline, ?1), ?1)", [time.time()])
