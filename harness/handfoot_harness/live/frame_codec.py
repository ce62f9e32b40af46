"""This module converts frames to and from watch.proto's messages."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from typing import Final

from handfoot import Card, Cards, Phase, Score
from handfoot.internal import team_under
from handfoot_harness.bots.sources.names import LONGEST
from handfoot_harness.frames import Frame, Line, SeatFrame, Tone
from handfoot_harness.frames.words import one_line
from handfoot_harness.live.feed import FrameBatch
from handfoot_harness.live.feed_codec import optional, read_result, write_result
from handfoot_protocol.codec import (
    ACTION_MESSAGE,
    CARD_NUMBER,
    NOTE_LIMIT,
    PHASE_BY_NUMBER,
    PHASE_NUMBER,
    read_action,
    read_cards,
    read_rules,
    read_team,
    write_rules,
    write_team,
)
from handfoot_protocol.v1 import bot_pb2
from handfoot_protocol.v1 import watch_pb2 as pb

_TONE_NUMBER: Final = {tone: pb.Tone.Value(f"TONE_{tone.name}") for tone in Tone}
_TONE: Final = {number: tone for tone, number in _TONE_NUMBER.items()}
_MAX_LINE_LENGTH: Final = 4000


def write_frame(frame: Frame) -> bytes:
    """Serialise one frame as a `FollowResponse`. Several results can be joined into one message."""
    response = pb.FollowResponse()
    written = response.frames.add(
        step=frame.step,
        rules=write_rules(frame.rules),
        round=frame.round,
        seats=map(_write_seat, frame.seats),
        teams=map(write_team, frame.teams),
        scores=[pb.RoundScore(scores=scores) for scores in frame.scores],
        pile=_numbers(frame.pile),
        due=_numbers(frame.due),
        stock_size=frame.stock_size,
        phase=PHASE_NUMBER.get(frame.phase),
        to_act=frame.to_act,
        note=frame.note,
        itemised_scores=[pb.ItemisedScore(**asdict(score)) for score in frame.itemised_scores],
        result=frame.result and write_result(frame.result),
    )
    for line in frame.lines:
        written.lines.add(text=line.text, tone=_TONE_NUMBER[line.tone], seat=line.seat)
    if frame.action and frame.actor is not None:
        written.played.CopyFrom(
            bot_pb2.Played(seat=frame.actor, action=ACTION_MESSAGE[frame.action], cards=_numbers(frame.drawn))
        )
    return response.SerializeToString()


def read_frame_batch(data: bytes) -> FrameBatch:
    response = pb.FollowResponse.FromString(data)
    frames = list(map(_read_frame, response.frames))
    return FrameBatch(response.game, frames, response.past_frames, response.past_seconds)


def _read_frame(frame: pb.Frame) -> Frame:
    """Read a frame, and make its text safe to print, because the server is not trusted."""
    rules = read_rules(frame.rules)
    first, second = (team_under(read_team(team), rules, frame.round) for team in frame.teams)
    was_played = frame.HasField("played")
    seats = tuple(map(_read_seat, frame.seats))
    return Frame(
        step=frame.step,
        rules=rules,
        round=frame.round,
        seats=seats,
        teams=(first, second),
        scores=tuple((each.scores[0], each.scores[1]) for each in frame.scores),
        pile=read_cards(frame.pile),
        due=Cards(read_cards(frame.due)),
        stock_size=frame.stock_size,
        phase=PHASE_BY_NUMBER.get(frame.phase, Phase.OVER),
        to_act=optional(frame, "to_act"),
        lines=tuple(_read_line(line, seats) for line in frame.lines),
        actor=frame.played.seat if was_played else None,
        action=read_action(frame.played.action) if was_played else None,
        drawn=read_cards(frame.played.cards),
        itemised_scores=tuple(map(_read_score, frame.itemised_scores)),
        note=one_line(frame.note, 10 * NOTE_LIMIT),  # a control code is spelt out in several characters
        result=read_result(frame.result) if frame.HasField("result") else None,
    )


def _read_score(score: pb.ItemisedScore) -> Score:
    return Score(*(getattr(score, part.name) for part in fields(Score)))


def _read_line(line: pb.StoryLine, seats: Sequence[SeatFrame]) -> Line:
    text, tone = one_line(line.text, _MAX_LINE_LENGTH), _TONE.get(line.tone, Tone.PLAIN)
    if line.HasField("seat") and line.seat < len(seats):
        return Line(text, tone, line.seat, seats[line.seat].name)
    return Line(text, tone)


def _write_seat(seat: SeatFrame) -> pb.FrameSeat:
    hand, back_hand = (
        None if cards is None else pb.ShownCards(cards=_numbers(cards))
        for cards in (seat.hand, seat.back_hand)
    )
    return pb.FrameSeat(
        name=seat.name,
        hand_size=seat.hand_size,
        back_hand_size=seat.back_hand_size,
        hand=hand,
        back_hand=back_hand,
        clock_seconds=seat.clock,
    )


def _read_seat(seat: pb.FrameSeat) -> SeatFrame:
    return SeatFrame(
        one_line(seat.name, 2 * LONGEST),
        seat.hand_size,
        seat.back_hand_size,
        Cards(read_cards(seat.hand.cards)) if seat.HasField("hand") else None,
        Cards(read_cards(seat.back_hand.cards)) if seat.HasField("back_hand") else None,
        optional(seat, "clock_seconds"),
    )


def _numbers(cards: Iterable[Card]) -> list["bot_pb2.Card.ValueType"]:
    return [CARD_NUMBER[card] for card in cards]
