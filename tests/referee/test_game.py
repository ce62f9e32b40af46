"""What an answer of several actions may hold, checked against the engine over whole games."""

import random

import pytest

from handfoot import PARTNERS, Action, Game, Reason
from handfoot_harness.model.games import GameSpec, ignore
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.game import ProtocolError, RefereedGame
from handfoot_harness.referee.seat import Answer
from handfoot_protocol.codec import ACTION_MESSAGE, read_answer
from handfoot_protocol.v1 import bot_pb2 as pb

TIME = TimeControl.parse("20+0.5", None)


def new_game(deal=0):
    refereed = RefereedGame(GameSpec.from_seed("turns", PARTNERS, deal=deal), TIME, [True] * 4, ignore)
    refereed.start_turn()
    return refereed


def answer(actions):
    return Answer([Action(action) for action in actions])


def longest_answer(view, rng):
    actions = []
    while view:
        actions.append(rng.choice([a for a in view.legal if a.kind != "discard"] or view.legal))
        view = view.after(actions[-1])
    return actions


def test_an_answer_may_go_up_to_each_stop_and_no_further():
    rng, stops = random.Random(2), set()
    for deal in range(12):
        refereed = new_game(deal)
        while not refereed.game.is_over:
            actions, before = longest_answer(refereed.game.view(), rng), refereed.record()
            with pytest.raises(ProtocolError, match=f"went on after '{actions[-1]}'"):
                refereed.apply(answer([*actions, "discard 4"]))
            assert refereed.record() == before
            refereed.apply(answer(actions))
            stops.add(actions[-1].kind)
        assert refereed.record().forfeit is None
    assert stops >= {"draw", "ask", "yes", "no", "discard", "add", "meld"}


def test_an_empty_answer_is_a_protocol_fault():
    with pytest.raises(ProtocolError, match="no action"):
        new_game().apply(answer([]))


def test_the_actions_before_an_illegal_one_stand():
    refereed = new_game()
    while (first := refereed.game.legal[0]).kind != "meld":
        refereed.apply(answer([first]))
    seat = refereed.game.to_act
    refereed.apply(answer([first, "take", "draw"]))
    record = refereed.record()
    assert record.rounds[-1].actions[-1] == first
    assert (record.forfeit.seat, record.forfeit.reason) == (seat, Reason.ILLEGAL)
    assert "take" in record.forfeit.detail


def test_the_increment_comes_once_a_turn_however_many_answers_it_takes():
    refereed, turns = new_game(), [0] * 4
    while not refereed.game.is_over:
        refereed.apply(answer([refereed.game.legal[0]]))
    game = Game(PARTNERS, refereed.spec.decks)
    for played in refereed.record().rounds:
        for action in played.actions:
            turns[game.to_act] += action in ("draw", "take")
            game.apply(action)
    assert refereed.clocks == [20 + 0.5 * count for count in turns]


def read(action, *patterns):
    return read_answer(pb.Answer(actions=[ACTION_MESSAGE[action]], follow_ups=patterns))


def test_follow_ups_play_what_the_bot_would_have_sent_and_stop_where_it_would_have_to():
    preferred = [
        ({"kind": pb.ACTION_KIND_ADD, "wild": pb.CARD_UNSPECIFIED}, lambda a: a.kind == "add" and not a.wild),
        ({"kind": pb.ACTION_KIND_ASK}, lambda a: a.kind == "ask"),
        ({"kind": pb.ACTION_KIND_MELD}, lambda a: a.kind == "meld"),
        ({"kind": pb.ACTION_KIND_ADD}, lambda a: a.kind == "add"),
        ({"kind": pb.ACTION_KIND_DISCARD, "card": pb.CARD_KING}, lambda a: a == "discard K"),
        ({}, lambda a: True),
    ]
    rng, stops = random.Random(3), set()
    for deal in range(12):
        followed, sent = new_game(deal), new_game(deal)
        while not sent.game.is_over:
            view = sent.game.view()
            actions = [rng.choice([a for a in view.legal if a.kind != "discard"] or view.legal)]
            while view := view.after(actions[-1]):
                actions.append(next(a for _, matches in preferred for a in view.legal if matches(a)))
            sent.apply(answer(actions))
            followed.apply(read(actions[0], *(pattern for pattern, _ in preferred)))
            assert followed.record() == sent.record()
            stops.add(actions[-1].kind)
    assert stops >= {"draw", "ask", "yes", "no", "discard"}
    assert stops & {"meld", "add", "red"}  # it picked up its back hand


@pytest.mark.parametrize(
    "patterns", [[{"kind": 99}], [{"kind": pb.ACTION_KIND_DRAW}], [{"card": -1}] * 100 + [{}]]
)
def test_a_bot_is_asked_again_if_none_of_its_first_hundred_follow_ups_matches(patterns):
    followed, sent = new_game(), new_game()
    while not sent.game.is_over:
        action = next(a for a in sent.game.legal if a.kind != "draw" or len(sent.game.legal) == 1)
        sent.apply(answer([action]))
        followed.apply(read(action, *patterns))
    assert followed.record() == sent.record()
