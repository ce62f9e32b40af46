"""Run a bot on this machine as a match would, and relay its streams to a league. Its output stays here."""

import math
import queue
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Final

import trio

from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.sandbox import SandboxLimits
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.league.client.connection import LeagueClient
from handfoot_harness.league.service.game_messages import read_game
from handfoot_harness.live.feed import UnreachableError
from handfoot_harness.messages import log
from handfoot_harness.model.games import PlayedGame
from handfoot_harness.referee.arena import Arena, ArenaOptions, open_arena
from handfoot_harness.referee.grpc_seat import STREAM_ENDED, BotStream, GrpcSeat
from handfoot_harness.referee.players import Player
from handfoot_protocol.v1 import bot_pb2
from handfoot_protocol.v1 import league_pb2 as pb

_RETRY_SECONDS: Final = 1


@asynccontextmanager
async def open_arena_for(bot: BotCopy, sandbox: SandboxLimits | None) -> AsyncIterator[Arena]:
    """Yield an arena in which the bot has been built, and has started once. A broken bot raises here."""
    async with open_arena(ArenaOptions(sandbox=sandbox)) as arena:
        await (await arena.start_or_raise(bot)).leave()
        yield arena


class Relay:
    """A relay starts the processes that the league asks for, and passes their messages both ways."""

    def __init__(self, client: LeagueClient, arena: Arena, bot: BotCopy) -> None:
        self._client, self._arena, self._bot = client, arena, bot
        self.on_game: Callable[[PlayedGame, int], None] = lambda played, seat: None
        """This gets each finished game, with what the bot printed in it, and the bot's first seat."""
        self.on_joined: Callable[[pb.Submission], None] = lambda version: None
        self.ended: pb.Challenge | None = None
        self.is_leaving = False
        self._name, self._has_connected, self._lost_at = bot.name, False, math.inf
        self._requests = queue.SimpleQueue[pb.ConnectRequest | None]()
        self._players: dict[int, Player] = {}
        self._streams: dict[int, BotStream] = {}

    async def run(self, offer: Callable[[], pb.RemoteOffer], patience: float = math.inf) -> None:
        """Relay until the league ends the call. Once connected, reconnect for up to `patience` seconds."""
        while not self.is_leaving:
            try:
                return await self._connect(offer())
            except* UnreachableError:
                if not self._has_connected or trio.current_time() > self._lost_at + patience:
                    raise
                if self._lost_at == math.inf:
                    self._lost_at = trio.current_time()
                    log.warning("The connection to the league is lost. Trying again…")
            await trio.sleep(_RETRY_SECONDS)
        return None

    def leave(self) -> None:
        """Ask the league to end the call after the game in play."""
        self.is_leaving = True
        self._requests.put(pb.ConnectRequest(leave=True))

    async def _connect(self, offer: pb.RemoteOffer) -> None:
        requests = self._requests = queue.SimpleQueue()
        requests.put(pb.ConnectRequest(offer=offer))
        responses = self._client.connect(iter(requests.get, None))
        try:
            async with trio.open_nursery() as nursery:
                while response := await trio.to_thread.run_sync(
                    next, responses, None, abandon_on_cancel=True
                ):
                    self._has_connected, self._lost_at = True, math.inf
                    self._receive(response, nursery)
                nursery.cancel_scope.cancel()
        finally:
            requests.put(None)
            for number in list(self._players):
                self._stop(number)

    def _receive(self, response: pb.ConnectResponse, nursery: trio.Nursery) -> None:
        match response.WhichOneof("kind"):
            case "to_bot" if stream := self._streams.get(response.to_bot.process):
                try:
                    stream.post(response.to_bot.data)
                except trio.WouldBlock:
                    self._players[response.to_bot.process].dismiss()
            case "start_process":
                nursery.start_soon(self._run_process, response.start_process)
            case "stop_process":
                self._stop(response.stop_process)
            case "game":
                self._report(read_game(response.game))
            case "joined":
                self._name = f"{response.joined.bot_name}@{response.joined.version}"
                self.on_joined(response.joined)
            case "ended":
                self.ended = response.ended

    async def _run_process(self, number: int) -> None:
        player = self._players[number] = await self._arena.start_or_raise(self._bot)
        assert isinstance(player.seat, GrpcSeat) and player.seat.hello and player.process
        player.process.resume()  # a sandbox suspends a bot that it takes to be waiting
        stream = self._streams[number] = player.seat.release_stream()
        hello, has_ended = bot_pb2.PlayRequest(hello=player.seat.hello), trio.Event()
        hello.hello.ClearField("token")

        def send(data: bytes) -> None:
            self._requests.put(pb.ConnectRequest(from_bot=pb.RelayedMessage(process=number, data=data)))

        def pass_on() -> None:
            while message := stream.poll():
                send(message[0])
            if stream.ended:
                has_ended.set()

        send(hello.SerializeToString())
        stream.on_change, player.seat.on_change = pass_on, has_ended.set
        pass_on()
        await has_ended.wait()
        if number in self._streams:
            player.seat.fail(STREAM_ENDED.reason, STREAM_ENDED.detail)
            await player.end_if_faulted()  # so that its last output has been read
            self._requests.put(pb.ConnectRequest(process_ended=number))

    def _stop(self, number: int) -> None:
        self._streams.pop(number, None)
        if player := self._players.pop(number, None):
            player.dismiss()

    def _report(self, played: PlayedGame) -> None:
        """Add what only this machine knows of a game: the bot's output and what it has used."""
        names, forfeit = played.record.seats or (), played.record.forfeit
        seats = [
            seat for seat, name in enumerate(names) if name in (self._name, self._name.partition("@")[0])
        ]
        usage = list(played.usage)
        for seat, number in zip(seats, sorted(self._players), strict=False):
            usage[seat] = self._players[number].take_usage()
        output = last_lines(usage[forfeit.seat].output) if forfeit else ""
        self.on_game(replace(played, usage=tuple(usage), fault_output=output), seats[0])
