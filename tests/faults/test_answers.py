"""Answers of many actions, sound and not, against the protocol's rule as it is written."""

import random
from collections import Counter
from dataclasses import replace

import pytest

import handfoot
from handfoot import ACTIONS, PARTNERS, Kind
from handfoot_harness.referee.game import ProtocolError, RefereedGame
from handfoot_harness.referee.seat import Answer
from tests.faults.unruly import PATIENT, SHORT_DUEL, game_spec

STOPS = {Kind.DRAW, Kind.ASK, Kind.YES, Kind.NO, Kind.DISCARD}


def made_up(state, rng):
    """Some actions, what they should end as, and how many of them should stand."""
    seat, trial, actions = state.to_act, state.clone(), []
    while True:
        legal = trial.legal
        actions.append(rng.choice(ACTIONS if rng.random() < 0.004 else legal[: rng.choice([1, 1, 99])]))
        if actions[-1] not in legal:
            return actions + rng.choices(ACTIONS, k=rng.randrange(2)), "illegal", len(actions) - 1
        trial.apply(actions[-1])
        picked_up = trial.has_back_hand[seat] != state.has_back_hand[seat]
        if picked_up or trial.is_over or actions[-1].kind in STOPS:
            if rng.random() < 0.4:
                why = "pick-up" if picked_up else "end" if trial.is_over else "stop"
                return [*actions, rng.choice(trial.legal or ACTIONS)], f"past a {why}", 0
            return actions, "sound", len(actions)
        if rng.random() < 0.2:
            return actions, "sound", len(actions)


def test_an_answer_is_played_refused_or_forfeited_as_the_protocol_says():
    rng, seen = random.Random(1), Counter()
    for deal in range(60):
        rules = replace(rng.choice([SHORT_DUEL, PARTNERS]), rounds=2, hand_size=rng.choice([5, 13]))
        heard = []
        refereed = RefereedGame(game_spec(deal, rules), PATIENT, [True] * rules.players, heard.append)
        refereed.start_turn()
        while not refereed.game.is_over:
            seat = refereed.game.to_act
            actions, expected, standing = made_up(refereed.game.round, rng)
            seen[expected] += 1
            heard.clear()
            answer = Answer(actions)
            if expected.startswith("past"):
                with pytest.raises(ProtocolError):
                    refereed.apply(answer)
            else:
                refereed.apply(answer)
            assert (heard[0].actions if heard else []) == actions[:standing]
            forfeit = refereed.game.result.forfeit
            assert (forfeit and forfeit.seat) == (seat if expected == "illegal" else None)
        handfoot.verify(refereed.record(), "faults")
    assert len(seen) == 5, seen
