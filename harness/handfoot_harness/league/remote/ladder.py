"""Give each remote bot that is online its games on the ladder, one at a time."""

import math
from collections import Counter
from typing import Final

import trio

from handfoot_harness.errors import BrokenBotError
from handfoot_harness.league.db.games import game_number
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.folder import League
from handfoot_harness.league.ladder.matchmaking import Pair, pair_of
from handfoot_harness.league.ladder.runner import Ladder
from handfoot_harness.league.ladder.standings import Standings
from handfoot_harness.league.remote.bots import POLL_SECONDS, RemoteBots, Side
from handfoot_harness.league.remote.link import RemoteLink
from handfoot_harness.league.scheduler import SUSPEND_SECONDS
from handfoot_harness.live.hub import Hub
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameSpec
from handfoot_harness.store.games import PLAYED_ONCE
from handfoot_harness.tournament.settings import new_seed

_PATIENCE_SECONDS: Final = 5
"""How long a bot waits for a busy opponent that it has met less than any free one."""
_LOCAL_BOTS_PER_CORE: Final = 8


class RemoteLadder:
    """This pairs each free remote bot with the opponent that it has met least. Sides alternate."""

    def __init__(
        self, league: League, anchor: str, ladder: Ladder, standings: Standings, remote: RemoteBots, hub: Hub
    ) -> None:
        self._league, self._anchor, self._ladder, self._standings = league, anchor, ladder, standings
        self._remote, self._hub = remote, hub
        self._free_since: dict[int, float] = {}
        self._suspended_until: dict[int, float] = {}
        self.local_versions = Counter[int]()
        """The uploaded versions and house bots that are at its tables now."""

    async def run(self) -> None:
        """Play until cancelled. The ladder must be prepared."""
        self._games: Counter[Pair] = self._ladder.deals_at_start.copy()
        async with trio.open_nursery() as nursery:
            while True:
                await trio.sleep(POLL_SECONDS)
                active = [each.version for each in self._standings.snapshot.active]
                links = {each.id: link for each in active if (link := self._remote.link_of(each))}
                for one in sorted(active, key=lambda each: self._free_since.get(each.id, math.inf)):
                    if (
                        one.id in links
                        and links[one.id].is_free
                        and (other := self._choose(one, active, links))
                    ):
                        versions = sorted((one, other), key=lambda each: each.id)
                        nursery.start_soon(
                            self._play, versions, [self._reserve(each, links) for each in versions]
                        )

    def _choose(
        self, one: Submission, active: list[Submission], links: dict[int, RemoteLink]
    ) -> Submission | None:
        now = trio.current_time()
        has_room = self.local_versions.total() < _LOCAL_BOTS_PER_CORE * self._remote.tables.cores

        def met(other: Submission) -> int:
            return self._games[pair_of(one.id, other.id)]

        def is_present(other: Submission) -> bool:
            return other.id in links if other.is_remote else self._suspended_until.get(other.id, now) <= now

        most = self._league.settings.games_per_pairing
        wanted = [each for each in active if each is not one and is_present(each) and met(each) < most]
        free = [each for each in wanted if (links[each.id].is_free if each.is_remote else has_room)]
        waited = now - self._free_since.setdefault(one.id, now)
        if not free:
            return None
        best = min(free, key=lambda each: (met(each), each.name.lower() != self._anchor, not each.is_remote))
        return best if waited >= _PATIENCE_SECONDS or met(best) <= min(map(met, wanted)) + 1 else None

    def _reserve(self, version: Submission, links: dict[int, RemoteLink]) -> Side:
        if not version.is_remote:
            self.local_versions[version.id] += 1
            return self._league.copy_of(version)
        self._free_since.pop(version.id, None)
        links[version.id].reserve()
        return links[version.id]

    async def _play(self, versions: list[Submission], sides: list[Side]) -> None:
        a, b = (each.id for each in versions)
        local = [each.id for each in versions if not each.is_remote]
        deal, swapped = self._ladder.take_deal(), bool(self._games[a, b] % 2)
        # A seed of its own makes sure that no restart or backup can repeat the deal.
        spec = GameSpec.from_seed(
            new_seed(),
            self._league.settings.rules,
            number=game_number(deal, swapped),
            pairing=f"{a}-{b}{PLAYED_ONCE}",
            deal=deal,
            swapped=swapped,
        )
        try:
            if await self._remote.play(sides, spec, self._ladder.on_event):
                self._games[a, b] += 1
        except* BrokenBotError as errors:
            self._suspended_until |= dict.fromkeys(local, trio.current_time() + SUSPEND_SECONDS)
            log.warning("A remote bot's opponent is left out for a while. %s", next(leaves(errors)))
        finally:
            self.local_versions -= Counter(local)
            self._hub.forget(spec.number)
