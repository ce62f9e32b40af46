"""Play the challenges whose side is a bot on a member's own machine."""

from functools import partial
from typing import Final

import trio

from handfoot_harness.league.challenges.games import ChallengeGames, read_games
from handfoot_harness.league.challenges.runner import CANNOT_START
from handfoot_harness.league.db.challenges import (
    Challenge,
    ChallengeState,
    Seat,
    challenge_by_id,
    unfinished_challenges,
)
from handfoot_harness.league.db.starts import count_start
from handfoot_harness.league.folder import League
from handfoot_harness.league.remote.bots import POLL_SECONDS, Purpose, RemoteBots
from handfoot_harness.league.remote.link import RemoteLink
from handfoot_harness.league.service.game_messages import write_game
from handfoot_harness.league.service.grpc_messages import write_challenge
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameSpec
from handfoot_harness.store.games import PLAYED_ONCE
from handfoot_protocol.v1 import league_pb2 as pb

_ABSENCE_SECONDS: Final = 120
"""A challenge is cancelled when its bot has been away for this long."""
_LOOK_SECONDS: Final = 10


class RemoteChallenges:
    """This plays each challenge while its bot is connected. `run` must be running."""

    def __init__(self, league: League, games: ChallengeGames, remote: RemoteBots) -> None:
        self._league, self._games, self._remote = league, games, remote
        self._in_play: set[int] = set()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        absent_since: dict[int, float] = {}
        async with trio.open_nursery() as self._nursery:
            task_status.started()
            while True:
                await trio.sleep(_LOOK_SECONDS)
                now, unfinished = trio.current_time(), await self._league.query(unfinished_challenges)
                absent = [
                    each
                    for each in unfinished
                    if each.seat is Seat.REMOTE and Purpose(challenge=each.id) not in self._remote.links
                ]
                absent_since = {each.id: absent_since.get(each.id, now) for each in absent}
                for each in absent:
                    if now - absent_since[each.id] >= _ABSENCE_SECONDS:
                        await self._games.cancel(each, "Its bot was no longer connected.")

    def start(self, challenge: Challenge, link: RemoteLink, after: int) -> None:
        """Send the games after the first `after`, and play the rest. A lost link forfeits one game."""
        self._nursery.start_soon(self._serve, challenge, link, after)

    async def _serve(self, challenge: Challenge, link: RemoteLink, after: int) -> None:
        while challenge.id in self._in_play:  # with the link that this one replaces
            if link.has_ended:
                return
            await trio.sleep(POLL_SECONDS)
        self._in_play.add(challenge.id)
        try:
            for played in await trio.to_thread.run_sync(read_games, self._league, challenge.game_ids[after:]):
                await link.send(pb.ConnectResponse(game=write_game(played)))
            await self._play(challenge, link)
        except* Exception as errors:  # no challenge may stop the league
            log.warning("Challenge %d is cancelled. %s", challenge.id, next(leaves(errors)))
            await self._games.cancel(challenge, CANNOT_START)
        finally:
            self._in_play.remove(challenge.id)
        if (now := await self._ended(challenge)) is not None:
            await link.send(pb.ConnectResponse(ended=write_challenge(now, self._league.settings)))
            link.leave()

    async def _ended(self, challenge: Challenge) -> Challenge | None:
        now = await self._league.query(challenge_by_id, challenge.id)
        return now if now and now.state is not ChallengeState.PLAYING else None

    async def _play(self, challenge: Challenge, link: RemoteLink) -> None:
        first_deal = challenge.games * await self._league.query(count_start, f"challenge {challenge.id}")
        while missing := self._games.missing(challenge):
            if link.has_ended or await self._ended(challenge):
                return
            if not link.is_free:
                await trio.sleep(POLL_SECONDS)
                continue
            index = challenge.game_ids.index(id := missing[0])
            spec = GameSpec.from_seed(
                challenge.seed,
                self._league.settings.rules,
                number=id,
                pairing=f"0-1{PLAYED_ONCE}",
                deal=first_deal + index,
                swapped=bool(index % 2),
            )
            link.reserve()
            try:
                sides = link, self._league.copy_of(challenge.rival)
                await self._remote.play(sides, spec, partial(self._games.on_event, challenge))
            finally:
                self._games.hub.forget(id)
        await self._games.finish(challenge)
