"""The referee's messages, as bytes.

Building message objects would cost more than the rest of a turn. But a serialized message is just its
fields one after another, so whatever repeats is serialized once, and the pieces are joined.
"""

from collections.abc import Iterable
from functools import cache
from typing import Final

from handfoot import (
    BackHandPickedUp,
    Event,
    GameResult,
    Meld,
    Played,
    RoundEnded,
    RoundStarted,
    Rules,
    Team,
    View,
)
from handfoot_bot._proto import bot_pb2 as pb
from handfoot_bot._wire import ACTION_MESSAGE, CARD_NUMBER, PHASE_NUMBER, REASON_NUMBER
from handfoot_harness.referee.clock import TimeControl

_NUMBERS: Final = bytes.maketrans("".join(CARD_NUMBER).encode(), bytes(CARD_NUMBER.values()))
_LEGAL: Final = {
    action: pb.Question(legal=[made]).SerializeToString() for action, made in ACTION_MESSAGE.items()
}


def _field(number: int, content: bytes) -> bytes:
    """A length-delimited field whose number is below 16."""
    size = len(content)
    head = [number << 3 | 2]
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes((*head, size)) + content


def _cards(number: int, cards: str) -> bytes:
    return _field(number, cards.encode().translate(_NUMBERS)) if cards else b""


def with_request_id(request_id: int, body: bytes) -> bytes:
    return pb.PlayResponse(request_id=request_id).SerializeToString() + body


def starts(games: Iterable[tuple[int, Rules, int]], seat: int, time: TimeControl | None) -> bytes:
    """`games` gives each one's id, its rules and the seat's seed."""
    control = time and pb.TimeControl(
        bank_seconds=time.bank, increment_seconds=time.increment, move_seconds=time.move or 0
    )
    written = [
        pb.GameStart(
            game_id=game_id, rules=pb.Rules(**rules.to_json()), seat=seat, seed=seed, time_control=control
        )
        for game_id, rules, seed in games
    ]
    return pb.PlayResponse(starts=pb.GameStarts(games=written)).SerializeToString()


def ends(games: Iterable[tuple[int, list[Event], GameResult]], seat: int) -> bytes:
    """`games` gives each one's id, the seat's last events and the result."""
    message = pb.PlayResponse()
    for game_id, events, result in games:
        end = message.ends.games.add(game_id=game_id, totals=result.totals, winner=result.winner)
        end.events.extend(map(_event, events))
        if forfeit := result.forfeit:
            # The words for a broken rule can give away a hand, and a crash's the author's secrets.
            detail = forfeit.detail if forfeit.seat == seat else ""
            end.forfeit.CopyFrom(
                pb.Forfeit(seat=forfeit.seat, reason=REASON_NUMBER[forfeit.reason], detail=detail)
            )
    return message.SerializeToString()


def questions(written: Iterable[bytes]) -> bytes:
    each = [_field(pb.Questions.QUESTIONS_FIELD_NUMBER, question) for question in written]
    return _field(pb.PlayResponse.QUESTIONS_FIELD_NUMBER, b"".join(each))


class QuestionWriter:
    """Writes one game's questions. It remembers the teams' tables, as a turn changes at most one."""

    def __init__(self) -> None:
        self._teams: list[tuple[Team | None, bytes]] = [(None, b""), (None, b"")]

    def write(
        self, game_id: int, view: View, events: list[Event], clock: tuple[float, float] | None
    ) -> bytes:
        """`clock` is the seconds remaining, and the limit on this answer."""
        head = pb.Question(game_id=game_id)
        if clock:
            head.clock.remaining_seconds, head.clock.limit_seconds = clock
        return b"".join(
            [
                head.SerializeToString(),
                _field(pb.Question.VIEW_FIELD_NUMBER, self._view(view)),
                *map(_question_event, events),
                *map(_LEGAL.__getitem__, view.legal),
            ]
        )

    def _view(self, view: View) -> bytes:
        for index, team in enumerate(view.teams):
            if self._teams[index][0] is not team:
                self._teams[index] = team, _field(pb.View.TEAMS_FIELD_NUMBER, _team(team))
        plain = pb.View(
            seat=view.seat,
            round=view.round,
            phase=PHASE_NUMBER[view.phase],
            turn=view.turn,
            stock_size=view.stock_size,
            hand_sizes=view.hand_sizes,
            has_back_hand=view.has_back_hand,
        )
        if view._due or view._asked:
            plain.due.extend(CARD_NUMBER[card] for card in view.due)
            plain.asked.extend(CARD_NUMBER[card] for card in view.asked)
            plain.refused.extend(CARD_NUMBER[card] for card in view.refused)
            if view.question:
                plain.question = CARD_NUMBER[view.question]
        return b"".join(
            (
                plain.SerializeToString(),
                _cards(pb.View.HAND_FIELD_NUMBER, str(view.hand)),
                self._teams[0][1],
                self._teams[1][1],
                _cards(pb.View.PILE_FIELD_NUMBER, view._pile),
            )
        )


def _team(team: Team) -> bytes:
    plain = pb.Team(
        red_threes=team.red_threes,
        total=team.total,
        threshold=team.threshold,
        points=team.points,
        opened=team.opened,
    )
    melds = map(_meld, map(str, (*team.melds.values(), *team.canastas)))
    return plain.SerializeToString() + b"".join(melds)


@cache
def _meld(text: str) -> bytes:
    meld = Meld(text)
    made = pb.Meld(rank=CARD_NUMBER[meld.rank], naturals=meld.naturals, twos=meld.twos, jokers=meld.jokers)
    return (pb.Team(canastas=[made]) if meld.size == 7 else pb.Team(melds=[made])).SerializeToString()


def _event(event: Event) -> pb.Event:
    match event:
        case Played(seat, action, cards):
            numbers = map(CARD_NUMBER.__getitem__, cards)
            return pb.Event(played=pb.Played(seat=seat, action=ACTION_MESSAGE[action], cards=numbers))
        case RoundStarted(number, hand):
            return pb.Event(
                round_started=pb.RoundStarted(round=number, hand=map(CARD_NUMBER.__getitem__, hand))
            )
        case BackHandPickedUp(seat, cards):
            numbers = map(CARD_NUMBER.__getitem__, cards)
            return pb.Event(back_hand_picked_up=pb.BackHandPickedUp(seat=seat, cards=numbers))
        case RoundEnded(number, scores, went_out):
            return pb.Event(round_ended=pb.RoundEnded(round=number, scores=scores, went_out=went_out))


# Plays that show two cards or fewer: 97 actions and some 250 draws for each seat, and a few small piles.
_SMALL_PLAYS: Final[dict[tuple[object, ...], bytes]] = {}


def _question_event(event: Event) -> bytes:
    if type(event) is not Played or len(event.cards) > 2:
        return _field(pb.Question.EVENTS_FIELD_NUMBER, _event(event).SerializeToString())
    key = event.seat, event.action, event.cards
    if (written := _SMALL_PLAYS.get(key)) is None:
        written = _SMALL_PLAYS[key] = pb.Question(events=[_event(event)]).SerializeToString()
    return written
