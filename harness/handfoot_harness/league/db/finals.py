"""Queries for a league's finals: their seeds, their stages and their problems."""

import hashlib
import time
from dataclasses import dataclass, field
from enum import StrEnum

from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed


class Stage(StrEnum):
    ANNOUNCED = "announced"
    CALLED = "called"
    """The organiser has asked for it. It is being played, or is about to be."""
    FINISHED = "finished"


@dataclass(frozen=True, slots=True)
class FinalTournament:
    number: int
    secret_seed: str = field(repr=False)
    announced_at: float
    stage: Stage
    games: int
    """For each pairing, once called."""
    with_house: bool
    problem: str
    """For the organiser: why it was called off or, while it is called, why it is held up."""

    @property
    def seed_hash(self) -> str:
        return hashlib.sha256(self.secret_seed.encode()).hexdigest()

    @property
    def seed(self) -> str | None:
        """Public once the last game is over."""
        return self.secret_seed if self.stage is Stage.FINISHED else None


def all_finals(database: Database) -> list[FinalTournament]:
    """Oldest first. The last is the only one that is not finished."""
    query = "SELECT number, seed, announced_at, state, games, with_house, problem FROM finals ORDER BY number"
    return [
        FinalTournament(number, seed, announced_at, Stage(state), games, bool(with_house), problem)
        for number, seed, announced_at, state, games, with_house, problem in database.rows(query)
    ]


def announce_final(database: Database) -> None:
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


def call_off(database: Database, final: FinalTournament, problem: str) -> None:
    """Its seed was never shown, so its hash still stands."""
    with database.transaction() as connection:
        connection.execute(
            "UPDATE finals SET state = 'announced', problem = ? WHERE number = ? AND state = 'called'",
            (problem, final.number),
        )


def set_problem(database: Database, final: FinalTournament, problem: str) -> None:
    """Record why a called final is held up. An empty text says that it goes on."""
    with database.transaction() as connection:
        connection.execute(
            "UPDATE finals SET problem = ? WHERE number = ? AND state = 'called'", (problem, final.number)
        )


def finish_final(database: Database, final: FinalTournament) -> None:
    with database.transaction() as connection:
        if connection.execute(
            "UPDATE finals SET state = 'finished', problem = '' WHERE number = ? AND state = 'called'",
            [final.number],
        ).rowcount:
            announce_final(database)
