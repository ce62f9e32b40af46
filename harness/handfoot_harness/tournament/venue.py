"""Where blocks of games are played: on this machine, or on a cluster's workers."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from handfoot import Rules
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.referee.arena import Arena, ArenaOptions, open_arena
from handfoot_harness.referee.bridge import Bridge
from handfoot_harness.referee.clock import TimeControl
from handfoot_harness.referee.games import Listener, Setup


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """Games of one pairing on different deals, all with the bots on the same sides."""

    bots: tuple[BotCopy, BotCopy]
    """The first is team 0, unless `swapped`."""
    pairing: str
    swapped: bool
    games: tuple[tuple[int, int], ...]
    """Each game's number and deal."""
    rules: Rules
    seed: str
    time: TimeControl
    batch: int = 1

    async def play_in(self, arena: Arena, listener: Listener) -> None:
        teams = self.bots[::-1] if self.swapped else self.bots
        for start in range(0, len(self.games), self.batch):
            setups = [
                Setup.from_seed(
                    self.seed,
                    self.rules,
                    number=number,
                    pairing=self.pairing,
                    deal=deal,
                    swapped=self.swapped,
                )
                for number, deal in self.games[start : start + self.batch]
            ]
            await arena.play(teams, setups, self.time, listener)


class Venue(Protocol):
    @property
    def bridge(self) -> Bridge:
        """For serving watchers."""

    @property
    def slots(self) -> int:
        """How many blocks to have in play at once."""

    def block_size(self, batch: int) -> int:
        """How many deals a block should have."""

    async def try_start(self, bot: BotCopy) -> int:
        """As `Arena.try_start`."""

    async def play(self, block: Block, listener: Listener) -> None:
        """The listener gets one `GameEnded` for each game."""


@dataclass(frozen=True)
class LocalVenue:
    arena: Arena
    slots: int

    @property
    def bridge(self) -> Bridge:
        return self.arena.bridge

    def block_size(self, batch: int) -> int:
        return batch

    async def try_start(self, bot: BotCopy) -> int:
        return await self.arena.try_start(bot)

    async def play(self, block: Block, listener: Listener) -> None:
        await block.play_in(self.arena, listener)


@asynccontextmanager
async def open_local_venue(options: ArenaOptions, jobs: int) -> AsyncIterator[LocalVenue]:
    async with open_arena(replace(options, idle_limit=40 + 4 * jobs)) as arena:
        yield LocalVenue(arena, jobs)
