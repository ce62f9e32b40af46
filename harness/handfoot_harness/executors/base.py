"""Where blocks of games are played: on this machine, or on a cluster's workers."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import Final, Protocol

import trio

from handfoot import Rules
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.errors import UsageError
from handfoot_harness.machine import bot_process_limit, open_file_advice, usable_cores
from handfoot_harness.model.games import GameSpec, Listener
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.printing import quantity
from handfoot_harness.referee.arena import Arena, ArenaOptions, open_arena
from handfoot_harness.rpc.bridge import Bridge

MOST_JOBS: Final = 512
_MOST_JOBS_BY_DEFAULT: Final = 32
# Four seats in play, and as many idle processes for each side of the deal.
_PROCESSES_PER_TABLE: Final = 12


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
                GameSpec.from_seed(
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


class Executor(Protocol):
    @property
    def bridge(self) -> Bridge:
        """For serving watchers."""

    @property
    def slots(self) -> int:
        """How many blocks to have in play at once. It changes as a cluster's workers come and go."""

    def block_size(self, batch: int) -> int:
        """How many deals a block should have."""

    async def try_start(self, bot: BotCopy) -> int:
        """As `Arena.try_start`."""

    async def play(self, block: Block, listener: Listener) -> None:
        """The listener gets one `GameEnded` for each game."""


@dataclass(frozen=True)
class LocalExecutor:
    arena: Arena
    slots: int
    _trials: trio.CapacityLimiter = field(
        default_factory=lambda: trio.CapacityLimiter(max(bot_process_limit() // 3, 1)), init=False
    )

    @property
    def bridge(self) -> Bridge:
        return self.arena.bridge

    def block_size(self, batch: int) -> int:
        return batch

    async def try_start(self, bot: BotCopy) -> int:
        async with self._trials:
            return await self.arena.try_start(bot)

    async def play(self, block: Block, listener: Listener) -> None:
        await block.play_in(self.arena, listener)


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise UsageError(f"--jobs needs a number from 1 to {MOST_JOBS}; got {jobs}.")


@asynccontextmanager
async def open_executor(
    options: ArenaOptions, *, jobs: int | None = None, cluster: str | None = None
) -> AsyncIterator[Executor]:
    """`jobs` is the number of tables. `cluster` is a Dask scheduler's address, or `local`."""
    check_jobs(jobs)
    cores = usable_cores()
    if jobs and jobs > cores and cluster in (None, "local"):
        options.notify(
            f"Warning: --jobs {jobs} is more than this machine's {quantity(cores, 'core')} can time fairly. "
            "Bots that think will wait for a core, on their own clocks."
        )
    tables = jobs or min(cores, _MOST_JOBS_BY_DEFAULT)
    if cluster is None:
        processes = bot_process_limit()
        if tables > (most := max(processes // _PROCESSES_PER_TABLE, 1)):
            options.notify(f"Playing at {quantity(most, 'table')} instead of {tables}. {open_file_advice()}")
            tables = most
        idle_limit = min(40 + 4 * tables, processes - 4 * tables, processes * 2 // 3)
        async with open_arena(replace(options, idle_limit=max(idle_limit, 0))) as arena:
            yield LocalExecutor(arena, tables)
        return

    if not find_spec("distributed"):
        raise UsageError(
            "--cluster needs Dask. Install handfoot with its extra: pip install 'handfoot[cluster]'"
        )
    from handfoot_harness.executors.dask import open_cluster

    if options.sandbox:
        options.notify(f"The sandbox is on for every worker. {options.sandbox}")
    most_tables = None if cluster == "local" else jobs
    async with open_cluster(cluster, options, local_workers=tables, most_tables=most_tables) as executor:
        yield executor


async def play_all(executor: Executor, blocks: Iterable[Block], listener: Listener) -> None:
    """Keep the venue full. A block is taken from `blocks` only when there is room for it."""
    waiting, playing = iter(blocks), 0
    ended = trio.Event()

    async def play(block: Block) -> None:
        nonlocal playing
        await executor.play(block, listener)
        playing -= 1
        ended.set()

    async with trio.open_nursery() as nursery:
        while True:
            while playing >= executor.slots:
                ended = trio.Event()
                with trio.move_on_after(1):
                    await ended.wait()
            if (block := next(waiting, None)) is None:
                return
            playing += 1
            nursery.start_soon(play, block)
