"""Read and write the members of a league and the hashes of their tokens."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final

from handfoot_harness.store.database import Database

HOUSE: Final = "house"
"""Shown as the owner of the organiser's bots."""

_SELECT: Final = (
    "SELECT u.id, u.name, team, t.name, invited_at, token_hash FROM users u JOIN teams t ON t.id = team"
)


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    team: int
    team_name: str
    invited_at: float
    token_hash: bytes | None = field(repr=False)
    """None once revoked."""


def all_users(database: Database) -> list[User]:
    return [User(*row) for row in database.rows(f"{_SELECT} ORDER BY u.folded")]


def user_by_id(database: Database, id: int) -> User | None:
    row = database.row(f"{_SELECT} WHERE u.id = ?", id)
    return User(*row) if row else None


def user_by_token_hash(database: Database, token_hash: bytes) -> User | None:
    row = database.row(f"{_SELECT} WHERE token_hash = ?", token_hash)
    return User(*row) if row else None


def user_by_name(database: Database, name: str) -> User | None:
    row = database.row(f"{_SELECT} WHERE u.folded = ?", name.casefold())
    return User(*row) if row else None


def users_of_team(database: Database, team: int) -> list[User]:
    return [User(*row) for row in database.rows(f"{_SELECT} WHERE team = ? ORDER BY u.folded", team)]


def count_users(database: Database) -> int:
    return int(database.row("SELECT count(*) FROM users")[0])


def add_user(database: Database, name: str, team: int) -> None:
    """Add a user who has no token yet."""
    statement = "INSERT INTO users (name, folded, invited_at, team, joined_at) VALUES (?1, ?2, ?3, ?4, ?3)"
    database.execute(statement, name, name.casefold(), time.time(), team)


def store_token(database: Database, name: str, token_hash: bytes, *, renew: bool) -> bool:
    """Store a user's token, and return whether it was stored. A printed one stays, unless `renew` is set."""
    statement = (
        "UPDATE users SET token_hash = ?, token_printed = 0 "
        "WHERE folded = ? AND (token_hash IS NULL OR NOT token_printed OR ?)"
    )
    return database.execute(statement, token_hash, name.casefold(), renew).rowcount > 0


def mark_tokens_printed(database: Database, token_hashes: Iterable[bytes]) -> None:
    for each in token_hashes:
        database.execute("UPDATE users SET token_printed = 1 WHERE token_hash = ?", each)


def clear_token(database: Database, user: User) -> None:
    database.execute("UPDATE users SET token_hash = NULL WHERE id = ?", user.id)
