"""Queries for the values that a league has only one of: the ladder's seed, and the deadline."""

import time

from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed


def ladder_seed(database: Database) -> str:
    """Never published: it gives the decks that the ladder is dealing."""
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
    """A league that is frozen already keeps the time at which it froze."""
    with database.transaction() as connection:
        connection.execute("UPDATE league SET deadline = min(coalesce(deadline, ?1), ?1)", [time.time()])
