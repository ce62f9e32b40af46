import random
from dataclasses import replace

import pytest

from handfoot import PARTNERS, BackHandPickedUp, Game, Played, RecordError, replay, steps


@pytest.fixture(scope="module")
def game():
    rng, game = random.Random(3), Game.from_seed("steps", PARTNERS)
    while not game.is_over:
        game.apply(rng.choice([action for action in game.legal if action.kind != "discard"] or game.legal))
    return game


def test_kept_steps_show_each_action_as_its_seat_met_it(game):
    record = game.record()
    kept = list(steps(record))
    again = Game.from_seed("steps", PARTNERS)
    for step in kept:
        state = again.round
        assert (step.seat, step.view) == (again.to_act, again.view())
        again.news(step.seat)
        again.apply(step.action)
        events = again.news(step.seat)
        assert step.after.view(step.seat) == state.view(step.seat)
        assert isinstance(events[0], Played)
        assert step.drawn == (events[0].cards if step.action == "draw" else ())
        assert step.picked_up_back_hand == any(isinstance(event, BackHandPickedUp) for event in events)
    assert again.record() == record
    assert any(step.picked_up_back_hand for step in kept)
    assert [step.number for step in kept] == [n for n, (_, action) in enumerate(replay(record)) if action]


def test_playing_on_from_a_step_does_not_disturb_the_later_ones(game):
    scores = []
    for step in steps(game.record()):
        assert step.action in step.before.legal
        step.before.apply(step.before.legal[-1])
        if step.after.is_over:
            scores.append(step.after.scores)
        else:
            step.after.apply(step.after.legal[-1])
    assert scores == [each.scores for each in game.record().rounds]


def test_an_illegal_action_is_refused_and_never_yielded(game):
    record = game.record()
    spoilt = replace(record.rounds[0], actions=("take", *record.rounds[0].actions))
    with pytest.raises(RecordError, match="round 0, action 0"):
        next(steps(replace(record, rounds=(spoilt, *record.rounds[1:]))))
