"""Serialize the messages that the referee sends to a bot.

Building message objects would cost more than the rest of a turn. But a serialized message is just its
fields one after another, so whatever repeats is serialized once, and the pieces are joined.
"""

import struct
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from operator import mul
from typing import Final

from handfoot import (
    Action,
    BackHandPickedUp,
    Card,
    Event,
    GameResult,
    Kind,
    Meld,
    Phase,
    Played,
    RoundEnded,
    RoundStarted,
    Rules,
    Team,
    View,
)
from handfoot.internal import CANASTA_SIZE, compact_view, meld_texts
from handfoot_protocol.codec import (
    ACTION_MESSAGE,
    CARD_NUMBER,
    PHASE_NUMBER,
    REASON_NUMBER,
    write_meld,
    write_rules,
)
from handfoot_protocol.v1 import bot_pb2 as pb

_NUMBERS: Final = bytes.maketrans("".join(CARD_NUMBER).encode(), bytes(CARD_NUMBER.values()))
_EACH_KIND: Final = [card.encode().translate(_NUMBERS) for card in Card]
_QUESTIONS, _VIEW = pb.Questions.QUESTIONS_FIELD_NUMBER, pb.Question.VIEW_FIELD_NUMBER
_HAND, _PILE, _HAND_SIZES = (
    pb.View.HAND_FIELD_NUMBER,
    pb.View.PILE_FIELD_NUMBER,
    pb.View.HAND_SIZES_FIELD_NUMBER,
)
# A clock is two doubles, each after its tag.
_CLOCK: Final = struct.Struct("<3sd1sd")
_CLOCK_HEAD, _, _LIMIT_TAG, _ = _CLOCK.unpack(
    pb.Question(clock=pb.Clock(remaining_seconds=1, limit_seconds=1)).SerializeToString()
)
_LEGAL: Final = {
    action: pb.Question(legal=[made]).SerializeToString() for action, made in ACTION_MESSAGE.items()
}


@cache
def _head(number: int, size: int) -> bytes:
    """Return the tag and length of a length-delimited field whose number is below 16."""
    head = [number << 3 | 2]
    while size > 0x7F:
        head.append(size & 0x7F | 0x80)
        size >>= 7
    return bytes((*head, size))


def _field(number: int, content: bytes) -> bytes:
    return _head(number, len(content)) + content


def with_request_id(request_id: int, body: bytes) -> bytes:
    return pb.PlayResponse(request_id=request_id).SerializeToString() + body


def starts(games: Iterable[tuple[int, Rules, int]], seat: int, control: pb.TimeControl | None) -> bytes:
    """Serialize the start of games. `games` gives each one's id, its rules and the seat's seed."""
    written = [
        pb.GameStart(game_id=game_id, rules=write_rules(rules), seat=seat, seed=seed, time_control=control)
        for game_id, rules, seed in games
    ]
    return pb.PlayResponse(starts=pb.GameStarts(games=written)).SerializeToString()


def ends(games: Iterable[tuple[int, list[Event], GameResult]], seat: int) -> bytes:
    """Serialize the end of games. `games` gives each one's id, the seat's last events and the result."""
    message = pb.PlayResponse()
    for game_id, events, result in games:
        end = message.ends.games.add(game_id=game_id, totals=result.totals, winner=result.winner)
        end.events.extend(pb.Question.FromString(b"".join(_events(events))).events)
        if forfeit := result.forfeit:
            # Other seats do not get the detail, which could reveal a hand or the author's secrets.
            detail = forfeit.detail if forfeit.seat == seat else ""
            end.forfeit.CopyFrom(
                pb.Forfeit(seat=forfeit.seat, reason=REASON_NUMBER[forfeit.reason], detail=detail)
            )
    return message.SerializeToString()


def questions(written: Iterable[bytes]) -> bytes:
    """Join the results of `question` into one message."""
    each = b"".join([_head(_QUESTIONS, len(question)) + question for question in written])
    # These sizes vary too much to be worth caching.
    return _head.__wrapped__(pb.PlayResponse.QUESTIONS_FIELD_NUMBER, len(each)) + each


def question(game_id: int, view: View, events: list[Event], clock: tuple[float, float] | None) -> bytes:
    """Serialize one question. `clock` gives the seconds remaining, and the limit on this answer."""
    written_view = _view(view)
    return b"".join(
        [
            _game_id(game_id),
            _CLOCK.pack(_CLOCK_HEAD, clock[0], _LIMIT_TAG, clock[1]) if clock else b"",
            _head(_VIEW, len(written_view)),
            written_view,
            *_events(events),
            *map(_LEGAL.__getitem__, view.legal),
        ]
    )


def _view(view: View) -> bytes:
    hand_counts, pile_text, (first, second), has_due_or_asked = compact_view(view)
    hand = _low_cards(hand_counts[:5]) + _middle_cards(hand_counts[5:10]) + _high_cards(hand_counts[10:])
    pile = pile_text.encode().translate(_NUMBERS)
    return b"".join(
        (
            _position(view.seat, view.round, view.phase, view.turn, view.has_back_hand),
            _stock_size(view.stock_size),
            _hand_sizes(view.hand_sizes),
            _head(_HAND, len(hand)),
            hand,
            _head(_PILE, len(pile)),
            pile,
            _team(first),
            _team(second),
            _rest_of_the_turn(view) if has_due_or_asked else b"",
        )
    )


def _speller(kinds: list[bytes]) -> Callable[[bytes], bytes]:
    """Return a function that turns the counts of these kinds into cards. For five kinds, counts repeat."""
    return lru_cache(maxsize=4096)(lambda counts: b"".join(map(mul, kinds, counts)))


_low_cards, _middle_cards, _high_cards = (_speller(_EACH_KIND[start : start + 5]) for start in (0, 5, 10))


@lru_cache(maxsize=4096)
def _game_id(game_id: int) -> bytes:
    return pb.Question(game_id=game_id).SerializeToString()


@cache
def _position(seat: int, round: int, phase: Phase, turn: int, has_back_hand: tuple[bool, ...]) -> bytes:
    made = pb.View(seat=seat, round=round, phase=PHASE_NUMBER[phase], turn=turn, has_back_hand=has_back_hand)
    return made.SerializeToString()


@cache
def _stock_size(size: int) -> bytes:
    return pb.View(stock_size=size).SerializeToString()


def _hand_sizes(sizes: tuple[int, ...]) -> bytes:
    if max(sizes) < 0x80:  # one byte each
        return _head(_HAND_SIZES, len(sizes)) + bytes(sizes)
    return pb.View(hand_sizes=sizes).SerializeToString()


def _rest_of_the_turn(view: View) -> bytes:
    return pb.View(
        due=map(CARD_NUMBER.__getitem__, view.due),
        asked=map(CARD_NUMBER.__getitem__, view.asked),
        refused=map(CARD_NUMBER.__getitem__, view.refused),
        question=CARD_NUMBER[view.question] if view.question else pb.CARD_UNSPECIFIED,
    ).SerializeToString()


# Recently written teams, by identity: a team never changes, and a turn replaces at most one of the two.
# Each entry keeps its team alive, so that no other team can get the same id.
_KNOWN_TEAMS: Final[dict[int, tuple[Team, bytes]]] = {}
_MAX_KNOWN_TEAMS: Final = 1024


def _team(team: Team) -> bytes:
    if known := _KNOWN_TEAMS.get(id(team)):
        return known[1]
    melds = map(_meld, meld_texts(team))
    written = _field(
        pb.View.TEAMS_FIELD_NUMBER,
        b"".join(
            [
                _standing(team.red_threes, team.total, team.threshold),
                _points(team.points, team.opened),
                *melds,
            ]
        ),
    )
    if len(_KNOWN_TEAMS) >= _MAX_KNOWN_TEAMS:
        _KNOWN_TEAMS.clear()
    _KNOWN_TEAMS[id(team)] = team, written
    return written


@lru_cache(maxsize=4096)
def _standing(red_threes: int, total: int, threshold: int) -> bytes:
    return pb.Team(red_threes=red_threes, total=total, threshold=threshold).SerializeToString()


@cache
def _points(points: int, opened: bool) -> bytes:
    return pb.Team(points=points, opened=opened).SerializeToString()


@cache
def _meld(text: str) -> bytes:
    meld = Meld(text)
    made = write_meld(meld)
    return (
        pb.Team(canastas=[made]) if meld.size == CANASTA_SIZE else pb.Team(melds=[made])
    ).SerializeToString()


def _event(event: Event) -> bytes:
    match event:
        case Played(seat, action, cards):
            content = _play(seat, action) + _cards(pb.Played.CARDS_FIELD_NUMBER, cards)
            return _field(pb.Event.PLAYED_FIELD_NUMBER, content)
        case RoundStarted(number, hand):
            content = pb.RoundStarted(round=number).SerializeToString()
            content += _cards(pb.RoundStarted.HAND_FIELD_NUMBER, hand)
            return _field(pb.Event.ROUND_STARTED_FIELD_NUMBER, content)
        case BackHandPickedUp(seat, cards):
            content = pb.BackHandPickedUp(seat=seat).SerializeToString()
            content += _cards(pb.BackHandPickedUp.CARDS_FIELD_NUMBER, cards)
            return _field(pb.Event.BACK_HAND_PICKED_UP_FIELD_NUMBER, content)
        case RoundEnded(number, scores, went_out):
            ended = pb.RoundEnded(round=number, scores=scores, went_out=went_out)
            return _field(pb.Event.ROUND_ENDED_FIELD_NUMBER, ended.SerializeToString())


@cache
def _play(seat: int, action: Action) -> bytes:
    return pb.Played(seat=seat, action=ACTION_MESSAGE[action]).SerializeToString()


def _cards(number: int, cards: tuple[Card, ...]) -> bytes:
    return _field(number, "".join(cards).encode().translate(_NUMBERS)) if cards else b""


# By identity, which is far quicker than a dataclass's hash. The engine makes every play but a take only
# once, about 1,300 in all. They are kept, so that no other event can get one's id.
_KNOWN_EVENTS: Final[dict[int, bytes]] = {}
_KEPT_EVENTS: Final[list[Event]] = []


def _events(events: list[Event]) -> list[bytes]:
    """Serialize events as fields of a question."""
    known = _KNOWN_EVENTS.get
    return [known(id(event)) or _question_event(event) for event in events]


def _question_event(event: Event) -> bytes:
    written = _field(pb.Question.EVENTS_FIELD_NUMBER, _event(event))
    if type(event) is Played and event.action.kind is not Kind.TAKE:
        _KEPT_EVENTS.append(event)
        _KNOWN_EVENTS[id(event)] = written
    return written
