"""The evaluator as a built-in policy, from Python and through the public C API."""

import os
import subprocess
import sys
from ctypes import byref, c_char_p, c_int, c_void_p

import pytest

from handfoot import DUEL, FAMILY, PARTNERS, Game, KnownCards, Rules, shuffled_deck
from handfoot.native import Round, rollouts
from handfoot.native._library import check, declare, hf_expert_action
from handfoot.native.evaluator import evaluate
from handfoot.native.evaluator._networks import PLAYER_WEIGHTS
from handfoot.native.evaluator.internal import price
from tests.native.test_rollouts import VIEW

ODD = Rules(decks=3, hand_size=7, take_cards=3, upcard=True, red_threes="dead", wilds="half", out_clean=1)


@pytest.mark.parametrize("rules", [PARTNERS, DUEL, FAMILY, ODD])
def test_it_chooses_what_a_bot_that_follows_the_evaluator_does(rules):
    deck = shuffled_deck(rules, "expert")
    game = Game(rules, [deck] * rules.rounds)
    core, known = Round(rules, deck), KnownCards()
    whole, count = core.clone(), 0
    while not core.is_over:
        for event in game.news(0):
            known.observe(event)
        action = evaluate(game.view(), known=known.known_to(game.to_act))[0].action
        assert core.choose("expert") == action
        core.apply(action)
        game.apply(action)
        count += 1
    assert (whole.play_out("expert"), whole.scores) == (count, core.scores)


@pytest.mark.parametrize("turns", [0, 4, None])
def test_rollouts_have_the_margins_that_a_review_prices_with(turns):
    actions = ["discard B", "meld K 2"]
    results = rollouts(VIEW, actions, 70, policy="expert", turns=turns, seed=2, known={1: "KK"})
    for result, priced in zip(
        results, price(VIEW, actions, 70, turns=turns, seed=2, known={1: "KK"}), strict=True
    ):
        assert list(result.margins) == pytest.approx(list(priced.margins), abs=0.501)


def test_rollouts_that_end_sooner_are_less_noisy_and_do_not_depend_on_threads():
    def roll(**settings):
        return rollouts(VIEW, ["discard B"], 300, policy="expert", **settings)[0]

    assert roll(turns=0).error == 0 < roll(turns=2).error < roll().error
    assert roll(turns=2) == roll(turns=2, threads=3)
    assert roll(turns=0).mean == pytest.approx(
        next(each.points for each in evaluate(VIEW) if each.action == "discard B"), abs=1
    )


def test_turns_are_checked():
    with pytest.raises(ValueError, match='turns needs policy="expert"'):
        rollouts(VIEW, ["discard B"], 5, turns=4)
    with pytest.raises(ValueError, match="turns must be from 0"):
        rollouts(VIEW, ["discard B"], 5, policy="expert", turns=-1)


def test_no_entry_point_works_where_the_evaluator_is_withheld():
    script = """if True:
        import pytest
        from handfoot import View
        from handfoot.native import Round, rollouts
        from handfoot.native.evaluator import EvaluatorOffError
        from handfoot_rl import vector_env
        view = View(hand="45")
        pytest.raises(EvaluatorOffError, rollouts, view, view.legal, 1, policy="expert", turns=0)
        pytest.raises(EvaluatorOffError, Round.sample(view).choose, "expert")
        pytest.raises(EvaluatorOffError, Round.sample(view).play_out, "expert")
        pytest.raises(EvaluatorOffError, vector_env, 1, opponent="expert")
        assert rollouts(view, view.legal, 1)
    """
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"HANDFOOT_NO_EVALUATOR": "1"}, check=True
    )


def load(path):
    evaluator = c_void_p()
    check(declare("hf_evaluator_load", c_int, c_char_p, c_void_p)(path and bytes(path), byref(evaluator)))
    return evaluator


def test_the_c_api_loads_the_weights_unless_they_are_withheld_missing_or_wrong(monkeypatch, tmp_path):
    monkeypatch.setenv("HANDFOOT_WEIGHTS", str(PLAYER_WEIGHTS))
    assert hf_expert_action(load(None), Round.sample(VIEW)._state) == evaluate(VIEW)[0].action.number
    for content in (PLAYER_WEIGHTS.read_bytes()[:-1], PLAYER_WEIGHTS.read_bytes() + b"\0"):
        (tmp_path / "other").write_bytes(content)
        with pytest.raises(ValueError, match="another release"):
            load(tmp_path / "other")
    monkeypatch.delenv("HANDFOOT_WEIGHTS")
    with pytest.raises(ValueError, match="HANDFOOT_WEIGHTS must name"):
        load(None)
    monkeypatch.setenv("HANDFOOT_NO_EVALUATOR", "1")
    with pytest.raises(ValueError, match="switched off"):
        load(PLAYER_WEIGHTS)
