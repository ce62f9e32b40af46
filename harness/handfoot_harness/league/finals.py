"""A league's finals, and the promise that goes before each: the hash of its seed.

The next final's seed is always drawn already. So its hash is public before anyone knows the bots.
"""

import hashlib
import time
from dataclasses import dataclass, field
from enum import StrEnum

from handfoot_harness.errors import UsageError
from handfoot_harness.league.deadline import freeze_now, read_deadline, show_time
from handfoot_harness.league.submissions import select
from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import RunSettings, new_seed

GAME_BASE = 10**9
"""Watchers and the pages call game n of final f number f × this + n, apart from the ladder's games."""


class Stage(StrEnum):
    ANNOUNCED = "announced"
    CALLED = "called"
    """The organiser has asked for it. It is being played, or is about to be."""
    FINISHED = "finished"


@dataclass(frozen=True, slots=True)
class Final:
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


def all_finals(ledger: Database) -> list[Final]:
    """Oldest first. The last is the only one that is not finished."""
    query = "SELECT number, seed, announced_at, state, games, with_house, problem FROM finals ORDER BY number"
    return [
        Final(number, seed, announced_at, Stage(state), games, bool(with_house), problem)
        for number, seed, announced_at, state, games, with_house, problem in ledger.rows(query)
    ]


def deciding_final(ledger: Database) -> Final | None:
    """The last finished final, unless submissions have been open since, or another has been called."""
    *finished, following = all_finals(ledger)
    deadline = read_deadline(ledger)
    stands = (
        following.stage is Stage.ANNOUNCED and deadline is not None and deadline <= following.announced_at
    )
    return finished[-1] if finished and stands else None


def announce_final(ledger: Database) -> None:
    ledger.row(
        "INSERT INTO finals (seed, announced_at, state) VALUES (?, ?, 'announced')", new_seed(), time.time()
    )


def call_final(ledger: Database, games: int, *, with_house: bool) -> Final:
    """Freezes submissions. A final that was called and is not finished goes on as it was called."""
    RunSettings(games=games)  # refuses a number out of range
    final = all_finals(ledger)[-1]
    if final.stage is Stage.CALLED:
        return final
    deadline = read_deadline(ledger)
    if deadline is not None and deadline > time.time():
        raise UsageError(
            f"Submissions are open until {show_time(deadline)}. Call the final after that, "
            "or close them now with `handfoot league freeze`."
        )
    playing = select(ledger, "state IN ('waiting', 'active')")
    if not any(each.user for each in playing):
        raise UsageError("No member has a bot in the league yet, so there is no final to play.")
    if len({each.name for each in playing if each.user or with_house}) < 2:
        raise UsageError("A final needs two bots. Wait for another, or let the house bots play.")
    freeze_now(ledger)
    with ledger.transaction() as connection:
        connection.execute(
            "UPDATE finals SET state = 'called', games = ?, with_house = ?, problem = '' "
            "WHERE number = ? AND state = 'announced'",
            (games, with_house, final.number),
        )
    return all_finals(ledger)[final.number - 1]


def call_off(ledger: Database, final: Final, problem: str) -> None:
    """Its seed was never shown, so its hash still stands."""
    with ledger.transaction() as connection:
        connection.execute(
            "UPDATE finals SET state = 'announced', problem = ? WHERE number = ? AND state = 'called'",
            (problem, final.number),
        )


def set_problem(ledger: Database, final: Final, problem: str) -> None:
    """Record why a called final is held up. An empty text says that it goes on."""
    with ledger.transaction() as connection:
        connection.execute(
            "UPDATE finals SET problem = ? WHERE number = ? AND state = 'called'", (problem, final.number)
        )


def finish_final(ledger: Database, final: Final) -> None:
    with ledger.transaction() as connection:
        if connection.execute(
            "UPDATE finals SET state = 'finished', problem = '' WHERE number = ? AND state = 'called'",
            [final.number],
        ).rowcount:
            announce_final(ledger)
