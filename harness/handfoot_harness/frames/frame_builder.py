"""This module builds frames, either while a game is played or from its record."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import Any, Final

from handfoot import Action, Card, Forfeit, Game, GameResult, Kind, Reason, Record, Rules, Step
from handfoot.internal import decks_for_replay, play_step
from handfoot_harness.bots.sources.names import LONGEST
from handfoot_harness.frames import words
from handfoot_harness.frames.frame import (
    ALL_HANDS,
    Frame,
    Line,
    SeatFrame,
    Tone,
    Viewpoint,
    seat_label,
    team_names,
)
from handfoot_harness.model.games import GameEnded, GameStarted, Moved, PlayedGame, TableEvent
from handfoot_harness.model.time_control import TimeControl
from handfoot_protocol.codec import NOTE_LIMIT

_DETAIL_LIMIT: Final = 600
_MAY_NAME_CARDS: Final = (Reason.ILLEGAL, Reason.PROTOCOL)
"""The details of these forfeits quote actions that were never played, and so reveal cards in the hand."""


class FrameBuilder:
    """This builds one game's frames. Call `start`, then `play` for each action, then `end`."""

    def __init__(
        self,
        rules: Rules,
        decks: Sequence[str],
        names: Sequence[str] | None = None,
        viewpoint: Viewpoint = ALL_HANDS,
        clocks: Sequence[float | None] | None = None,
    ) -> None:
        self._rules, self._game, self._viewpoint = rules, Game(rules, decks), viewpoint
        given = names or ["player"] * rules.players
        self._names = [words.one_line(name, LONGEST) or "player" for name in given]
        self._team_names = team_names(self._names)
        self._clocks = list(clocks or [None] * rules.players)
        self._scores: tuple[tuple[int, int], ...] = ()
        self._seats: dict[int, SeatFrame] = {}
        self._step = -1

    @property
    def to_act(self) -> int:
        return self._game.to_act

    def start(self) -> list[Frame]:
        """Return the frame of the first deal."""
        return [self._deal()]

    def play(
        self, action: Action, *, note: str = "", clock: float | None = None, seconds: float | None = None
    ) -> list[Frame]:
        """Return the action's frame, and the next deal's if it ends a round. `clock` is the time left."""
        step = play_step(self._game, self._step, action)
        self._round = now = step.after
        seat = step.seat
        if seat in self._viewpoint.seats:
            drawn, note = step.drawn, note and words.one_line(note, NOTE_LIMIT)
        else:
            # Only a seat that could take the pile is asked before it draws, so a time would give away a pair.
            # So would the time at a red three that is laid straight after the draw.
            drawn, note, seconds, clock = (), "", None, None if step.drawn else clock
        if clock is not None:
            self._clocks[seat] = clock

        lines = self._lines(step, drawn)
        if note:
            lines.append(self._line_about(seat, f"notes: {note}", Tone.NOTE))
        if now.is_over:
            lines += self._score_round()
        happened = {"actor": seat, "action": action, "drawn": drawn, "note": note, "seconds": seconds}
        frames = [self._frame(lines, itemised_scores=now.itemised_scores if now.is_over else (), **happened)]
        if now.is_over and not self._game.is_over:
            frames.append(self._deal())
        return frames

    def end(self, forfeit: Forfeit | None = None) -> list[Frame]:
        """Return the last frame, which has the result."""
        lines = []
        if forfeit:
            hidden = forfeit.reason in _MAY_NAME_CARDS and forfeit.seat not in self._viewpoint.seats
            forfeit = replace(forfeit, detail="" if hidden else words.one_line(forfeit.detail, _DETAIL_LIMIT))
            text = f"forfeits ({forfeit.reason}){forfeit.detail and ': '}{forfeit.detail}"
            lines.append(self._line_about(forfeit.seat, text, Tone.FAULT))
            if forfeit.reason is Reason.TIMEOUT:
                self._clocks[forfeit.seat] = None
            self._game.forfeit(forfeit)
        result = self._game.result
        if self._game.is_over:
            lines.append(Line(self._describe_result(result), Tone.HEADING))
        else:
            result = replace(result, winner=None)
            lines.append(Line("The record stops here, before the end of the game", Tone.HEADING))
        return [replace(self._frame(lines, result=result), to_act=None)]

    def _deal(self) -> Frame:
        self._round = self._game.round
        number = self._round.round
        text = f"Round {number + 1} of {self._rules.rounds}: {self._label(self._round.turn)} starts"
        upcard = [Line(f"The pile starts with {words.describe_count(card)}") for card in self._round.pile]
        return self._frame([Line(text, Tone.HEADING), *upcard])

    def _lines(self, step: Step, drawn: Sequence[Card]) -> list[Line]:
        seat, action, before, now, team = step.seat, step.action, step.before, step.after, step.seat % 2
        done = []
        if now.teams is not before.teams:
            done = words.achievements(before.teams[team], now.teams[team], len(before.due))
        if step.picked_up_back_hand:
            done.append("picks up the back hand")
        if now.went_out is not None:
            done.append("goes out")
        tone = Tone.NOTABLE if action.kind is Kind.TAKE else Tone.PLAIN
        first = self._line_about(seat, words.describe_action(action, before, drawn), tone)
        return [first, *(self._line_about(seat, text, Tone.NOTABLE) for text in done)]

    def _score_round(self) -> list[Line]:
        now, scores = self._round, self._round.scores
        self._scores += (scores,)
        why = " with the stock empty" if now.went_out is None else ""
        text = f"Round {now.round + 1} ends{why}: {words.by_team(self._team_names, scores)}"
        return [Line(text, Tone.HEADING)]

    def _describe_result(self, result: GameResult) -> str:
        if result.winner is None:
            return f"Game over: a draw at {result.totals[0]:,}"
        winner = self._team_names[result.winner]
        how = " by forfeit" if result.forfeit else f", {max(result.totals):,} to {min(result.totals):,}"
        return f"Game over: {winner} {'win' if ' & ' in winner else 'wins'}{how}"

    def _label(self, seat: int) -> str:
        return seat_label(self._names[seat], seat)

    def _line_about(self, seat: int, text: str, tone: Tone) -> Line:
        return Line(f"{self._label(seat)} {text}", tone, seat, self._names[seat])

    def _seat_frame(self, seat: int) -> SeatFrame:
        now, viewpoint = self._round, self._viewpoint
        return SeatFrame(
            self._names[seat],
            now.hand_sizes[seat],
            self._rules.hand_size if now.has_back_hand[seat] else 0,
            now.hand(seat) if seat in viewpoint.seats else None,
            now.back_hand(seat) if viewpoint.sees_back_hands else None,
            self._clocks[seat],
        )

    def _frame(self, lines: Sequence[Line], **happened: Any) -> Frame:
        now = self._round
        self._step += 1
        # An action changes only its own seat, so the other seats' parts are shared with the frame before.
        actor = happened.get("actor")
        for seat in range(self._rules.players) if actor is None else [actor]:
            self._seats[seat] = self._seat_frame(seat)
        return Frame(
            step=self._step,
            rules=self._rules,
            round=now.round,
            seats=tuple(self._seats.values()),
            teams=now.teams,
            scores=self._scores,
            pile=now.pile,
            due=now.due,
            stock_size=now.stock_size,
            phase=now.phase,
            to_act=None if now.is_over else now.to_act,
            lines=tuple(lines),
            **happened,
        )


class LiveFrames:
    """This turns the referee's events into frames, for any number of games in play."""

    def __init__(self, viewpoint: Viewpoint = ALL_HANDS, timed: Container[int] = ()) -> None:
        """Start with no games. Clocks show from the deal for `timed` seats, or else from the first move."""
        self._viewpoint, self._timed = viewpoint, timed
        self._builders: dict[int, FrameBuilder] = {}

    def on_event(self, event: TableEvent) -> tuple[int, list[Frame]]:
        """Return the game's number and its new frames. There are none if its start was missed."""
        match event:
            case GameStarted(spec, names, time):
                clocks = [time.bank if seat in self._timed else None for seat in range(len(names))]
                frame_builder = FrameBuilder(spec.rules, spec.decks, names, self._viewpoint, clocks)
                self._builders[spec.number] = frame_builder
                return spec.number, frame_builder.start()
            case Moved(number, _, [*earlier, last], note, clock) if number in self._builders:
                play = self._builders[number].play
                frames = [frame for action in earlier for frame in play(action, clock=clock)]
                return number, frames + play(last, note=note, clock=clock)
            case GameEnded(played):
                number = played.record.game or 0
                ended = self._builders.pop(number, None)
                return number, ended.end(played.record.forfeit) if ended else []
        return event.game, []


def build_frames(
    game: PlayedGame | Record, viewpoint: Viewpoint = ALL_HANDS, time: TimeControl | None = None
) -> Iterator[Frame]:
    """Yield every frame of a stored game, which must follow the rules. With `time`, clocks are shown."""
    played = game if isinstance(game, PlayedGame) else PlayedGame(game)
    record = played.record
    notes = {note.step: note.text for note in played.notes}
    times = {answer.step: answer.seconds for answer in played.answers}
    timed = {answer.seat for answer in played.answers}
    clocks = [time.bank if time and seat in timed else None for seat in range(record.rules.players)]
    frame_builder = FrameBuilder(record.rules, decks_for_replay(record), record.seats, viewpoint, clocks)
    frames = frame_builder.start()
    for index, action in enumerate(action for each in record.rounds for action in each.actions):
        yield from frames
        seat = frame_builder.to_act
        if time and (clock := clocks[seat]) is not None:
            clock += time.increment if action.kind in (Kind.DRAW, Kind.TAKE) else 0.0
            clocks[seat] = max(clock - times.get(index, 0.0), 0.0)
        frames = frame_builder.play(
            action, note=notes.get(index, ""), clock=clocks[seat], seconds=times.get(index)
        )
    yield from frames
    yield from frame_builder.end(record.forfeit)
