"""Queries for the values that a league has only one of: the ladder's seed, and the deadline."""

import time

from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed


def ladder_seed(ledger: Database) -> str:
    """Never published: it gives the decks that the ladder is dealing."""
    return str(ledger.row("SELECT ladder_seed FROM league")[0])


def renew_ladder_seed(ledger: Database) -> str:
    with ledger.transaction() as connection:
        connection.execute("UPDATE league SET ladder_seed = ?", [seed := new_seed()])
    return seed


def read_deadline(ledger: Database) -> float | None:
    deadline: float | None = ledger.row("SELECT deadline FROM league")[0]
    return deadline


def set_deadline(ledger: Database, deadline: float | None) -> None:
    with ledger.transaction() as connection:
        connection.execute("UPDATE league SET deadline = ?", [deadline])


def freeze_now(ledger: Database) -> None:
    """A league that is frozen already keeps the time at which it froze."""
    with ledger.transaction() as connection:
        connection.execute("UPDATE league SET deadline = min(coalesce(deadline, ?1), ?1)", [time.time()])
