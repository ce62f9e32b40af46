"""Read and write the members of a league and the hashes of their tokens."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from handfoot_harness.store.database import Database

HOUSE: Final = "house"
"""Shown as the owner of the organiser's bots."""

_SELECT: Final = "SELECT id, name, invited_at, token_hash FROM users"


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    invited_at: float
    token_hash: bytes | None = field(repr=False)
    """None once revoked."""


def all_users(database: Database) -> list[User]:
    return [User(*row) for row in database.rows(f"{_SELECT} ORDER BY folded")]


def user_by_id(database: Database, id: int) -> User | None:
    row = database.row(f"{_SELECT} WHERE id = ?", id)
    return User(*row) if row else None


def user_by_token_hash(database: Database, token_hash: bytes) -> User | None:
    row = database.row(f"{_SELECT} WHERE token_hash = ?", token_hash)
    return User(*row) if row else None


def store_token(database: Database, name: str, token_hash: bytes, *, renew: bool) -> bool:
    """Add the user if they are new, and store their token. A printed token stays, unless `renew` is set.

    Return whether the token was stored.
    """
    statement = (
        "INSERT INTO users VALUES (NULL, ?, ?, ?, ?, 0) ON CONFLICT (folded) "
        "DO UPDATE SET token_hash = excluded.token_hash, token_printed = 0 "
        "WHERE token_hash IS NULL OR NOT token_printed OR ?"
    )
    return database.execute(statement, name, name.casefold(), token_hash, time.time(), renew).rowcount > 0


def mark_tokens_printed(database: Database, token_hashes: Iterable[bytes]) -> None:
    with database.transaction() as connection:
        rows = [(each,) for each in token_hashes]
        connection.executemany("UPDATE users SET token_printed = 1 WHERE token_hash = ?", rows)


def clear_token(database: Database, user: User) -> None:
    database.execute("UPDATE users SET token_hash = NULL WHERE id = ?", user.id)
