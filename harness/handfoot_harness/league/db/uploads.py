"""Read and write the times of recent uploads, which limit how often a member may upload."""

from handfoot_harness.league.db.users import User
from handfoot_harness.store.database import Database


def upload_times(database: Database, user: User) -> list[float]:
    """Return the times of the user's recorded uploads, oldest first."""
    return [at for (at,) in database.rows("SELECT at FROM uploads WHERE user = ? ORDER BY at", user.id)]


def add_upload(database: Database, user: User, at: float) -> None:
    database.execute("INSERT INTO uploads VALUES (?, ?)", user.id, at)


def delete_uploads_until(database: Database, moment: float) -> None:
    database.execute("DELETE FROM uploads WHERE at <= ?", moment)
