"""Queries for the times of recent uploads, which limit how often a member may upload."""

from handfoot_harness.league.db.users import User
from handfoot_harness.store.database import Database


def upload_times(ledger: Database, user: User) -> list[float]:
    """Return the times of the user's recorded uploads, oldest first."""
    return [at for (at,) in ledger.rows("SELECT at FROM uploads WHERE user = ? ORDER BY at", user.id)]


def add_upload(ledger: Database, user: User, at: float) -> None:
    ledger.execute("INSERT INTO uploads VALUES (?, ?)", user.id, at)


def delete_uploads_until(ledger: Database, moment: float) -> None:
    ledger.execute("DELETE FROM uploads WHERE at <= ?", moment)
