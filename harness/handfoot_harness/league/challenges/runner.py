"""Play the challenges of uploaded versions, at the tables that the ladder and the milestones also use."""

from functools import partial
from typing import Final

import trio

from handfoot_harness.errors import BrokenBotError
from handfoot_harness.executors.base import Block, Executor
from handfoot_harness.league.challenges.games import ChallengeGames
from handfoot_harness.league.db.challenges import (
    Challenge,
    ChallengeState,
    challenge_by_id,
    unfinished_challenges,
)
from handfoot_harness.league.folder import League
from handfoot_harness.league.scheduler import SESSION_SECONDS, Session, TeamTurns
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.messages import log

CANNOT_START: Final = "A bot could not be started. The organiser's log has the cause."


class ChallengeRunner:
    """This plays each team's oldest challenge for a few seconds at a time. Teams get equal time."""

    def __init__(self, league: League, games: ChallengeGames, executor: Executor) -> None:
        self._league, self._games, self._executor = league, games, executor
        self._turns = TeamTurns()
        self._busy_teams: set[int] = set()

    async def next_session(self) -> Session | None:
        busy = set(self._busy_teams)  # one that ends while the database is being read may still be listed
        oldest: dict[int, Challenge] = {}
        for challenge in await self._league.query(unfinished_challenges):
            if challenge.own and challenge.team not in busy:
                oldest.setdefault(challenge.team, challenge)
        if not oldest:
            return None
        self._busy_teams.add(team := self._turns.choose(oldest))
        return partial(self._play_session, oldest[team])

    async def _play_session(self, challenge: Challenge) -> None:
        began = trio.current_time()
        try:
            for id in self._games.missing(challenge):
                is_late = trio.current_time() > began + SESSION_SECONDS
                if is_late or await self._is_cancelled(challenge):
                    return
                await self._play(challenge, id)
            await self._games.finish(challenge)
        except* BrokenBotError as errors:
            log.warning("Challenge %d is cancelled. %s", challenge.id, next(leaves(errors)))
            await self._games.cancel(challenge, CANNOT_START)
        finally:
            self._busy_teams.remove(challenge.team)
            self._turns.charge(challenge.team, trio.current_time() - began)

    async def _is_cancelled(self, challenge: Challenge) -> bool:
        now = await self._league.query(challenge_by_id, challenge.id)
        return not (now and now.state is ChallengeState.PLAYING)

    async def _play(self, challenge: Challenge, id: int) -> None:
        """Play one game. Its cards are those that a match with the challenge's seed would have."""
        assert challenge.own
        deal, swapped = divmod(challenge.game_ids.index(id), 2)
        block = Block(
            bots=(self._league.copy_of(challenge.own), self._league.copy_of(challenge.rival)),
            pairing="0-1",
            swapped=bool(swapped),
            games=((id, deal),),
            rules=self._league.settings.rules,
            seed=challenge.seed,
            time=self._league.settings.time,
            adjust_luck=True,
        )
        try:
            await self._executor.play(block, partial(self._games.on_event, challenge))
        finally:
            self._games.hub.forget(id)
