"""This module reads the SEAT arguments of `handfoot play`, and starts a player for each."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import trio

from handfoot import Rules
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.bots.sources.names import RESERVED, check_name, unique_names
from handfoot_harness.errors import BrokenBotError, UsageError
from handfoot_harness.messages import log
from handfoot_harness.play.human_seat import HumanSeat
from handfoot_harness.referee.arena import Arena
from handfoot_harness.referee.grpc_seat import GrpcSeat
from handfoot_harness.referee.players import Player


@dataclass(frozen=True, slots=True)
class SeatSpec:
    """Says who will sit in a seat: a bot's copy, or the kind of player that a word of `RESERVED` names."""

    name: str
    bot: BotCopy | None = None
    word: str = ""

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


def read_seats(written: Sequence[str], rules: Rules, copies: Path) -> list[SeatSpec]:
    """Return a spec for each seat. Partners written alike share a name, and two SEATs can fill four seats."""
    check_seat_count(written, rules)
    keys = [(seat % 2, written[seat % len(written)]) for seat in range(rules.players)]
    found = {key: _read_seat(key[1], copies) for key in dict.fromkeys(keys)}
    names = dict(zip(found, unique_names(each.name for each in found.values()), strict=True))
    return [replace(found[key], name=names[key]) for key in keys]


def _read_seat(written: str, copies: Path) -> SeatSpec:
    name, equals, word = written.rpartition("=")
    if word.lower() in RESERVED and not (equals and os.path.exists(written)):
        return SeatSpec(check_name(name) if equals else word.lower(), word=word.lower())
    bot = copy_bot(written, copies)
    return SeatSpec(bot.name, bot)


async def take_seats(arena: Arena, specs: Sequence[SeatSpec]) -> list[Player]:
    """Return a player for each seat. Bots start first, so that a broken one is found before any waiting."""
    players: dict[int, Player] = {}

    async def start(seat: int, bot: BotCopy) -> None:
        players[seat] = await arena.start_or_raise(replace(bot, name=specs[seat].name))

    async with trio.open_nursery() as nursery:
        for seat, spec in enumerate(specs):
            if spec.bot:
                nursery.start_soon(start, seat, spec.bot)
    for seat, spec in enumerate(specs):
        if spec.word == "human":
            players[seat] = Player(spec.name, "", HumanSeat())
        elif spec.word == "attach":
            players[seat] = Player(spec.name, "", await _attach(arena, seat))
    return [players[seat] for seat in range(len(specs))]


async def _attach(arena: Arena, seat: int) -> GrpcSeat:
    """Print an address and a token, and wait until a bot that is started by hand connects with them."""
    attached, changed = GrpcSeat(arena.server.clock, timed=False), trio.Event()
    attached.on_change = changed.set
    with arena.server.invite(attached, tcp=True) as invitation:  # not every gRPC library has Unix sockets
        log.info(
            f"Seat {seat} waits, with no clock, for a bot that you start with these variables:\n"
            f"HANDFOOT_ADDRESS={invitation.address} HANDFOOT_TOKEN={invitation.token}"
        )
        await changed.wait()
    if attached.fault:
        raise BrokenBotError(f"The bot for seat {seat} cannot play: {attached.fault.detail}.")
    log.info(f"Seat {seat} is attached.")
    return attached
