"""One game under the referee's eye: its clocks, and what an answer may hold. No waiting happens here."""

import math
from dataclasses import replace
from typing import Final

from handfoot import ACTIONS, Action, Forfeit, Game, IllegalActionError, Kind, Phase, Reason, Record, Round
from handfoot._legal import ONLY_DRAW
from handfoot_harness.model.games import AnswerTime, Listener, Moved, Note, Setup
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.messages import QuestionWriter
from handfoot_protocol.codec import NOTE_LIMIT, read_action
from handfoot_protocol.v1 import bot_pb2 as pb

_MOST_ACTIONS: Final = 1000  # more than there are cards to lay, so that the rest need not be read
_LAYS: Final = {Kind.TAKE: 2, Kind.MELD: 3, Kind.ADD: 1, Kind.RED: 1}
_CARDS_LAID: Final[dict[Action | None, int]] = {a: _LAYS[a.kind] for a in ACTIONS if a.kind in _LAYS}
"""For the actions that an answer may go on after."""


class ProtocolError(Exception):
    """An answer of a shape that the protocol forbids."""


class RefereedGame:
    def __init__(self, setup: Setup, time: TimeControl, timed: list[bool], listener: Listener) -> None:
        self.setup = setup
        self.game = Game(setup.rules, setup.decks)
        self.clocks = [time.bank] * setup.rules.players
        self.answers: list[AnswerTime] = []
        self.notes: list[Note] = []
        self._increment, self._timed, self._listener = time.increment, timed, listener
        self._writer = QuestionWriter()
        self._step = 0

    def start_turn(self) -> None:
        """If a turn starts here, add its increment, and play its draw if that is forced."""
        game = self.game
        if not game.is_over and game.round.phase is Phase.DRAW:
            seat = game.to_act
            self.clocks[seat] += self._increment
            if game.legal == ONLY_DRAW:
                game.apply(ONLY_DRAW[0])
                self._played(seat, [ONLY_DRAW[0]], "")

    def question(self, game_id: int, limit: float) -> bytes:
        seat = self.game.to_act
        clock = (self.clocks[seat], limit) if self._timed[seat] else None
        return self._writer.write(game_id, self.game.view(), self.game.news(seat), clock)

    def charge(self, seconds: float) -> None:
        seat = self.game.to_act
        if self._timed[seat]:
            self.clocks[seat] = max(self.clocks[seat] - seconds, 0.0)
            self.answers.append(AnswerTime(self._step, seat, seconds))

    def apply(self, answer: pb.Answer) -> None:
        """Play an answer. An illegal action forfeits the game; the actions before it stand."""
        game = self.game
        seat, note = game.to_act, answer.note[:NOTE_LIMIT]
        actions = list(map(read_action, answer.actions[: _MOST_ACTIONS + 1]))
        if len(actions) != 1:
            _check_shape(game.round, actions)
        played: list[Action] = []
        refusal = ""
        for action in actions:
            if action is None:
                message = answer.actions[len(played)]
                refusal = (not message.kind and " ".join(note.split())) or _not_an_action(message)
                break
            try:
                game.apply(action)
            except IllegalActionError as error:
                refusal = str(error)
                break
            played.append(action)
        if played:
            self._played(seat, played, "" if refusal else note)
        if refusal:
            game.forfeit(Forfeit(seat, Reason.ILLEGAL, refusal))
        self.start_turn()

    def record(self) -> Record:
        setup = self.setup
        return replace(
            self.game.record(),
            game=setup.number,
            pairing=setup.pairing,
            deal=setup.deal,
            swapped=setup.swapped,
        )

    def _played(self, seat: int, actions: list[Action], note: str) -> None:
        self._step += len(actions)
        if note:
            self.notes.append(Note(self._step - 1, seat, note))
        clock = self.clocks[seat] if self._timed[seat] else None
        self._listener(Moved(self.setup.number, seat, actions, note, clock))


def _check_shape(state: Round, actions: list[Action | None]) -> None:
    """Before any is played, as a game that a forbidden answer had finished could not be forfeited."""
    if not actions:
        raise ProtocolError("it gave an answer with no action")
    seat, leading = state.to_act, actions[:-1]
    if sum([_CARDS_LAID.get(action, math.inf) for action in leading]) < len(state.hand(seat)):
        return  # they only lay cards, and not all
    trial = state.clone()
    for action in leading:
        if action is None or action not in trial.legal:
            return
        trial.apply(action)
        if action not in _CARDS_LAID or trial.is_over or trial.has_back_hand != state.has_back_hand:
            raise ProtocolError(f"its answer went on after '{action}', where it had to stop")


def _not_an_action(message: pb.Action) -> str:
    fields = ", ".join(str(message).splitlines()[:3])[:NOTE_LIMIT]
    return f"{{{fields}}} is none of the 97 actions: pick one from the question's legal list"
