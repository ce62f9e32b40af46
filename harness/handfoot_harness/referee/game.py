"""Apply the referee's rules to one game: keep its clocks, and check and play each answer."""

from collections.abc import Container, Sequence
from dataclasses import replace

from handfoot import Action, Forfeit, Game, IllegalActionError, Phase, Reason, Record, Round
from handfoot.internal import FORCED, find_early_stop, may_follow
from handfoot_harness.model.games import AnswerTime, GameSpec, Listener, Moved, Note
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.seat import Answer, Question


class ProtocolError(Exception):
    """This is raised for an answer of a shape that the protocol forbids."""


class RefereedGame:
    """Holds a game with its clocks, answer times and notes. It never waits: `Table` does that."""

    def __init__(
        self,
        spec: GameSpec,
        time: TimeControl,
        timed: list[bool],
        listener: Listener,
        confirming_draws: Container[int] = (),
    ) -> None:
        self.spec = spec
        self.game = Game(spec.rules, spec.decks)
        self.clocks = [time.bank] * spec.rules.players
        self.answers: list[AnswerTime] = []
        self.notes: list[Note] = []
        self._increment, self._timed, self._listener = time.increment, timed, listener
        self._confirming_draws = confirming_draws
        self._step = 0

    def start_turn(self) -> None:
        """If a turn starts here, add its increment. Then play the actions that are forced."""
        game = self.game
        if not game.is_over and game.round.phase is Phase.DRAW:
            self.clocks[game.to_act] += self._increment
        while (legal := game.legal) in FORCED:
            seat = game.to_act
            if seat in self._confirming_draws and game.round.phase is Phase.DRAW:
                break
            game.apply(legal[0])
            self._played(seat, [legal[0]], "")

    def question(self, index: int) -> Question:
        """Make the question for the seat that is to act. `index` is this game's position at its table."""
        seat = self.game.to_act
        return Question(index, self.game.view(seat), self.game.news(seat), self.clocks[seat])

    def charge(self, seconds: float, share: float) -> None:
        """Take `seconds` off the clock of the seat that is to act, and record `share` as the time."""
        seat = self.game.to_act
        if self._timed[seat]:
            self.clocks[seat] = max(self.clocks[seat] - seconds, 0.0)
            self.answers.append(AnswerTime(self._step, seat, share))

    def apply(self, answer: Answer) -> None:
        """Play an answer. An illegal action forfeits the game, and the actions before it stand."""
        game, actions, refusal = self.game, answer.actions, answer.not_an_action
        seat = game.to_act
        if refusal or len(actions) != 1:
            self._check_shape(answer)
        played: list[Action] = []
        back_hands = game.round.has_back_hand if answer.follow_ups else ()
        this_round = game.round
        try:
            for action in actions:
                game.apply(action)
                played.append(action)
        except IllegalActionError as error:
            refusal = str(error)
        if played:
            self._played(seat, played, "" if refusal else answer.note)
        if refusal:
            game.forfeit(Forfeit(seat, Reason.ILLEGAL, refusal))
        elif answer.follow_ups:
            self._play_follow_ups(seat, actions[-1], answer.follow_ups, this_round, back_hands)
        self.start_turn()

    def record(self) -> Record:
        spec = self.spec
        return replace(
            self.game.record(),
            game=spec.number,
            pairing=spec.pairing,
            deal=spec.deal,
            swapped=spec.swapped,
            deck_key=spec.deck_key,
        )

    def _play_follow_ups(
        self,
        seat: int,
        last: Action,
        follow_ups: Sequence[frozenset[Action]],
        this_round: Round,
        back_hands: tuple[bool, ...],
    ) -> None:
        """Continue an answer with the seat's preferred actions, up to the point where an answer must end."""
        played: list[Action] = []
        while may_follow(last, self.spec.rules) and this_round.has_back_hand == back_hands:
            legal = this_round.legal  # it is empty if the round has ended
            for wanted in follow_ups:
                if not wanted.isdisjoint(legal):
                    break
            else:
                break
            last = next(filter(wanted.__contains__, legal))
            self.game.apply(last)
            played.append(last)
        if played:
            self._played(seat, played, "")

    def _played(self, seat: int, actions: list[Action], note: str) -> None:
        self._step += len(actions)
        if note:
            self.notes.append(Note(self._step - 1, seat, note))
        clock = self.clocks[seat] if self._timed[seat] else None
        self._listener(Moved(self.spec.number, seat, actions, note, clock))

    def _check_shape(self, answer: Answer) -> None:
        """Refuse an empty or overlong answer before it is played: a finished game cannot be forfeited."""
        if not (answer.actions or answer.not_an_action):
            raise ProtocolError("it gave an answer with no action")
        followed = answer.actions if answer.not_an_action else answer.actions[:-1]
        if stop := find_early_stop(self.game.round, followed):
            raise ProtocolError(f"its answer went on after '{stop}', where it had to stop")
