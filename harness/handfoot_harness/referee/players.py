"""A bot's process together with its connection, and the pool that keeps such players between games."""

import signal
from collections.abc import Hashable
from dataclasses import replace
from typing import Final

import trio

from handfoot import Reason
from handfoot_harness.bots.builds import Program
from handfoot_harness.bots.process import Process
from handfoot_harness.bots.sandbox.confinement import Confinement
from handfoot_harness.bots.warden import Warden
from handfoot_harness.model.games import SeatUsage
from handfoot_harness.referee.grpc_seat import STREAM_ENDED, Connection, Fault
from handfoot_harness.referee.server import Door
from handfoot_harness.rpc.clock import RefereeClock

_EXIT_SECONDS: Final = 2.0
# A shutdown signals every process at once. Runtimes that catch the signal exit with 128 more than its number.
_SHUTDOWN_STATUSES: Final = (-signal.SIGTERM, 128 + signal.SIGTERM)
_SHUTDOWN_SECONDS: Final = 1.0


class Player:
    """`process` is None for a person, or a bot that was started by hand."""

    def __init__(self, name: str, hash: str, connection: Connection, process: Process | None = None) -> None:
        self.name, self.hash, self.connection, self.process = name, hash, connection, process
        self._cpu_reported = 0.0
        if process:
            process.on_end = self._process_ended
            connection.on_request, connection.on_reply = process.resume, process.suspend
            if process.ended.is_set():
                self._process_ended()

    @property
    def max_games(self) -> int:
        hello = self.connection.hello
        return max(hello.max_games, 1) if hello else 1

    async def settle_fault(self) -> Fault | None:
        """If it is at fault, end its process. A stream that broke is put down to the exit that follows."""
        fault, process = self.connection.fault, self.process
        if fault and process:
            if fault.detail == STREAM_ENDED:
                process.resume()
                with trio.move_on_after(_EXIT_SECONDS):
                    await process.ended.wait()
                    fault = self.connection.fault = Fault(Reason.CRASH, f"it {process.ending}")
            process.usage()
            self.dismiss()
            with trio.move_on_after(_EXIT_SECONDS):
                await process.ended.wait()
            if process.status in _SHUTDOWN_STATUSES:  # if our own signal follows, this is no forfeit
                await trio.sleep(_SHUTDOWN_SECONDS)
        return fault

    def take_usage(self) -> SeatUsage:
        if not self.process:
            return SeatUsage()
        cpu, memory = self.process.usage()
        cpu, self._cpu_reported = cpu - self._cpu_reported, cpu
        return SeatUsage(cpu, memory, self.process.take_output())

    def dismiss(self) -> None:
        """End it at once."""
        self.connection.close()
        if self.process:
            self.process.kill()

    async def leave(self, seconds: float = 1.0) -> None:
        """Close its stream, and give it time to exit by itself."""
        self.connection.close()
        try:
            if self.process:
                self.process.resume()
                with trio.move_on_after(seconds):
                    await self.process.ended.wait()
        finally:
            self.dismiss()

    def _process_ended(self) -> None:
        assert self.process
        self.connection.fail(Reason.CRASH, f"it {self.process.ending}")


async def start_player(
    name: str,
    hash: str,
    program: Program,
    starter: Warden | Confinement,
    door: Door,
    stopwatch: RefereeClock,
    seconds: float,
) -> Player:
    """Start a process and wait for its hello. If that fails, the player's connection has a fault."""
    connection = Connection(stopwatch)
    with door.expect(connection) as token:
        process = await _spawn(program, starter, door, token)
        player = Player(name, hash, connection, process)
        try:
            give_up = stopwatch.now() + seconds
            while not (connection.hello or connection.fault):
                if stopwatch.now() >= give_up:
                    connection.fail(Reason.TIMEOUT, f"it did not connect and say hello within {seconds:g} s")
                    break
                changed = trio.Event()
                connection.on_change = changed.set
                with trio.move_on_after(max(give_up - stopwatch.now(), 0.001)):
                    await changed.wait()
        except BaseException:
            player.dismiss()
            raise
    if not connection.fault:
        process.suspend()
    return player


async def _spawn(program: Program, starter: Warden | Confinement, door: Door, token: str) -> Process:
    if isinstance(starter, Confinement):
        return await starter.start_bot(program.launch, door.socket, token, tcp=program.manifest.tcp)
    address = await door.address(tcp=program.manifest.tcp)
    environment = {**program.launch.environment, "HANDFOOT_ADDRESS": address, "HANDFOOT_TOKEN": token}
    return await starter.spawn(replace(program.launch, environment=environment))


class IdlePlayers:
    """Starting a process costs more than a game, so they are kept. Past a limit, the longest idle goes."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._players: list[tuple[Hashable, Player]] = []

    def take(self, key: Hashable) -> Player | None:
        for index in reversed(range(len(self._players))):
            if self._players[index][0] == key:
                player = self._players.pop(index)[1]
                if not player.connection.fault:
                    return player
                player.dismiss()
        return None

    def put(self, key: Hashable, player: Player) -> Player | None:
        """Returns the player that has to make room, if any."""
        self._players.append((key, player))
        return self._players.pop(0)[1] if len(self._players) > self._limit else None

    def take_all(self) -> list[Player]:
        players, self._players = self._players, []
        return [player for _, player in players]
