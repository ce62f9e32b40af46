"""This module defines a frame: the table at one step of a game, without anything hidden from its viewer."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final, Self

from handfoot import Action, Card, Cards, GameResult, Phase, Rules, Score, Team


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """A viewpoint names the seats whose hands, notes and answer times may be seen."""

    seats: frozenset[int] = frozenset()
    sees_back_hands: bool = False
    """Not even its owner sees a back hand that lies face down."""

    @classmethod
    def of(cls, *seats: int) -> Self:
        return cls(frozenset(seats))


ALL_HANDS: Final = Viewpoint(frozenset(range(4)), sees_back_hands=True)
SPECTATOR: Final = Viewpoint()


class Tone(StrEnum):
    """A tone says how a line of the log should be styled."""

    PLAIN = "plain"
    NOTABLE = "notable"
    """A pile taken, an opening, a canasta, a back hand picked up, going out."""
    HEADING = "heading"
    """The start or the end of a round, or the result."""
    NOTE = "note"
    FAULT = "fault"


@dataclass(frozen=True, slots=True)
class Line:
    """A line is one entry in a game's log."""

    text: str
    """One line with no control codes. A page must still escape it."""
    tone: Tone = Tone.PLAIN
    seat: int | None = None
    """The seat that it is about. The text then starts with its `label`."""
    name: str = ""
    """The name of that seat."""

    @property
    def label(self) -> str:
        return "" if self.seat is None else seat_label(self.name, self.seat)


def seat_label(name: str, seat: int) -> str:
    return f"{name} (seat {seat})"


@dataclass(frozen=True, slots=True)
class SeatFrame:
    """This is one seat's part of a frame."""

    name: str
    hand_size: int
    back_hand_size: int
    """0 once it has been picked up."""
    hand: Cards | None
    """None if the viewer may not see it, as is `back_hand`."""
    back_hand: Cards | None
    clock: float | None
    """The seconds left, if it has a clock and they are known."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Frame:
    """A frame is the table at one step, with the lines that say what has just happened."""

    step: int
    """Its position in the game, from 0. Each deal, each action and the result is a step."""
    rules: Rules
    round: int
    """From 0."""
    seats: tuple[SeatFrame, ...]
    teams: tuple[Team, Team]
    scores: tuple[tuple[int, int], ...]
    """For each finished round, by team."""
    pile: tuple[Card, ...]
    """The top card is last."""
    due: Cards
    """The cards taken from the pile that wait for the opening."""
    stock_size: int
    phase: Phase
    to_act: int | None
    """None once the round or the game is over."""
    lines: tuple[Line, ...]
    """What has just happened, the note included."""
    actor: int | None = None
    action: Action | None = None
    """The action that led here, played by `actor`. None for a deal and for the result."""
    drawn: tuple[Card, ...] = ()
    """The cards that this action got from the stock, if the viewer may see them."""
    itemised_scores: tuple[Score, ...] = ()
    """By team, if this action ended a round."""
    note: str = ""
    seconds: float | None = None
    """How long the answer that began with this action took, if that is known."""
    result: GameResult | None = None
    """Only the last frame has a result. It has no winner if the record stops before the end of the game."""

    @property
    def totals(self) -> tuple[int, int]:
        """Return each team's total over the finished rounds."""
        return sum(each[0] for each in self.scores), sum(each[1] for each in self.scores)

    def red_threes(self, team: int) -> tuple[int, int]:
        """Return how many of a team's red threes lie on canastas, and how many lie on their own."""
        count = self.teams[team].red_threes
        return (count, 0) if self.rules.red_threes == "place" else (0, count)

    @property
    def team_names(self) -> tuple[str, str]:
        return team_names([seat.name for seat in self.seats])


def team_names(names: list[str] | tuple[str, ...]) -> tuple[str, str]:
    """Return a name for each team, made from the names of its seats. The two always differ."""
    first, second = (" & ".join(dict.fromkeys(names[team::2])) for team in (0, 1))
    return (first, second) if first != second else (f"{first} (team 0)", f"{second} (team 1)")
