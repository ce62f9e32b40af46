"""Read and write the seeds, stages and problems of a league's finals."""

import hashlib
import hmac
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
    is_from_backup: bool
    """This league is a backup that has not run yet, so the original may have published the seed."""
    earlier_hash: str
    reseeded_at: float | None
    """When the seed with `earlier_hash` was replaced, because the league was restored from a backup."""
    top: int | None
    """If only the ladder's best bots play, their number."""
    is_held: bool
    """Whether its games and results are kept from everybody but the organiser."""

    @property
    def seed_hash(self) -> str:
        return hashlib.sha256(self.secret_seed.encode()).hexdigest()

    @property
    def seed(self) -> str | None:
        """Return the seed if the final is over and public, and None while it is still secret."""
        return self.secret_seed if self.stage is Stage.FINISHED and not self.is_held else None

    @property
    def projector_path(self) -> str:
        """Return the path of the organiser's view. Nobody can work it out until the seed is published."""
        return f"/projector/{hmac.digest(self.secret_seed.encode(), b'projector', 'sha256').hex()[:24]}"


def all_finals(database: Database) -> list[FinalTournament]:
    """Return the finals, oldest first. Only the last one is not finished."""
    query = (
        "SELECT number, seed, announced_at, state, games, with_house, problem, is_from_backup, "
        "earlier_hash, reseeded_at, top, is_held FROM finals ORDER BY number"
    )
    return [
        FinalTournament(
            number,
            seed,
            at,
            Stage(state),
            games,
            bool(house),
            problem,
            bool(backup),
            old,
            since,
            top,
            bool(held),
        )
        for number, seed, at, state, games, house, problem, backup, old, since, top, held in database.rows(
            query
        )
    ]


def announce_final(database: Database) -> None:
    """Add the next final, with a new secret seed."""
    database.execute(
        "INSERT INTO finals (seed, announced_at, state) VALUES (?, ?, 'announced')", new_seed(), time.time()
    )


def mark_as_backup(database: Database, *, is_backup: bool = True) -> None:
    database.execute("UPDATE finals SET is_from_backup = ? WHERE state != 'finished'", is_backup)


def replace_seed(database: Database, final: FinalTournament) -> None:
    """Draw a new seed for a final that has not begun, and keep the hash of the one that it replaces."""
    database.execute(
        "UPDATE finals SET seed = ?, earlier_hash = ?, reseeded_at = ?, is_from_backup = 0 "
        "WHERE number = ? AND seed = ?",
        *(new_seed(), final.seed_hash, time.time(), final.number, final.secret_seed),
    )


def mark_called(
    database: Database,
    final: FinalTournament,
    games: int,
    *,
    with_house: bool,
    top: int | None = None,
    hold: bool = False,
) -> None:
    database.execute(
        "UPDATE finals SET state = 'called', games = ?, with_house = ?, top = ?, is_held = ?, problem = '' "
        "WHERE number = ? AND state = 'announced'",
        games,
        with_house,
        top,
        hold,
        final.number,
    )


def cancel_final(database: Database, final: FinalTournament, problem: str) -> None:
    """Cancel a final that has not begun. Its seed was never shown, so it is kept for the next attempt."""
    with database.transaction() as connection:
        connection.execute(
            "UPDATE finals SET state = 'announced', is_held = 0, problem = ? "
            "WHERE number = ? AND state = 'called'",
            (problem, final.number),
        )


def mark_revealed(database: Database, final: FinalTournament) -> None:
    database.execute("UPDATE finals SET is_held = 0 WHERE number = ?", final.number)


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
