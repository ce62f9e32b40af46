"""A person in a seat. They get the messages that a bot would get, so they can see no more than a bot."""

from collections.abc import Callable, Sequence

from handfoot import Action, Rules, View
from handfoot._bot import Answer
from handfoot_harness.referee.grpc_seat import Connection
from handfoot_harness.rpc.clock import RefereeClock
from handfoot_protocol.codec import read_view, write_answers
from handfoot_protocol.v1 import bot_pb2 as pb


class Person(Connection):
    def __init__(self, stopwatch: RefereeClock, rules: Rules) -> None:
        super().__init__(stopwatch, timed=False)
        self.on_question: Callable[[], None] = lambda: None
        self._rules = rules
        self._question = pb.Question()

    @property
    def view(self) -> View | None:
        """What they see, while the referee waits for their answer."""
        return read_view(self._question.view, self._rules) if self.is_due else None

    def request(self, body: bytes, expected: str, limit: float, too_late: str) -> None:
        self.reply = None
        if not self.fault and (questions := pb.PlayResponse.FromString(body).questions.questions):
            self._question, self._expected = questions[0], expected
            self.on_question()

    def answer(self, actions: Sequence[Action]) -> None:
        written = write_answers(0, [self._question.game_id], [Answer(list(actions))])
        self.reply, self._expected = pb.PlayRequest.FromString(written), None
        self.on_change()
