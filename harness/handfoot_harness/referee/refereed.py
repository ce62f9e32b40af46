"""One game under the referee's eye: its clocks, and what an answer may hold. No waiting happens here."""

from dataclasses import replace
from typing import Final

from handfoot import Action, Forfeit, Game, IllegalActionError, Kind, Phase, Reason, Record
from handfoot._legal import ONLY_DRAW
from handfoot_bot._proto import bot_pb2 as pb
from handfoot_bot._wire import NOTE_LIMIT, read_action
from handfoot_harness.referee.clock import TimeControl
from handfoot_harness.referee.games import AnswerTime, Listener, Moved, Note, Setup
from handfoot_harness.referee.messages import QuestionWriter

_LAST_IN_AN_ANSWER: Final = frozenset({Kind.DRAW, Kind.ASK, Kind.YES, Kind.NO, Kind.DISCARD})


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
        seat, state = game.to_act, game.round
        had_back_hand = state._backs[seat]
        note = answer.note[:NOTE_LIMIT]
        written = answer.actions
        if not written:
            raise ProtocolError("it gave an answer with no action")
        played: list[Action] = []
        # A trial on a copy, where an answer has several actions: a game that a forbidden answer had
        # already finished could not be forfeited.
        trial = state.clone() if len(written) > 1 else None
        refusal = ""
        for message in written:
            if (
                played
                and trial
                and _must_stop(played[-1], trial.is_over, had_back_hand != trial._backs[seat])
            ):
                raise ProtocolError(f"its answer went on after '{played[-1]}', where it had to stop")
            action = read_action(message)
            if action is None:
                refusal = (not message.kind and " ".join(note.split())) or _not_an_action(message)
                break
            try:
                (trial or game).apply(action)
            except IllegalActionError as error:
                refusal = str(error)
                break
            played.append(action)
        if trial:
            for action in played:
                game.apply(action)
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


def _must_stop(last: Action, round_is_over: bool, picked_up_back_hand: bool) -> bool:
    return last.kind in _LAST_IN_AN_ANSWER or round_is_over or picked_up_back_hand


def _not_an_action(message: pb.Action) -> str:
    fields = ", ".join(str(message).splitlines()[:3])[:NOTE_LIMIT]
    return f"{{{fields}}} is none of the 97 actions: pick one from the question's legal list"
