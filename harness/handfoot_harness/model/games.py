"""Define the types for a game to be played, a finished game, and the events that a table reports."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypeAlias

from handfoot import Action, Record, Rules, seat_seed, shuffled_deck
from handfoot_harness.model.time_control import TimeControl


@dataclass(frozen=True, slots=True, kw_only=True)
class GameSpec:
    """Holds everything that is needed to play one game."""

    number: int
    pairing: str
    deal: int
    swapped: bool
    rules: Rules
    decks: tuple[str, ...]
    seeds: tuple[int, ...]
    """By seat."""
    deck_key: str | None = None
    """Takes the place of `pairing` in deriving decks and seeds, if several pairings play the same deals."""
    is_batched: bool = False

    @property
    def process_group(self) -> Hashable:
        """Return a key for the games that one bot process may play, so that it never sees a deal twice.

        Those are games on one side of their deals and, if pairings share their deals, of one pairing.
        Batches have processes of their own, because their games may be played again one at a time.
        """
        return self.swapped, self.is_batched, None if self.deck_key is None else self.pairing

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
        deck_key: str | None = None,
        is_batched: bool = False,
    ) -> Self:
        key = pairing if deck_key is None else deck_key
        return cls(
            number=number,
            pairing=pairing,
            deal=deal,
            swapped=swapped,
            rules=rules,
            decks=tuple(
                shuffled_deck(rules, seed, pairing=key, deal=deal, round=r) for r in range(rules.rounds)
            ),
            seeds=tuple(seat_seed(seed, seat, pairing=key, deal=deal) for seat in range(rules.players)),
            deck_key=deck_key,
            is_batched=is_batched,
        )


class AnswerTime(NamedTuple):
    """Records how long one answer took."""

    step: int
    """How many actions had been played in the game, over all rounds, when the seat was asked."""
    seat: int
    seconds: float


class Note(NamedTuple):
    """Holds a bot's comment on one of its actions."""

    step: int
    """The action that it is about, counted from 0 over all rounds."""
    seat: int
    text: str


@dataclass(frozen=True, slots=True)
class SeatUsage:
    """Says what a seat's process and its children have used and printed since its last game."""

    cpu_seconds: float = 0.0
    peak_memory: int = 0
    """Resident bytes."""
    output: str = ""
    """Safe to print. The store does not keep it: logs do."""


@dataclass(frozen=True, slots=True)
class PlayedGame:
    """Holds a finished game's record, with its times, notes and resource use."""

    record: Record
    answers: tuple[AnswerTime, ...] = ()
    notes: tuple[Note, ...] = ()
    usage: tuple[SeatUsage, ...] = ()
    """By seat."""
    fault_output: str = ""
    """The last lines of the process that forfeited."""
    luck: int | None = None
    """The points by which the cards favoured the pairing's first bot, if that was measured."""
    packed: tuple[bytes, bytes] | None = field(default=None, init=False, compare=False, repr=False)
    """The result of `store.packing.pack`, once that has been called. `replace` does not copy it."""


@dataclass(frozen=True, slots=True)
class GameStarted:
    """Reports that a game has started. An interrupted game starts again under the same number."""

    spec: GameSpec
    seats: tuple[str, ...]
    time: TimeControl


@dataclass(slots=True)
class Moved:
    """Reports one seat's answer, or a draw that the referee played for it."""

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


def ignore(_: object) -> None:
    """Do nothing. This is the default listener."""
