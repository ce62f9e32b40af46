"""Read and write a league's teams. A user who was given no team is a team of one, under their own name."""

import time
from dataclasses import dataclass, field
from typing import Final

from handfoot_harness.store.database import Database

_SELECT: Final = "SELECT id, name, code FROM teams"


@dataclass(frozen=True, slots=True)
class Team:
    id: int
    name: str
    code: str | None = field(repr=False)
    """With it, a person who signs up joins this team. It is drawn when a member first looks for it."""


@dataclass(frozen=True, slots=True)
class FormerMembership:
    user: int
    team: int
    joined_at: float
    left_at: float


def team_by_id(database: Database, id: int) -> Team:
    return Team(*database.row(f"{_SELECT} WHERE id = ?", id))


def team_by_name(database: Database, name: str) -> Team | None:
    row = database.row(f"{_SELECT} WHERE folded = ?", name.casefold())
    return Team(*row) if row else None


def team_by_code(database: Database, code: str) -> Team | None:
    row = database.row(f"{_SELECT} WHERE code = ?", code)
    return Team(*row) if row else None


def add_team(database: Database, name: str) -> Team:
    id = database.execute("INSERT INTO teams VALUES (NULL, ?, ?, NULL)", name, name.casefold()).lastrowid
    return team_by_id(database, id or 0)


def rename_team(database: Database, team: int, name: str) -> None:
    database.execute("UPDATE teams SET name = ?, folded = ? WHERE id = ?", name, name.casefold(), team)


def set_code_if_missing(database: Database, team: int, code: str) -> None:
    database.execute("UPDATE teams SET code = ? WHERE id = ? AND code IS NULL", code, team)


def clear_code(database: Database, team: int) -> None:
    database.execute("UPDATE teams SET code = NULL WHERE id = ?", team)


def change_team(database: Database, user: int, team: int) -> None:
    """Put a user in another team, and remember their time in the old one. Call it in a transaction."""
    now = time.time()
    database.execute(
        "INSERT INTO former_members SELECT id, team, joined_at, ? FROM users WHERE id = ?", now, user
    )
    database.execute("UPDATE users SET team = ?, joined_at = ? WHERE id = ?", team, now, user)


def former_memberships(database: Database) -> list[FormerMembership]:
    return [FormerMembership(*row) for row in database.rows("SELECT * FROM former_members")]
