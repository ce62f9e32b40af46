"""Count how often a series of games with a remote bot has been started, so that no deal is dealt twice."""

from handfoot_harness.store.database import Database


def count_start(database: Database, series: str) -> int:
    """Record a start of a series, such as "final 1", and return how many there were before it."""
    with database.transaction():
        database.execute(
            "INSERT INTO starts VALUES (?, 0) ON CONFLICT DO UPDATE SET count = count + 1", series
        )
        return int(database.row("SELECT count FROM starts WHERE series = ?", series)[0])
