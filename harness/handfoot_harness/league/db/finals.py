"""Read and write the seeds, stages and problems of a league's finals."""

import hashlib
import time
from dataclasses import dataclass, field
from enum import StrEnum

from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed


class Stage(StrEnum):
    """A final is first announced, then called by the organiser, and then finished."""

    ANNOUNCED = "announced"
    CALLED = "called"
    """The organiser has asked for it. It is being played, or is about to be."""
    FINISHED = "finished"


@dataclass(frozen=True, slots=True)
class FinalTournament:
    """A final is a round robin whose deals all come from one seed."""

    number: int
    secret_seed: str = field(repr=False)
    announced_at: float
    stage: Stage
    games: int
    """The number of games for each pairing, once the final is called."""
    with_house: bool
    problem: str
    """This tells the organiser why the final was cancelled, or why it cannot continue."""

    @property
    def seed_hash(self) -> str:
        return hashlib.sha256(self.secret_seed.encode()).hexdigest()

    @property
    def seed(self) -> str | None:
        """Return the seed if the final is over, and None while it is still secret."""
        return self.secret_seed if self.stage is Stage.FINISHED else None


def all_finals(database: Database) -> list[FinalTournament]:
    """Return the finals, oldest first. Only the last one is not finished."""
    query = "SELECT number, seed, announced_at, state, games, with_house, problem FROM finals ORDER BY number"
    return [
        FinalTournament(number, seed, announced_at, Stage(state), games, bool(with_house), problem)
        for number, seed, announced_at, state, games, with_house, problem in database.rows(query)
    ]


def announce_final(database: Database) -> None:
    """Add the next final, with a new secret seed."""
    database.execute(
        "INSERT INTO finals (seed, announced_at, state) VALUES (?, ?, 'announced')", new_seed(), time.time()
    )


def mark_called(database: Database, final: FinalTournament, games: int, *, with_house: bool) -> None:
    database.execute(
        "UPDATE finals SET state = 'called', games = ?, with_house = ?, problem = '' "
        "WHERE number = ? AND state = 'announced'",
        games,
        with_house,
        final.number,
    )


def cancel_final(database: Database, final: FinalTournament, problem: str) -> None:
    """Cancel a final that has not begun. Its seed was never shown, so it is kept for the next attempt."""
    with database.transaction() as connection:
        connection.execute(
            "UPDATE finals SET state = 'announced', problem = ? WHERE number = ? AND state = 'called'",
            (problem, final.number),
        )


def set_problem(database: Database, final: FinalTournament, problem: str) -> None:
    """Record why a called final cannot continue. An empty text means that it continues."""
    with database.transaction() as connection:
        connection.execute(
            "UPDATE finals SET problem = ? WHERE number = ? AND state = 'called'", (problem, final.number)
        )


def finish_final(database: Database, final: FinalTournament) -> None:
    """Mark a final as finished, and announce the next one."""
    with database.transaction() as connection:
        if connection.execute(
            "UPDATE finals SET state = 'finished', problem = '' WHERE number = ? AND state = 'called'",
            [final.number],
        ).rowcount:
            announce_final(database)
