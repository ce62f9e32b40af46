import itertools
import math
import random
import struct
import zlib
from dataclasses import replace

import pytest

from handfoot import DUEL, FAMILY, PARTNERS, Phase, Team, View, native, shuffled_deck
from handfoot.internal import PRESETS
from handfoot.native.evaluator import _networks, _values, evaluate
from handfoot.native.evaluator.internal import out_of_reach, position_value
from tests.native.comparison import side_by_side


def views(rules, seed, step):
    """Return some views of the seat to act in a round of the greedy policy."""
    state = native.Round(rules, shuffled_deck(rules, seed))
    found = []
    while not state.is_over:
        found.append(state.view())
        state.apply(state.choose("greedy"))
    return found[::step]


def last_cards(lead):
    """The seat can go out now, in the last round, well ahead on the table."""
    return View(
        hand="AB",
        round=2,
        teams=(
            Team(["4444444", "5555555", "AAAA"], total=5000 + lead),
            Team(["KKKK", "QQQQ", "JJJJ"], total=5000),
        ),
        hand_sizes=[2, 4, 5, 4],
        has_back_hand=[False] * 4,
        stock_size=60,
    )


@pytest.mark.parametrize("seed", range(12))
def test_every_legal_action_gets_a_value_under_any_rules(seed):
    for state, _ in itertools.islice(side_by_side(seed), 0, 600, 13):
        view = state.view()
        values = evaluate(view)
        assert sorted(value.action for value in values) == sorted(view.legal)
        assert all(math.isfinite(value.points) and 0 <= value.win_chance <= 1 for value in values)
        utilities = [value.win_chance + value.points / 12000 for value in values]
        assert all(better > worse - 1e-4 for better, worse in itertools.pairwise(utilities))


@pytest.mark.parametrize("rules", [PARTNERS, DUEL])
def test_a_lay_is_worth_what_the_position_after_it_is_worth(rules):
    compared = 0
    for view in views(rules, "lays", step=2):
        for value in evaluate(view):
            if after := view.after(value.action):
                assert value.points == pytest.approx(position_value(after).points, abs=0.1)
                compared += 1
    assert compared > 50


def test_it_goes_out_when_that_wins_the_game_and_stays_in_when_that_loses_it():
    winning = evaluate(last_cards(lead=0))[0]
    assert winning.action == "add A"
    assert winning.win_chance > 0.97

    assert evaluate(last_cards(lead=-1800))[0].action.startswith("discard")


def test_it_values_only_the_part_of_a_pile_that_it_can_take():
    def gain_of_taking(take_cards):
        teams = (Team(["AAA", "KKKK"]), Team(["8888", "9999"]))
        rules = replace(FAMILY, take_cards=take_cards)
        view = View(rules=rules, hand="4459TJ", teams=teams, phase="draw", pile="KKKAAAA2XBBBB4")
        points = {value.action: value.points for value in evaluate(view)}
        return points["take"] - points["draw"]

    assert gain_of_taking(0) > 300 and gain_of_taking(5) < 0


@pytest.mark.parametrize(("red", "black", "first"), [(500, 5, "discard R"), (5, 500, "discard B")])
def test_it_discards_the_three_that_costs_more(red, black, first):
    rules = replace(FAMILY, red_threes="dead", red_three_points=red, black_three_points=black)
    assert evaluate(View(rules=rules, hand="459RB", teams=(Team(["AAA"]), Team())))[0].action == first


def test_it_does_not_discard_into_a_pair_that_the_next_seat_is_known_to_hold():
    teams = (Team(["AAA", "4444444"]), Team(["8888", "9999"]))
    view = View(hand="89", teams=teams, pile="KKQQJJTT2567A")
    assert evaluate(view, known={1: "88"})[0].action == "discard 9"
    assert evaluate(view, known={1: "99"})[0].action == "discard 8"


@pytest.mark.parametrize(("hand", "answer"), [("K45", "no"), ("Q45", "yes")])
def test_it_refuses_its_partner_only_if_it_can_close_the_meld_clean(hand, answer):
    view = View(hand=hand, teams=(Team(["KKKKKK"]), Team()), question="K")
    assert evaluate(view)[0].action == answer


def test_a_seat_that_is_not_to_act_has_no_actions_but_a_value():
    teams = (Team(["KKKKKKK", "QQQQQQQ", "AAAAAAA"], total=3000), Team())
    ahead, behind = (View(hand="4567", seat=seat, turn=2, phase=Phase.DRAW, teams=teams) for seat in (0, 1))
    assert evaluate(ahead) == []
    assert position_value(ahead).win_chance > 0.8
    assert position_value(behind).win_chance < 0.2


def test_an_impossible_known_card_is_refused():
    with pytest.raises(ValueError, match="known"):
        evaluate(View(hand="KK"), known={1: "X" * 9})


@pytest.mark.parametrize("portable", [False, True])
def test_every_instruction_set_and_machine_gives_the_same_bits(portable, tmp_path, monkeypatch):
    """The weights are made up here, so that the expected checksum outlives any training."""
    rng = random.Random(0)
    count = _networks.PLAYER_WEIGHTS.stat().st_size // 4
    weights = tmp_path / "made-up.weights"
    weights.write_bytes(struct.pack(f"<{count}f", *[rng.random() / 4 - 0.125 for _ in range(count)]))
    monkeypatch.setattr(_values, "network", lambda _: _networks.network(weights, portable=portable))
    values = [
        value for rules in PRESETS.values() for view in views(rules, "bits", 9) for value in evaluate(view)
    ]
    assert len({value.points for value in values}) > 100
    bits = b"".join(struct.pack("<2f", value.points, value.win_chance) for value in values)
    assert zlib.crc32(bits) == 246168792


def test_weights_of_another_size_are_refused(tmp_path):
    (tmp_path / "short.weights").write_bytes(bytes(400))
    with pytest.raises(ValueError, match="does not fit"):
        _networks.network(tmp_path / "short.weights")


def test_every_preset_is_within_reach():
    assert not any(map(out_of_reach, PRESETS.values()))


@pytest.mark.parametrize(
    ("within", "beyond"),
    [
        ({"thresholds": (50, 200)}, {"thresholds": (50, 201)}),
        ({"thresholds": (50, 300), "rounds": 1}, {"thresholds": (50, 300), "rounds": 2}),
        ({"decks": 2, "hand_size": 5, "players": 2}, {"decks": 2, "hand_size": 5}),
        ({"decks": 3, "hand_size": 15}, {"decks": 3, "hand_size": 16}),
        ({"out_clean": 3, "dirty_bonus": 1500}, {"out_clean": 3, "dirty_bonus": 1501}),
    ],
)
def test_settings_that_the_network_has_not_learned_are_out_of_reach(within, beyond):
    assert out_of_reach(replace(PARTNERS, **within)) is None
    assert "cannot judge" in out_of_reach(replace(PARTNERS, **beyond))
