"""Define `Seat`, the interface between a table and a player, and the questions and answers that it carries.

To add a kind of seat, derive from `BaseSeat` and write `start_games`, `ask` and `end_games`.
`GrpcSeat` and `HumanSeat` are examples.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple, Protocol

from handfoot import Event, GameResult, Reason, Rules, View
from handfoot.internal import Answer as Answer
from handfoot_harness.model.time_control import TimeControl

# A reply may have arrived in time on another thread, and not have been handed over yet.
_GRACE_SECONDS: Final = 0.01


class GameStart(NamedTuple):
    """Tells a seat of a new game."""

    rules: Rules
    seed: int


@dataclass(slots=True)  # not frozen, which would make each one slower to build
class Question:
    """Asks a seat for its next actions in one game."""

    game: int
    """The game's position in the list that `start_games` got."""
    view: View
    events: list[Event]
    """What the seat has seen since its last question."""
    clock: float
    """The seconds that the seat has left in this game. Ignore it if the seat is not timed."""


class GameEnd(NamedTuple):
    """Tells a seat how a game ended, with the events that it has not been told yet."""

    events: list[Event]
    result: GameResult


@dataclass(slots=True)
class Reply:
    """Holds a seat's reply to one request, and how long it took."""

    seconds: float
    answers: Sequence[tuple[int, Answer]]
    """Each `Question.game` with its answer. Empty when a start or an end is acknowledged."""


@dataclass(slots=True)
class TimeLimit:
    """Holds the time allowed for one reply, and the forfeit's detail if the reply is late."""

    seconds: float
    detail: str


@dataclass(frozen=True, slots=True)
class Fault:
    """A fault ends a seat's play. Its detail goes into records, so it holds no measured time."""

    reason: Reason
    detail: str


class Seat(Protocol):
    """A seat is a player as a table sees it. The table makes one request at a time, and each needs one reply.

    A request does not wait. The seat sets `reply` or `fault` and calls `on_change`, either before the
    request returns or later. The table may make its next request from within `on_change`.
    """

    timed: bool
    """False for a person, or a bot in a debugger: no clock and no limit."""
    confirms_draws: bool
    """Whether it is asked even if it can only draw. A draw without a pause shows that it has no pair."""
    max_games: int
    """How many games it can play at once."""
    is_due: bool
    """Whether a reply is awaited."""
    reply: Reply | None
    """The reply to the last request, once it has come."""
    fault: Fault | None
    """A seat with a fault takes no more requests."""
    on_change: Callable[[], None]

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        """Request an acknowledgement of new games, all played in the seat with this number."""

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        """Request an answer to each question. The limit is for all of them together."""

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        """Request an acknowledgement of the results, which are in the order of `start_games`."""

    def check_time(self) -> float:
        """Fail the seat if its reply is overdue. Return the seconds until it is worth checking again."""

    def fail(self, reason: Reason, detail: str) -> None:
        """Give the seat a fault, unless it has one already."""

    def close(self) -> None:
        """Tell the player that no more games will come."""


class BaseSeat:
    """Implements what every kind of `Seat` shares: the awaited reply, its time limit and the first fault.

    Each request calls `_expect_reply` first, and `_deliver_reply` once the player has replied.
    """

    def __init__(self, *, timed: bool = True) -> None:
        self.timed = timed
        self.confirms_draws = False
        self.max_games = 1
        self.is_due = False
        self.reply: Reply | None = None
        self.fault: Fault | None = None
        self.on_change: Callable[[], None] = lambda: None
        self._limit: TimeLimit | None = None

    def check_time(self) -> float:
        if not (self.is_due and self._limit):
            return math.inf
        left = self._limit.seconds + _GRACE_SECONDS - self._seconds_waited()
        if left <= 0:
            self._poll()
            if self.is_due:
                self.fail(Reason.TIMEOUT, self._limit.detail)
        return max(left, 0.001)

    def fail(self, reason: Reason, detail: str) -> None:
        if not self.fault:
            self.fault, self.is_due = Fault(reason, detail), False
            self.on_change()

    def close(self) -> None:
        pass

    def _expect_reply(self, limit: TimeLimit) -> bool:
        """Begin a request. Return False if the seat has a fault, and the request must be dropped."""
        self.reply, self._limit = None, limit if self.timed else None
        self.is_due = not self.fault
        return self.is_due

    def _fail_if_late(self, seconds: float) -> bool:
        """Fail the seat if a reply that took this long is past the limit, and return whether it is."""
        if self._limit and seconds > self._limit.seconds:
            self.fail(Reason.TIMEOUT, self._limit.detail)
            return True
        return False

    def _deliver_reply(self, seconds: float, answers: Sequence[tuple[int, Answer]] = ()) -> None:
        """Hand the player's reply to the table. A late reply is a timeout instead."""
        if self.is_due and not self._fail_if_late(seconds):
            self.reply, self.is_due = Reply(seconds, answers), False
            self.on_change()

    def _seconds_waited(self) -> float:
        """Return how long the player has had the request. A timed seat that replies later must say."""
        return 0.0

    def _poll(self) -> None:
        """Deliver any reply that has arrived unnoticed. This is the last chance before a timeout."""
