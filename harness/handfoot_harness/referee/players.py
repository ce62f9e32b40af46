"""Start and stop players, and keep idle ones for later games."""

import signal
import sys
from collections.abc import Hashable
from dataclasses import replace
from typing import Final

import trio

from handfoot import Reason
from handfoot_harness.bots.builds.builder import Program
from handfoot_harness.bots.processes.process import Process
from handfoot_harness.bots.processes.supervisor_client import SupervisorClient
from handfoot_harness.bots.sandbox.launcher import SandboxLauncher
from handfoot_harness.model.games import SeatUsage
from handfoot_harness.referee.grpc_seat import STREAM_ENDED, GrpcSeat
from handfoot_harness.referee.seat import Fault, Seat
from handfoot_harness.referee.server import BotServer, Invitation
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_harness.rpc.proxies import without_loopback_proxy

_EXIT_SECONDS: Final = 2.0
# A shutdown signals every process at once. Runtimes that catch the signal exit with 128 more than its number.
_SHUTDOWN_STATUSES: Final = (-signal.SIGTERM, 128 + signal.SIGTERM)
_SHUTDOWN_SECONDS: Final = 1.0


class Player:
    """Joins a named seat to its process. A person, or a bot that was started by hand, has no process."""

    def __init__(self, name: str, hash: str, seat: Seat, process: Process | None = None) -> None:
        self.name, self.hash, self.seat, self.process = name, hash, seat, process
        self._cpu_reported = 0.0
        if process:
            process.on_end = self._process_ended
            if process.ended.is_set():
                self._process_ended()

    @property
    def max_games(self) -> int:
        return self.seat.max_games

    async def end_if_faulted(self) -> Fault | None:
        """If the seat has a fault, end its process and return the fault.

        When a stream breaks because the process exits, the fault is changed to say how it exited.
        """
        fault, process = self.seat.fault, self.process
        if fault and process:
            if fault == STREAM_ENDED:
                process.resume()
                with trio.move_on_after(_EXIT_SECONDS):
                    await process.ended.wait()
                    fault = self.seat.fault = Fault(Reason.CRASH, f"it {process.ending}")
            process.usage()
            self.dismiss()
            with trio.move_on_after(_EXIT_SECONDS):
                await process.ended.wait()
            if process.status in _SHUTDOWN_STATUSES:  # if our own signal follows, this is no forfeit
                await trio.sleep(_SHUTDOWN_SECONDS)
        return fault

    def take_usage(self) -> SeatUsage:
        """Return what its process has used and printed since the last call."""
        if not self.process:
            return SeatUsage()
        cpu, memory = self.process.usage()
        cpu, self._cpu_reported = cpu - self._cpu_reported, cpu
        return SeatUsage(cpu, memory, self.process.take_output())

    def dismiss(self) -> None:
        """Close its seat and kill its process at once."""
        self.seat.close()
        if self.process:
            self.process.kill()

    async def leave(self, seconds: float = 1.0) -> None:
        """Close its stream, and give it time to exit by itself."""
        self.seat.close()
        try:
            if self.process:
                self.process.resume()
                with trio.move_on_after(seconds):
                    await self.process.ended.wait()
        finally:
            self.dismiss()

    def _process_ended(self) -> None:
        assert self.process
        self.seat.fail(Reason.CRASH, f"it {self.process.ending}")


async def start_player(
    name: str,
    hash: str,
    program: Program,
    starter: SupervisorClient | SandboxLauncher,
    server: BotServer,
    clock: RefereeClock,
    seconds: float,
) -> Player:
    """Start a process and wait for its hello. If that fails, the player's seat has a fault."""
    seat = GrpcSeat(clock)
    # A sandbox has its own network, and relays a port in it to the Unix socket.
    is_sandboxed = isinstance(starter, SandboxLauncher)
    # Outside Linux, not every gRPC library can reach a Unix socket.
    needs_port = program.manifest.tcp or sys.platform != "linux"
    with server.invite(seat, tcp=needs_port and not is_sandboxed) as invitation:
        process = await _spawn(program, starter, invitation)
        seat.on_request, seat.on_reply = process.resume, process.suspend
        player = Player(name, hash, seat, process)
        try:
            give_up = clock.now() + seconds
            while not (seat.hello or seat.fault):
                if clock.now() >= give_up:
                    seat.fail(Reason.TIMEOUT, f"it did not connect and say hello within {seconds:g} s")
                    break
                changed = trio.Event()
                seat.on_change = changed.set
                with trio.move_on_after(max(give_up - clock.now(), 0.001)):
                    await changed.wait()
        except BaseException:
            player.dismiss()
            raise
    if not seat.fault:
        process.suspend()
    return player


async def _spawn(
    program: Program, starter: SupervisorClient | SandboxLauncher, invitation: Invitation
) -> Process:
    if isinstance(starter, SandboxLauncher):
        return await starter.start_bot(
            program.launch, invitation.socket, invitation.token, tcp=program.manifest.tcp
        )
    environment = without_loopback_proxy(program.launch.environment)
    environment |= {"HANDFOOT_ADDRESS": invitation.address, "HANDFOOT_TOKEN": invitation.token}
    return await starter.spawn(replace(program.launch, environment=environment))


class PlayerPool:
    """Keeps idle players, because starting a process costs more than a game. The oldest are dropped first."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._players: list[tuple[Hashable, Player]] = []

    def take(self, key: Hashable) -> Player | None:
        for index in reversed(range(len(self._players))):
            if self._players[index][0] == key:
                player = self._players.pop(index)[1]
                if not player.seat.fault:
                    return player
                player.dismiss()
        return None

    def put(self, key: Hashable, player: Player) -> Player | None:
        """Add a player. If the pool is then too large, remove the oldest one and return it."""
        self._players.append((key, player))
        return self._players.pop(0)[1] if len(self._players) > self._limit else None

    def take_all(self) -> list[Player]:
        players, self._players = self._players, []
        return [player for _, player in players]
