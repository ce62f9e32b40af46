"""Play the games of a final that have a remote bot. Each has a deal of its own, from the final's seed."""

from collections import defaultdict, deque
from dataclasses import dataclass, replace
from typing import Final

import trio

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.executors.base import Block, Executor, WantsMoves, always
from handfoot_harness.league.db.starts import count_start
from handfoot_harness.league.db.submissions import Submission
from handfoot_harness.league.finals.forfeits import forfeited_game
from handfoot_harness.league.folder import League
from handfoot_harness.league.remote.bots import POLL_SECONDS, RemoteBots, Side
from handfoot_harness.league.remote.link import RemoteLink
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, GameSpec, Listener, TableEvent
from handfoot_harness.store.games import PLAYED_ONCE
from handfoot_harness.tournament import schedule
from handfoot_harness.tournament.folder import Run

_OFFLINE: Final = "it was offline for longer than the final waits"


@dataclass(frozen=True)
class WithoutRemoteBots:
    """This executor leaves out the games of remote bots, which `RemoteFinal` plays."""

    executor: Executor
    remote_names: frozenset[str]

    @property
    def slots(self) -> int:
        return self.executor.slots

    def block_size(self, batch: int) -> int:
        return self.executor.block_size(batch)

    async def try_start(self, bot: BotCopy, *, in_process: bool = False) -> int:
        return 1 if bot.name in self.remote_names else await self.executor.try_start(bot)

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        if self.remote_names.isdisjoint(bot.name for bot in block.bots):
            await self.executor.play(block, listener, wants_moves)


class RemoteFinal:
    """This plays each game as soon as its remote bots are free. `versions` has those bots by name."""

    def __init__(
        self,
        league: League,
        remote: RemoteBots,
        run: Run,
        versions: dict[str, Submission],
        listener: Listener,
    ) -> None:
        self._league, self._remote, self._run = league, remote, run
        self._versions, self._listener = versions, listener
        self._waiting: defaultdict[str, deque[Block]] = defaultdict(deque)
        self._seconds_offline = dict.fromkeys(versions, 0.0)
        self._in_play = 0

    async def play(self, number: int) -> None:
        """Play the games that final `number` lacks. One that was interrupted gets another deal."""
        settings = self._run.settings
        self._first_deal = (
            2 * (settings.deals or 0) * await self._league.query(count_start, f"final {number}")
        )
        bots = {
            bot.name: bot for bot in await trio.to_thread.run_sync(self._run.bots, abandon_on_cancel=True)
        }
        for block in schedule.blocks(settings, bots, {row.number for row in self._run.store.rows()}, 1):
            if self._remote_names(block):
                self._waiting[block.pairing].append(block)
        async with trio.open_nursery() as nursery:
            while self._in_play or any(self._waiting.values()):
                for games in sorted(filter(None, self._waiting.values()), key=len, reverse=True):
                    if sides := self._reserve(games[0]):
                        self._in_play += 1
                        nursery.start_soon(self._play_game, games.popleft(), sides)
                await trio.sleep(POLL_SECONDS)
                await self._wait_for_offline_bots()

    def _remote_names(self, block: Block) -> list[str]:
        return [bot.name for bot in block.bots if bot.name in self._versions]

    def _reserve(self, block: Block) -> list[Side]:
        links: dict[str, RemoteLink] = {}
        for name in self._remote_names(block):
            if not ((link := self._remote.link_of(self._versions[name])) and link.is_free):
                return []
            links[name] = link
        for link in links.values():
            link.reserve()
        return [links.get(bot.name, bot) for bot in block.bots]

    async def _play_game(self, block: Block, sides: list[Side]) -> None:
        if not await self._remote.play(sides, self._spec(block), self._on_event, is_final=True):
            self._waiting[block.pairing].appendleft(block)
        self._in_play -= 1

    async def _wait_for_offline_bots(self) -> None:
        """Count the time for which each bot is awaited, and forfeit its games once that is over the limit."""
        for name, version in self._versions.items():
            if (link := self._remote.link_of(version)) and (link.is_ready or link.is_playing):
                continue
            self._seconds_offline[name] += POLL_SECONDS
            if self._seconds_offline[name] >= self._league.settings.remote_wait:
                await self._forfeit(name)

    async def _forfeit(self, name: str) -> None:
        own = [games for games in self._waiting.values() if games and name in self._remote_names(games[0])]
        if own:
            log.warning("%s is offline, so it forfeits the rest of the final.", name)
        for games in own:
            while games:
                block = games.popleft()
                gone = [
                    each
                    for each in self._remote_names(block)
                    if self._seconds_offline[each] + 2 * POLL_SECONDS >= self._league.settings.remote_wait
                ]
                loser = gone[block.swapped % len(gone)]  # two that are both away lose in turn
                self._run.add(forfeited_game(block, self._spec(block), loser, _OFFLINE))
                await trio.lowlevel.checkpoint()

    def _spec(self, block: Block) -> GameSpec:
        ((number, deal),) = block.games
        played_once = replace(block, pairing=f"{block.pairing}{PLAYED_ONCE}")
        return played_once.spec(number, self._first_deal + 2 * deal + block.swapped)

    def _on_event(self, event: TableEvent) -> None:
        if isinstance(event, GameEnded):
            self._run.add(event.played)
        self._listener(event)
