"""Read and write challenges, which are a few unrated games between a team's side and an active bot."""

import time
from dataclasses import dataclass, field
from enum import StrEnum

from handfoot_harness.league.db.submissions import Submission, submissions_by_ids
from handfoot_harness.model.game_ids import GameId
from handfoot_harness.store.database import Database
from handfoot_harness.tournament.settings import new_seed


class Seat(StrEnum):
    """This says who plays the team's side."""

    VERSION = "version"
    """One of its uploaded versions."""
    PERSON = "person"
    """A member, in a browser."""
    REMOTE = "remote"
    """A bot on a member's own machine."""


class ChallengeState(StrEnum):
    PLAYING = "playing"
    """It is being played, or waits for its turn."""
    OVER = "over"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Challenge:
    id: int
    team: int
    seat: Seat
    name: str
    """What the records call the team's side."""
    own: Submission | None
    rival: Submission
    games: int
    state: ChallengeState
    problem: str
    """Why it was cancelled."""
    asked_at: float
    seed: str = field(repr=False)

    def game_id(self, number: int) -> int:
        """Return the id of its game with this number, from 1."""
        return int(GameId(number, challenge=self.id))

    @property
    def game_ids(self) -> range:
        return range(self.game_id(1), self.game_id(self.games) + 1)


def add_challenge(
    database: Database,
    team: int,
    seat: Seat,
    name: str,
    own: Submission | None,
    rival: Submission,
    games: int,
) -> Challenge:
    statement = "INSERT INTO challenges VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 'playing', '', ?, ?)"
    values = team, seat, name, own and own.id, rival.id, games, games, time.time(), new_seed()
    return _select(database, "id = ?", database.execute(statement, *values).lastrowid)[0]


def finish_challenge(database: Database, challenge: Challenge) -> None:
    database.execute("UPDATE challenges SET state = 'over' WHERE id = ? AND state = 'playing'", challenge.id)


def cancel_challenge(database: Database, challenge: Challenge, problem: str, charged: int) -> None:
    """Cancel an unfinished challenge. Only `charged` of its games then count against the allowance."""
    database.execute(
        "UPDATE challenges SET state = 'cancelled', problem = ?, charged = min(games, ?) "
        "WHERE id = ? AND state = 'playing'",
        *(problem, charged, challenge.id),
    )


def challenge_by_id(database: Database, id: int) -> Challenge | None:
    return next(iter(_select(database, "id = ?", min(id, 2**63 - 1))), None)


def unfinished_challenges(database: Database) -> list[Challenge]:
    return _select(database, "state = 'playing' ORDER BY id")


def latest_challenges(database: Database, team: int, limit: int) -> list[Challenge]:
    return _select(database, "team = ? ORDER BY asked_at DESC LIMIT ?", team, limit)


def charges_since(database: Database, team: int, moment: float) -> list[tuple[float, int]]:
    """Return the time and the charged games of each challenge that a team has asked for, oldest first."""
    query = "SELECT asked_at, charged FROM challenges WHERE team = ? AND asked_at > ? ORDER BY asked_at"
    return list(database.rows(query, team, moment))


def _select(database: Database, clauses: str, *values: object) -> list[Challenge]:
    columns = "own, rival, id, team, seat, name, games, state, problem, asked_at, seed"
    rows = list(database.rows(f"SELECT {columns} FROM challenges WHERE {clauses}", *values))
    ids = {id for row in rows for id in row[:2] if id}
    versions = {each.id: each for each in submissions_by_ids(database, *ids)}
    return [
        Challenge(
            id,
            team,
            Seat(seat),
            name,
            versions.get(own),
            versions[rival],
            games,
            ChallengeState(state),
            *rest,
        )
        for own, rival, id, team, seat, name, games, state, *rest in rows
    ]
