"""Read and write the review of each version's games on the ladder."""

import json
from typing import Any

from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.store.database import Database


def store_review(database: Database, version: Submission, games_played: int, review: object) -> None:
    """Store a review as JSON. `games_played` is how many games the version had when it was made."""
    database.execute(
        "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)", version.id, games_played, json.dumps(review)
    )


def games_at_last_review(database: Database) -> dict[int, int]:
    return dict(database.rows("SELECT submission, games_played FROM reviews"))


def latest_reviews(database: Database, version: Submission) -> list[tuple[int, Any]]:
    """Return the ids and reviews of a version and of the reviewed one before it, as far as they exist.

    A bot that was renamed follows the version that had the same files.
    """
    query = (
        "SELECT id, json FROM reviews JOIN submissions ON id = submission WHERE team = ?1 AND id <= ?2 "
        "AND json != 'null' AND (name = ?3 OR hash IN (SELECT hash FROM submissions WHERE name = ?3)) "
        "ORDER BY id DESC LIMIT 2"
    )
    return [
        (id, json.loads(text)) for id, text in database.rows(query, version.team, version.id, version.name)
    ]
