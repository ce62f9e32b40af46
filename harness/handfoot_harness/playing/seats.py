"""From the SEATs of a call to players at a table."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import trio

from handfoot import Rules
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.names import RESERVED, check_name, unique_names
from handfoot_harness.bots.sources import copy_bot
from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.playing.human_seat import Person
from handfoot_harness.referee.arena import Arena
from handfoot_harness.referee.grpc_seat import Connection
from handfoot_harness.referee.players import Player

HUMAN: Final = "human"


@dataclass(frozen=True, slots=True)
class Occupant:
    """A bot's copy, a person, or else a bot that will be started by hand."""

    name: str
    bot: BotCopy | None = None
    is_human: bool = False

    @property
    def hash(self) -> str:
        return self.bot.hash if self.bot else ""


def check_seat_count(written: Sequence[str], rules: Rules) -> None:
    if len(written) not in (2, 4):
        raise UsageError(
            f"A game needs two or four seats, not {len(written)}. Try: handfoot play human greedy"
        )
    if len(written) > rules.players:
        raise UsageError(
            "These rules are for two players, but four seats are named. Name two, or other rules."
        )


def read_seats(written: Sequence[str], rules: Rules, copies: Path) -> list[Occupant]:
    """One for each seat. Partners written alike share a name, and two SEATs fill four as in a match."""
    check_seat_count(written, rules)
    keys = [(seat % 2, written[seat % len(written)]) for seat in range(rules.players)]
    found = {key: _read_seat(key[1], copies) for key in dict.fromkeys(keys)}
    names = dict(zip(found, unique_names(each.name for each in found.values()), strict=True))
    return [replace(found[key], name=names[key]) for key in keys]


def _read_seat(written: str, copies: Path) -> Occupant:
    name, equals, word = written.rpartition("=")
    if word.lower() in RESERVED and not (equals and os.path.exists(written)):
        return Occupant(check_name(name) if equals else word.lower(), is_human=word.lower() == HUMAN)
    bot = copy_bot(written, copies)
    return Occupant(bot.name, bot)


async def take_seats(arena: Arena, occupants: Sequence[Occupant], rules: Rules) -> list[Player]:
    """Bots start first, so that nobody sets up a debugger for a game that cannot be played."""
    players: dict[int, Player] = {}

    async def start(seat: int, bot: BotCopy) -> None:
        players[seat] = await arena.start_or_raise(replace(bot, name=occupants[seat].name))

    async with trio.open_nursery() as nursery:
        for seat, occupant in enumerate(occupants):
            if occupant.bot:
                nursery.start_soon(start, seat, occupant.bot)
    for seat, occupant in enumerate(occupants):
        if occupant.is_human:
            players[seat] = Player(occupant.name, "", Person(arena.bridge.clock, rules))
        elif not occupant.bot:
            players[seat] = Player(occupant.name, "", await _attach(arena, seat, arena.options.say))
    return [players[seat] for seat in range(len(occupants))]


async def _attach(arena: Arena, seat: int, say: Callable[[str], None]) -> Connection:
    connection, changed = Connection(arena.bridge.clock, timed=False), trio.Event()
    connection.on_change = changed.set
    address = await arena.door.address(tcp=True)  # not every language's gRPC has Unix sockets
    with arena.door.expect(connection) as token:
        say(
            f"Seat {seat} waits, with no clock, for a bot that you start with these variables:\n"
            f"HANDFOOT_ADDRESS={address} HANDFOOT_TOKEN={token}"
        )
        await changed.wait()
    if connection.fault:
        raise BrokenBotError(f"The bot for seat {seat} cannot play: {connection.fault.detail}.")
    say(f"Seat {seat} is attached.")
    return connection
