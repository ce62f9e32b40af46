"""What goes to a table, what comes back from it, and what it tells listeners on the way."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from handfoot import Action, Record, Rules, seat_seed, shuffled_deck
from handfoot_harness.model.time_control import TimeControl


@dataclass(frozen=True, slots=True, kw_only=True)
class GameSpec:
    """One game, ready to be played."""

    number: int
    pairing: str
    deal: int
    swapped: bool
    rules: Rules
    decks: tuple[str, ...]
    seeds: tuple[int, ...]
    """By seat."""

    @classmethod
    def from_seed(
        cls,
        seed: str,
        rules: Rules,
        *,
        number: int = 1,
        pairing: str = "0-1",
        deal: int = 0,
        swapped: bool = False,
    ) -> Self:
        return cls(
            number=number,
            pairing=pairing,
            deal=deal,
            swapped=swapped,
            rules=rules,
            decks=tuple(
                shuffled_deck(rules, seed, pairing=pairing, deal=deal, round=r) for r in range(rules.rounds)
            ),
            seeds=tuple(seat_seed(seed, seat, pairing=pairing, deal=deal) for seat in range(rules.players)),
        )


class AnswerTime(NamedTuple):
    step: int
    """How many actions had been played in the game, over all rounds, when the seat was asked."""
    seat: int
    seconds: float


class Note(NamedTuple):
    step: int
    """The action that it is about, counted from 0 over all rounds."""
    seat: int
    text: str


@dataclass(frozen=True, slots=True)
class SeatUsage:
    """What a seat's process, with its children, used and wrote since its last game."""

    cpu_seconds: float = 0.0
    peak_memory: int = 0
    """Resident bytes."""
    output: str = ""
    """Safe to print. The store does not keep it: logs do."""


@dataclass(frozen=True, slots=True)
class PlayedGame:
    record: Record
    answers: tuple[AnswerTime, ...] = ()
    notes: tuple[Note, ...] = ()
    usage: tuple[SeatUsage, ...] = ()
    """By seat."""
    fault_output: str = ""
    """The last lines of the process that forfeited, if it crashed."""


@dataclass(frozen=True, slots=True)
class GameStarted:
    """A game that was cut short starts again under the same number."""

    setup: GameSpec
    seats: tuple[str, ...]
    time: TimeControl


@dataclass(slots=True)
class Moved:
    """One seat's answer, or a draw that the referee played for it."""

    game: int
    seat: int
    actions: list[Action]
    note: str
    clock: float | None
    """The seconds that the seat has left, if it has a clock."""


@dataclass(frozen=True, slots=True)
class GameEnded:
    played: PlayedGame


TableEvent: TypeAlias = GameStarted | Moved | GameEnded
Listener: TypeAlias = Callable[[TableEvent], None]
"""Called in the referee's trio thread, so it must be quick. Events show every card."""
