"""Seat players at tables and play their games, whichever way the players are started."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Final

import trio

from handfoot import Reason
from handfoot_bot.internal import GUARD_PREFIX
from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import ShortcutError
from handfoot_harness.messages import log
from handfoot_harness.model.games import (
    GameEnded,
    GameSpec,
    GameStarted,
    Listener,
    PlayedGame,
    SeatUsage,
    ignore,
)
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.players import Player, PlayerPool
from handfoot_harness.referee.table import Table

_MAX_REPLAYS: Final = 2
"""How often a pause of the machine excuses the same game. After that, a forfeit stands."""


class BaseArena(ABC):
    """Seats players at tables, and keeps them between games. A subclass says how a bot is started."""

    def __init__(self, start_seconds: float, idle_limit: int, *, guards_batches: bool = False) -> None:
        """With `guards_batches`, a batch fails wherever it might differ from single games.

        Each of its games is charged the whole time of a reply, a fault as the games end counts, and the
        Python kit exits if the bot changes a global.
        """
        self._start_seconds, self._guards_batches = start_seconds, guards_batches
        self._idle = PlayerPool(idle_limit)
        self._warned_of: set[str] = set()

    @abstractmethod
    async def start(self, bot: BotCopy) -> Player:
        """Start a player for the bot. If that fails, its seat has a fault."""

    @abstractmethod
    async def start_or_raise(self, bot: BotCopy) -> Player:
        """Start a player for the bot, or raise `BrokenBotError`."""

    def _count_pauses(self) -> int:
        """Return how often the whole machine has stood still so far."""
        return 0

    def _retire(self, player: Player) -> None:
        """End an idle player for which there is no more room."""
        player.dismiss()

    async def try_start(self, bot: BotCopy) -> int:
        """Start the bot or raise, and keep it for a game. Return how many games it can play at once."""
        player = await self.start_or_raise(bot)
        self._put_back(player, group=None)
        return player.max_games

    async def play(
        self,
        bots: Sequence[BotCopy],
        specs: Sequence[GameSpec],
        time: TimeControl,
        listener: Listener = ignore,
    ) -> list[PlayedGame]:
        """Play games between `bots`, given by team, all at once if they can. All are of one `process_group`.

        A process is only ever used for the games of one group, so none sees a deal twice.
        """
        group, seats = specs[0].process_group, specs[0].rules.players
        finished: list[PlayedGame] = []
        replays = 0
        while waiting := specs[len(finished) :]:
            pauses = self._count_pauses()
            async with self._seated([bots[seat % len(bots)] for seat in range(seats)], group) as players:
                at_once = min(player.max_games for player in players)
                played = await self._play_table(players, waiting[:at_once], time, listener)
                is_excused = self._count_pauses() != pauses and any(map(is_timeout_or_crash, played))
                if is_excused and replays < _MAX_REPLAYS:
                    replays += 1
                    continue  # the machine stood still: play again, with fresh processes
                for player in players:
                    self._put_back(player, group)
                players.clear()
            for game in played:
                listener(GameEnded(game))
            finished += played
            replays = 0
        return finished

    async def play_seated(
        self,
        players: Sequence[Player],
        specs: Sequence[GameSpec],
        time: TimeControl,
        listener: Listener = ignore,
    ) -> list[PlayedGame]:
        """Play games at once between players that the caller has started, by seat, and will dismiss."""
        played = await self._play_table(players, specs, time, listener)
        for game in played:
            listener(GameEnded(game))
        return played

    async def _play_table(
        self, players: Sequence[Player], specs: Sequence[GameSpec], time: TimeControl, listener: Listener
    ) -> list[PlayedGame]:
        names, hashes = tuple(player.name for player in players), tuple(player.hash for player in players)
        for spec in specs:
            listener(GameStarted(spec, names, time))
        seats, is_guarded = [player.seat for player in players], self._guards_batches and specs[0].is_batched
        table = Table(specs, seats, time, self._start_seconds / 3, listener, shares_time=not is_guarded)
        await table.play()
        await table.send_results()
        faults = [await player.end_if_faulted() for player in players]
        usage = [player.take_usage() for player in players]
        if not any(refereed.game.result.forfeit for refereed in table.games):
            for name, fault, used in zip(names, faults, usage, strict=True):
                if fault and is_guarded:
                    raise ShortcutError(name, describe_fault(fault.detail, used.output))
                if fault:
                    self._fault_after_game(
                        name, f"as game {specs[0].number} ended: {fault.detail}", used.output
                    )

        played: list[PlayedGame] = []
        for refereed in table.games:
            record, output = replace(refereed.record(), seats=names, hashes=hashes), ""
            if forfeit := record.forfeit:
                output = last_lines(usage[forfeit.seat].output)
                if forfeit.reason is Reason.CRASH and (fault := faults[forfeit.seat]):
                    forfeit = replace(forfeit, reason=fault.reason, detail=fault.detail)
                    record = replace(record, forfeit=forfeit)
            shares = tuple(_usage_per_game(used, specs, is_first=not played) for used in usage)
            played.append(PlayedGame(record, tuple(refereed.answers), tuple(refereed.notes), shares, output))
        return played

    def _fault_after_game(self, name: str, what: str, output: str) -> None:
        """Warn of a fault that cost no game, once for each bot."""
        if name not in self._warned_of:
            self._warned_of.add(name)
            lines = "".join(f"\n  | {line}" for line in last_lines(output, 4).splitlines())
            log.warning(f"Warning: {name} failed {what}. That costs a restart, but no game.{lines}")

    @asynccontextmanager
    async def _seated(self, bots: Sequence[BotCopy], group: Hashable) -> AsyncIterator[list[Player]]:
        """Yield a player for each seat. Those still in the list when the block ends are dismissed."""
        # A player whose group is None has not played yet, so any group may use it.
        take = self._idle.take
        by_seat = [take((bot.name, bot.hash, group)) or take((bot.name, bot.hash, None)) for bot in bots]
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

    def _put_back(self, player: Player, group: Hashable) -> None:
        if player.seat.fault:
            player.dismiss()
        elif surplus := self._idle.put((player.name, player.hash, group), player):
            self._retire(surplus)


def _usage_per_game(used: SeatUsage, specs: Sequence[GameSpec], *, is_first: bool) -> SeatUsage:
    """Divide a process's CPU time among the games that it played at once. The first gets the output."""
    output = used.output if is_first else ""
    if output and len(specs) > 1:
        output = f"--- played at once: games {', '.join(str(spec.number) for spec in specs)}\n{output}"
    return SeatUsage(used.cpu_seconds / len(specs), used.peak_memory, output)


def describe_fault(detail: str, output: str) -> str:
    """Return why a shortcut failed. If it was the kit that stopped a batch, its last line says why."""
    last = last_lines(output, 1)
    return last.removeprefix(GUARD_PREFIX) if last.startswith(GUARD_PREFIX) else detail


def is_timeout_or_crash(played: PlayedGame) -> bool:
    """Return whether the game ended in a forfeit that a pause of the whole machine could have caused."""
    forfeit = played.record.forfeit
    return forfeit is not None and forfeit.reason in (Reason.TIMEOUT, Reason.CRASH)
