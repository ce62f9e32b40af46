"""Work out from the stored games how far an attempt at a milestone has come."""

from dataclasses import dataclass
from typing import Final

from handfoot_harness.league.db.games import public_games
from handfoot_harness.league.db.milestones import SETS, Attempt, AttemptState, attempts_of_team
from handfoot_harness.league.folder import League
from handfoot_harness.ratings.head_to_head import elo_difference
from handfoot_harness.ratings.scale import score_of
from handfoot_harness.ratings.tally import PairingTally
from handfoot_harness.store.database import Database
from handfoot_harness.store.games import GameStore

_ATTEMPTS_SHOWN: Final = 5


@dataclass(frozen=True, slots=True)
class SetResult:
    """This is the result so far of one set of games, from the member's side. Only whole deals count."""

    wins: int
    draws: int
    losses: int
    faults: int
    low: float
    high: float
    """`low` and `high` are the ends of the score's 95% interval."""

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / self.games


@dataclass(frozen=True, slots=True)
class AttemptProgress:
    """This holds an attempt together with its results so far."""

    attempt: Attempt
    sets: list[SetResult]
    """The sets that have begun."""

    @property
    def finished_sets(self) -> list[SetResult]:
        return [each for each in self.sets if each.games == self.attempt.milestone.games]

    @property
    def has_passed(self) -> bool | None:
        """Return what the games decide, or None if more must be played."""
        if any(each.score < self.attempt.milestone.score for each in self.finished_sets):
            return False
        return True if len(self.finished_sets) == SETS else None


def read_progress(store: GameStore, attempt: Attempt) -> AttemptProgress:
    sets = []
    for deals in map(attempt.deals, range(SETS)):
        tally = PairingTally(attempt.version.label, attempt.milestone.opponent.label)
        for row in public_games(store, range(2 * deals.start + 1, 2 * deals.stop + 1)):
            tally.add(round(2 * row.score), row.deal, fault=row.fault)
        if any(tally.games):
            sets.append(_set_result(tally))
    return AttemptProgress(attempt, sets)


def progress_of_team(database: Database, league: League, team: int) -> list[AttemptProgress]:
    """Return the team's latest attempts at each milestone, oldest first. A pass is always included."""
    by_name: dict[str, list[Attempt]] = {}
    for attempt in attempts_of_team(database, team):
        if attempt.state is not AttemptState.CANCELLED:
            by_name.setdefault(attempt.milestone.name, []).append(attempt)
    if not by_name:
        return []
    with GameStore.open(league.milestones_folder) as store:
        return [
            read_progress(store, attempt)
            for attempts in by_name.values()
            for attempt in attempts
            if attempt.state in (AttemptState.PASSED, AttemptState.PLAYING)
            or attempt in attempts[-_ATTEMPTS_SHOWN:]
        ]


def _set_result(tally: PairingTally) -> SetResult:
    losses, draws, wins = tally.games
    score, difference = (wins + draws / 2) / sum(tally.games), elo_difference(tally.sample)
    low, high = (score_of(difference.elo + side * difference.elo95) for side in (-1, 1))
    faults = sum(count for (name, _), count in tally.faults.items() if name == tally.a)
    return SetResult(wins, draws, losses, faults, min(low, score), max(high, score))
