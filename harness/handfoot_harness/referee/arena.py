"""Build and start bots, and play their games. The bots are processes that connect over gRPC."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import trio

from handfoot import PARTNERS, Rules
from handfoot_bot.internal import GUARD_VARIABLE
from handfoot_harness.bots.builds.build_cache import cache_folder
from handfoot_harness.bots.builds.builder import Builder, failure_message
from handfoot_harness.bots.processes.supervisor_client import SupervisorClient, open_supervisor
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sandbox.launcher import SandboxLauncher, open_sandbox_launcher
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.machine.resources import usable_cores
from handfoot_harness.messages import log
from handfoot_harness.referee.base_arena import BaseArena
from handfoot_harness.referee.players import Player, start_player
from handfoot_harness.referee.server import BotServer, open_bot_server


@dataclass(frozen=True, kw_only=True)
class ArenaOptions:
    """These options say how an arena builds and starts bots, and how many it keeps between games."""

    rules: Rules = PARTNERS
    """A bot that is too old for these rules is refused when it says hello."""
    start_seconds: float = 60.0
    """The time for a process to say hello. It gets a third of this to acknowledge a game's start or end."""
    idle_limit: int = 48
    """The most processes that are kept between games."""
    starts_at_once: int = field(default_factory=usable_cores)
    niceness: int = 0
    """How far builds, bots and workers give way to this process, as with `nice`."""
    cache: Path = field(default_factory=cache_folder)
    sandbox: SandboxLimits | None = None
    """Confines builds and bots. `open_arena` raises `SandboxError` if this machine cannot."""
    guards_batches: bool = False
    """Make a batch fail wherever it might differ from single games. See `BaseArena`."""


class Arena(BaseArena):
    """Plays games between bots that are processes and connect over gRPC. `open_arena` makes one."""

    def __init__(
        self,
        options: ArenaOptions,
        supervisor_client: SupervisorClient,
        launcher: SandboxLauncher | None,
        server: BotServer,
        nursery: trio.Nursery,
    ) -> None:
        super().__init__(options.start_seconds, options.idle_limit, guards_batches=options.guards_batches)
        self.options, self.server = options, server
        self.supervisor = supervisor_client
        self.builder = Builder(supervisor_client, options.cache, launcher)
        self._starter, self._nursery = launcher or supervisor_client, nursery
        # A start uses a whole core, and many at once would eat into the clocks of bots in play.
        self._starting = trio.Semaphore(options.starts_at_once)

    async def start(self, bot: BotCopy) -> Player:
        """Start a process. A failed build raises `BrokenBotError`; a failed start sets the seat's fault."""
        program = await self.builder.program(bot)
        if self.options.guards_batches:
            environment = {**program.launch.environment, GUARD_VARIABLE: "1"}
            program = replace(program, launch=replace(program.launch, environment=environment))
        async with self._turn_to_start():
            player = await start_player(
                bot.name,
                bot.hash,
                program,
                self._starter,
                self.server,
                self.server.clock,
                self.options.start_seconds,
            )
        if player.seat.fault and isinstance(self._starter, SandboxLauncher):
            try:
                await self._starter.probe()  # so that no bot forfeits for the machine's fault
            except BaseException:
                player.dismiss()
                raise
        return player

    async def start_or_raise(self, bot: BotCopy) -> Player:
        """Raise `BrokenBotError` unless the bot builds and says hello."""
        player = await self.start(bot)
        if fault := await player.end_if_faulted():
            assert player.process
            headline = f"{bot.name} cannot start: {fault.detail}."
            raise BrokenBotError(failure_message(headline, player.process.launch, player.take_usage().output))
        return player

    def release_idle_players(self) -> None:
        """Ask the processes that are kept between games to exit."""
        for player in self._idle.take_all():
            self._nursery.start_soon(player.leave)

    def _count_pauses(self) -> int:
        return self.server.clock.pauses

    def _retire(self, player: Player) -> None:
        self._nursery.start_soon(player.leave)

    @asynccontextmanager
    async def _turn_to_start(self) -> AsyncIterator[None]:
        """Limit how many bots start at once. Each counts for a second at most, so a slow one blocks none."""
        await self._starting.acquire()
        done = trio.CancelScope(deadline=trio.current_time() + 1)

        async def release_when_done() -> None:
            with done:
                await trio.sleep_forever()
            self._starting.release()

        self._nursery.start_soon(release_when_done)
        try:
            yield
        finally:
            done.cancel()


@asynccontextmanager
async def open_arena(options: ArenaOptions | None = None) -> AsyncIterator[Arena]:
    """Yield an arena, and end all its bots afterwards."""
    options = options or ArenaOptions()
    async with (
        open_supervisor(options.niceness) as supervisor_client,
        open_sandbox_launcher(options.sandbox, supervisor_client, options.cache) as launcher,
        open_bot_server(supervisor_client.scratch, options.rules) as server,
        trio.open_nursery() as nursery,
    ):
        if options.sandbox:
            log.info(f"The sandbox is on. {options.sandbox}")
        arena = Arena(options, supervisor_client, launcher, server, nursery)
        yield arena
        arena.release_idle_players()
