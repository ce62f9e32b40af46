"""Review the active versions as their games come in, and single games when their owners open them."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Final

import trio

from handfoot import Record
from handfoot.native.evaluator.internal import out_of_reach
from handfoot_harness.bots.processes.supervisor import give_way
from handfoot_harness.executors.workers import LazyWorker, Workers
from handfoot_harness.league.db.reviews import games_at_last_review, store_review
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.folder import League
from handfoot_harness.league.ladder.standings import RatedVersion, Standings
from handfoot_harness.league.reviews.jobs import MAX_GAMES, review_version
from handfoot_harness.league.scheduler import TeamTurns
from handfoot_harness.messages import log
from handfoot_harness.reviews.browser_data import mistakes_json

_HOUR: Final = 3600
_POLL_SECONDS: Final = 1
_MAX_WAITING_PER_TEAM: Final = 8
_GROWTH: Final = 3
"""A version is reviewed again when its games have grown by this factor."""


class Reviewer:
    """This does the reviews in two worker processes, and limits the time that each team's take in an hour."""

    def __init__(self, league: League, standings: Standings, workers: Workers) -> None:
        self._league, self._standings = league, standings
        # At the lowest priority, it takes no time from a bot that is on the clock.
        self._for_versions = LazyWorker(workers, partial(give_way, 19) if league.settings.nice else None)
        self._for_games = LazyWorker(workers)  # a person waits for these
        self._turns = TeamTurns()
        self._spent: defaultdict[int, deque[tuple[float, float]]] = defaultdict(deque)
        self._queues: defaultdict[int, trio.Lock] = defaultdict(trio.Lock)

    async def run(self) -> None:
        """Review the versions that need it, until cancelled."""
        if out_of_reach(self._league.settings.rules):
            return
        reviewed = await self._league.query(games_at_last_review)
        while True:
            due = {
                team: each
                for each in self._standings.snapshot.active
                if (team := each.version.team) and _is_due(each, reviewed) and self._has_time(team)
            }
            if due:
                # First reviews come before longer ones.
                first = [team for team, each in due.items() if each.version.id not in reviewed]
                rated = due[team := self._turns.choose(first or due)]
                reviewed[rated.version.id] = rated.standing.games
                await self._review(team, rated)
            else:
                await trio.sleep(_POLL_SECONDS)

    async def find_mistakes(self, team: int, record: Record, seats: Sequence[int]) -> dict[str, Any]:
        """Return the mistakes of a team's seats in one game, as the card table wants them."""
        if self._queues[team].statistics().tasks_waiting >= _MAX_WAITING_PER_TEAM:
            raise RefusedError(ErrorCode.RATE_LIMITED, "Many of your team's games are being reviewed.")
        async with self._queues[team]:  # so that teams take turns at the worker
            if not self._has_time(team):
                about = (
                    "Your team has used this hour's time for reviews. Try later, or use `handfoot review`."
                )
                return {"mistakes": [], "aboutMistakes": about}
            return dict(await self._call(self._for_games, team, partial(mistakes_json, record, seats)))

    async def _review(self, team: int, rated: RatedVersion) -> None:
        version = rated.version
        try:
            review = await self._call(
                self._for_versions, team, partial(review_version, self._league.folder, version.label)
            )
            await self._league.query(store_review, version, rated.standing.games, review)
        except Exception as error:  # no game may stop the league
            log.warning("%s could not be reviewed. %s", version.label, error)

    async def _call(self, worker: LazyWorker, team: int, job: Callable[[], Any]) -> Any:
        result, seconds = await worker.call(job)
        self._spent[team].append((trio.current_time(), seconds))
        self._turns.charge(team, seconds)
        return result

    def _has_time(self, team: int) -> bool:
        spent = self._spent[team]
        while spent and spent[0][0] < trio.current_time() - _HOUR:
            spent.popleft()
        return sum(seconds for _, seconds in spent) < 60 * self._league.settings.review_minutes_per_hour


def _is_due(rated: RatedVersion, reviewed: dict[int, int]) -> bool:
    before = reviewed.get(rated.version.id, 0)
    return before < MAX_GAMES and rated.standing.games >= min(max(_GROWTH * before, 2), MAX_GAMES)
