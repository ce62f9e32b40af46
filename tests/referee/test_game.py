"""What an answer of several actions may hold, checked against the engine over whole games."""

import random

import pytest

from handfoot import PARTNERS, Action, Game, Reason
from handfoot_harness.model.games import GameSpec
from handfoot_harness.model.time_control import TimeControl
from handfoot_harness.referee.arena import ignore
from handfoot_harness.referee.game import ProtocolError, RefereedGame
from handfoot_harness.referee.seat import Answer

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
    game = Game(PARTNERS, refereed.setup.decks)
    for played in refereed.record().rounds:
        for action in played.actions:
            turns[game.to_act] += action in ("draw", "take")
            game.apply(action)
    assert refereed.clocks == [20 + 0.5 * count for count in turns]
