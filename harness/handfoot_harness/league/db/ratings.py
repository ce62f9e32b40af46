"""Read and write the history of each version's rating."""

from collections.abc import Iterable
from typing import NamedTuple

from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.store.database import Database


class Point(NamedTuple):
    games: int
    elo: float
    elo95: float


def rating_history(database: Database, version: Submission) -> list[Point]:
    query = "SELECT games, elo, elo95 FROM ratings WHERE submission = ? ORDER BY games"
    return list(map(Point._make, database.rows(query, version.id)))


def games_at_last_rating(database: Database) -> dict[int, int]:
    """Return, by submission id, how many games it had played when its rating was last stored."""
    return dict(database.rows("SELECT submission, max(games) FROM ratings GROUP BY submission"))


def add_ratings(database: Database, rows: Iterable[tuple[int, int, float, float | None]]) -> None:
    """Store points of history. A row has a submission's id, its games, its rating and its 95% half-width."""
    with database.transaction() as connection:
        connection.executemany("INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?)", rows)
