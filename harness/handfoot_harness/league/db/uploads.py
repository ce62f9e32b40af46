"""Read and write the times of recent uploads, which limit how often a team may upload."""

from handfoot_harness.store.database import Database


def upload_times(database: Database, team: int) -> list[float]:
    """Return the times of the team's recorded uploads, oldest first."""
    return [at for (at,) in database.rows("SELECT at FROM uploads WHERE team = ? ORDER BY at", team)]


def add_upload(database: Database, team: int, at: float) -> None:
    database.execute("INSERT INTO uploads VALUES (?, ?)", team, at)


def delete_uploads_until(database: Database, moment: float) -> None:
    database.execute("DELETE FROM uploads WHERE at <= ?", moment)
