"""This module defines a seat for a person."""

from collections.abc import Callable, Sequence

from handfoot import Action, KnownCards, View
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.seat import Answer, BaseSeat, GameEnd, GameStart, Question, TimeLimit


class HumanSeat(BaseSeat):
    """This seat holds each question until a person answers. They see what a bot would, and have no clock."""

    def __init__(self) -> None:
        super().__init__(timed=False)
        self.confirms_draws = True
        self.on_question: Callable[[], None] = lambda: None
        self.known = KnownCards()
        self._question: Question | None = None

    @property
    def view(self) -> View | None:
        """Return what the person sees, while the referee waits for their answer."""
        return self._question.view if self._question and self.is_due else None

    def answer(self, actions: Sequence[Action]) -> None:
        """Give the referee the person's answer to the open question."""
        assert self._question
        self._deliver_reply(0.0, [(self._question.game, Answer(list(actions)))])

    def start_games(self, games: Sequence[GameStart], seat: int, time: TimeControl, limit: TimeLimit) -> None:
        self._acknowledge(limit)

    def ask(self, questions: Sequence[Question], limit: TimeLimit) -> None:
        if self._expect_reply(limit):
            [self._question] = questions
            for event in self._question.events:
                self.known.observe(event)
            self.on_question()

    def end_games(self, games: Sequence[GameEnd], limit: TimeLimit) -> None:
        self._acknowledge(limit)

    def _acknowledge(self, limit: TimeLimit) -> None:
        if self._expect_reply(limit):
            self._deliver_reply(0.0)
