"""Build and start bots, and play their games. Every command that plays a game does it here."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import trio

from handfoot import Reason
from handfoot_harness.bots.build_cache import cache_folder
from handfoot_harness.bots.builds import Builder, broken
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.output import last_lines
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sandbox.launcher import SandboxLauncher, open_sandbox_launcher
from handfoot_harness.bots.supervisor_client import SupervisorClient, open_supervisor
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.machine import usable_cores
from handfoot_harness.model.games import GameEnded, GameSpec, GameStarted, Listener, PlayedGame, SeatUsage
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.grpc_seat import explain_crash
from handfoot_harness.referee.players import Player, PlayerPool, start_player
from handfoot_harness.referee.server import BotServer, open_bot_server
from handfoot_harness.referee.table import Table
from handfoot_harness.rpc.bridge import Bridge, open_bridge


def ignore(_: object) -> None:
    """Do nothing. This is the default listener."""


@dataclass(frozen=True, kw_only=True)
class ArenaOptions:
    start_seconds: float = 60.0
    """The time for a process to say hello. It gets a third of this to acknowledge a game's start or end."""
    idle_limit: int = 48
    """The most processes that are kept between games."""
    cache: Path = field(default_factory=cache_folder)
    notify: Callable[[str], None] = ignore
    """Gets remarks for the user."""
    sandbox: SandboxLimits | None = None
    """Confines builds and bots. `open_arena` raises `SandboxError` if this machine cannot."""


class Arena:
    """Seats players at tables, and keeps their processes between games. `open_arena` makes one."""

    def __init__(
        self,
        options: ArenaOptions,
        bridge: Bridge,
        supervisor_client: SupervisorClient,
        launcher: SandboxLauncher | None,
        server: BotServer,
        nursery: trio.Nursery,
    ) -> None:
        self.options, self.bridge, self.server = options, bridge, server
        self.builder = Builder(supervisor_client, options.cache, options.notify, launcher)
        self._starter, self._nursery = launcher or supervisor_client, nursery
        self._idle = PlayerPool(options.idle_limit)
        self._warned_of: set[str] = set()
        # A start uses a whole core, and many at once would eat into the clocks of bots in play.
        self._starting = trio.Semaphore(usable_cores())

    async def start(self, bot: BotCopy) -> Player:
        """Start a process. A failed build raises `BrokenBotError`; a failed start sets the seat's fault."""
        program = await self.builder.program(bot)
        async with self._turn_to_start():
            player = await start_player(
                bot.name,
                bot.hash,
                program,
                self._starter,
                self.server,
                self.bridge.clock,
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
        if fault := await player.settle_fault():
            assert player.process
            headline = f"{bot.name} cannot start: {fault.detail}."
            raise BrokenBotError(broken(headline, player.process.launch, player.take_usage().output))
        return player

    async def try_start(self, bot: BotCopy) -> int:
        """Start the bot or raise, and keep it for a game. Return how many games it can play at once."""
        player = await self.start_or_raise(bot)
        self._put_back(player, swapped=False)
        return player.max_games

    async def play(
        self,
        bots: Sequence[BotCopy],
        setups: Sequence[GameSpec],
        time: TimeControl,
        listener: Listener = ignore,
    ) -> list[PlayedGame]:
        """Play games between `bots`, given by team, all at once if they can. All have the same `swapped`.

        A process is only ever used for one value of `swapped`, so none sees a deal twice.
        """
        swapped, seats = setups[0].swapped, setups[0].rules.players
        finished: list[PlayedGame] = []
        while waiting := setups[len(finished) :]:
            pauses = self.bridge.clock.pauses
            async with self._seated([bots[seat % len(bots)] for seat in range(seats)], swapped) as players:
                at_once = min(player.max_games for player in players)
                played = await self._play_table(players, waiting[:at_once], time, listener)
                if self.bridge.clock.pauses != pauses and any(map(_may_be_innocent, played)):
                    continue  # the machine stood still: play again, with fresh processes
                for player in players:
                    self._put_back(player, swapped)
                players.clear()
            for game in played:
                listener(GameEnded(game))
            finished += played
        return finished

    async def play_seated(
        self,
        players: Sequence[Player],
        setups: Sequence[GameSpec],
        time: TimeControl,
        listener: Listener = ignore,
    ) -> list[PlayedGame]:
        """Play games at once between players that the caller has started, by seat, and will dismiss."""
        played = await self._play_table(players, setups, time, listener)
        for game in played:
            listener(GameEnded(game))
        return played

    def release_idle_players(self) -> None:
        """Ask the processes that are kept between games to exit."""
        for player in self._idle.take_all():
            self._nursery.start_soon(player.leave)

    async def _play_table(
        self, players: Sequence[Player], setups: Sequence[GameSpec], time: TimeControl, listener: Listener
    ) -> list[PlayedGame]:
        names, hashes = tuple(player.name for player in players), tuple(player.hash for player in players)
        for setup in setups:
            listener(GameStarted(setup, names, time))
        table = Table(
            setups, [player.seat for player in players], time, self.options.start_seconds / 3, listener
        )
        await table.play()
        await table.send_results()
        faults = [await player.settle_fault() for player in players]
        usage = [player.take_usage() for player in players]
        if not any(refereed.game.result.forfeit for refereed in table.games):
            for name, fault, used in zip(names, faults, usage, strict=True):
                if fault:
                    self._warn_once(name, f"as game {setups[0].number} ended: {fault.detail}", used.output)

        played: list[PlayedGame] = []
        for refereed in table.games:
            record, output = replace(refereed.record(), seats=names, hashes=hashes), ""
            if (
                (forfeit := record.forfeit)
                and forfeit.reason is Reason.CRASH
                and (fault := faults[forfeit.seat])
            ):
                fault = explain_crash(fault, usage[forfeit.seat].output)
                record = replace(record, forfeit=replace(forfeit, reason=fault.reason, detail=fault.detail))
                output = last_lines(usage[forfeit.seat].output)
            shares = tuple(_share(used, setups, is_first=not played) for used in usage)
            played.append(PlayedGame(record, tuple(refereed.answers), tuple(refereed.notes), shares, output))
        return played

    def _warn_once(self, name: str, what: str, output: str) -> None:
        if name not in self._warned_of:
            self._warned_of.add(name)
            lines = "".join(f"\n  | {line}" for line in last_lines(output, 4).splitlines())
            self.options.notify(f"Warning: {name} failed {what}. That costs a restart, but no game.{lines}")

    @asynccontextmanager
    async def _seated(self, bots: Sequence[BotCopy], swapped: bool) -> AsyncIterator[list[Player]]:
        """Yield a player for each seat. Those still in the list when the block ends are dismissed."""
        by_seat = [self._idle.take((bot.name, bot.hash, swapped)) for bot in bots]
        players: list[Player] = []

        async def fill(seat: int) -> None:
            by_seat[seat] = await self.start(bots[seat])

        try:
            if not all(by_seat):
                async with trio.open_nursery() as nursery:
                    for seat in range(len(bots)):
                        if by_seat[seat] is None:
                            nursery.start_soon(fill, seat)
            players, by_seat = list(filter(None, by_seat)), []
            yield players
        finally:
            for player in (*players, *filter(None, by_seat)):
                player.dismiss()

    def _put_back(self, player: Player, swapped: bool) -> None:
        if player.seat.fault:
            player.dismiss()
        elif surplus := self._idle.put((player.name, player.hash, swapped), player):
            self._nursery.start_soon(surplus.leave)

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


def _share(used: SeatUsage, setups: Sequence[GameSpec], *, is_first: bool) -> SeatUsage:
    """Divide a process's CPU time among the games that it played at once. The first gets the output."""
    output = used.output if is_first else ""
    if output and len(setups) > 1:
        output = f"--- played at once: games {', '.join(str(setup.number) for setup in setups)}\n{output}"
    return SeatUsage(used.cpu_seconds / len(setups), used.peak_memory, output)


def _may_be_innocent(played: PlayedGame) -> bool:
    forfeit = played.record.forfeit
    return forfeit is not None and forfeit.reason in (Reason.TIMEOUT, Reason.CRASH)


@asynccontextmanager
async def open_arena(
    options: ArenaOptions | None = None, shared: Bridge | None = None
) -> AsyncIterator[Arena]:
    """Yield an arena, and end all its bots afterwards. Pass `shared` if this process has a bridge already."""
    options = options or ArenaOptions()
    async with (
        nullcontext(shared) if shared else open_bridge() as bridge,
        open_supervisor() as supervisor_client,
        open_sandbox_launcher(options.sandbox, supervisor_client, options.cache) as launcher,
        open_bot_server(bridge, supervisor_client.scratch / "referee") as server,
        trio.open_nursery() as nursery,
    ):
        if options.sandbox:
            options.notify(f"The sandbox is on. {options.sandbox}")
        arena = Arena(options, bridge, supervisor_client, launcher, server, nursery)
        yield arena
        arena.release_idle_players()
