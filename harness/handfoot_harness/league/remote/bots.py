"""Keep track of the remote bots that are connected, and play single games with them."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Final, TypeAlias

import trio

from handfoot_harness.bots.sources.copies import BotCopy, keep
from handfoot_harness.league.bot_logs.visibility import without_secrets
from handfoot_harness.league.db.submissions import Submission, active_versions
from handfoot_harness.league.db.users import User, all_users
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.folder import League
from handfoot_harness.league.remote.link import Pace, RemoteLink
from handfoot_harness.league.service.game_messages import write_game
from handfoot_harness.league.waiting_tables import WaitingTables
from handfoot_harness.model.games import GameSpec, Listener, PlayedGame
from handfoot_harness.referee.players import Player
from handfoot_harness.rpc.call import Call
from handfoot_protocol.v1 import league_pb2 as pb

Side: TypeAlias = RemoteLink | BotCopy

POLL_SECONDS: Final = 0.2
"""How often free remote bots are given a game."""
_CHALLENGES_PER_TEAM: Final = 2
"""The streams that a team may have at once, beside one for each of its bots on the ladder."""
_CHECK_SECONDS: Final = 1


@dataclass(frozen=True, slots=True)
class Purpose:
    """A link is for a version on the ladder, or for a challenge. Each has at most one link."""

    version: int = 0
    challenge: int = 0


class RemoteBots:
    """This holds every open link. `run` must be running."""

    def __init__(self, league: League, tables: WaitingTables) -> None:
        self._league, self.tables, self._pace = league, tables, Pace()
        self.links: dict[Purpose, RemoteLink] = {}

    def online(self) -> frozenset[int]:
        return frozenset(each.version for each in self.links if each.version)

    def link_of(self, version: Submission) -> RemoteLink | None:
        return self.links.get(Purpose(version=version.id))

    @contextmanager
    def open_link(
        self, call: Call, user: User, purpose: Purpose, name: str, hash: str
    ) -> Iterator[RemoteLink]:
        """Yield a new link, in place of any earlier one: after a cut, that may not have been noticed yet."""
        others = [key for key, each in self.links.items() if each.user.team == user.team and key != purpose]
        if purpose.challenge and sum(bool(key.challenge) for key in others) >= _CHALLENGES_PER_TEAM:
            raise RefusedError(
                ErrorCode.RATE_LIMITED,
                f"Your team is playing {_CHALLENGES_PER_TEAM} challenges with --bot already. Wait for one.",
            )
        if earlier := self.links.get(purpose):
            earlier.end(reason=f"{name} has connected from somewhere else.")
        clock = self.tables.arena.server.clock
        link = self.links[purpose] = RemoteLink(
            call, user, name, hash, self._league.settings, clock, self._pace
        )
        try:
            yield link
        finally:
            link.end()
            if self.links.get(purpose) is link:
                del self.links[purpose]

    async def run(self) -> None:
        """End the links whose token was revoked, or whose version has left the ladder, until cancelled."""
        while True:
            await trio.sleep(_CHECK_SECONDS)
            if links := dict(self.links):
                tokens = {(each.team, each.token_hash) for each in await self._league.query(all_users)}
                active = {each.id for each in await self._league.query(active_versions)}
                for purpose, link in links.items():
                    if (link.user.team, link.user.token_hash) not in tokens:
                        link.end(ErrorCode.UNKNOWN_TOKEN, "Your token was revoked, or your team has changed.")
                    elif purpose.version and purpose.version not in active:
                        link.leave(f"{link.name} was replaced by another version, or retired.")

    async def play(
        self, sides: Sequence[Side], spec: GameSpec, listener: Listener, *, is_final: bool = False
    ) -> PlayedGame | None:
        """Play a game between a pairing's two sides, whose links are reserved. Each is sent the result.

        Return None if a link was lost before the cards were dealt. In a final, the records give a
        bot's name without its version, and one of the league's that cannot start forfeits.
        """
        links = [side for side in sides if isinstance(side, RemoteLink)]
        async with AsyncExitStack() as stack:
            teams: dict[int, list[Player]] = {
                sides.index(link): stack.enter_context(link.players()) for link in links
            }
            for place, side in enumerate(sides):
                if isinstance(side, BotCopy):
                    players = self.tables.players(side, spec.rules.players // 2, may_forfeit=is_final)
                    teams[place] = await stack.enter_async_context(players)
            if not all(link.is_ready for link in links):
                return None
            seats = [teams[(seat + spec.swapped) % 2][seat // 2] for seat in range(spec.rules.players)]
            for player in seats if is_final else ():
                player.name = player.name.partition("@")[0]
            [played] = await self.tables.arena.play_seated(
                seats, [spec], self._league.settings.time, listener
            )
            for link in links:
                own = [seat for seat, player in enumerate(seats) if player in teams[sides.index(link)]]
                link.post(pb.ConnectResponse(game=write_game(without_secrets(played, own))))
        return played


def store_placeholder(league: League, hash: str) -> str:
    """Store a note in place of a remote version's files, and return its hash, which is the version's.

    So no upload can have the same hash, and backups and finals can copy every version alike.
    """
    staged = Path(tempfile.mkdtemp(dir=league.bots, prefix="."))
    (staged / "remote.txt").write_text(f"This bot plays from its owner's machine. Its hash is {hash}.\n")
    return keep(staged, league.bots)
