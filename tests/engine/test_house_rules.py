"""Each house rule, and how settings are read."""

import json
import random
from dataclasses import replace

import pytest

from handfoot import (
    DUEL,
    FAMILY,
    FAMILY_DUEL,
    Bot,
    Game,
    Kind,
    KnownCards,
    Played,
    Round,
    Rules,
    Score,
    Team,
    View,
    play_game,
    shuffled_deck,
    steps,
)
from handfoot.internal import count_round
from tests.engine.positions import (
    CLEAN,
    DIRTY,
    OPENED,
    any_house_rules,
    choose,
    finished_game,
    position,
    refuses,
)


def test_settings_survive_json():
    rng = random.Random(0)
    for rules in (any_house_rules(rng) for _ in range(100)):
        assert Rules.from_json(json.loads(json.dumps(rules.to_json()))) == rules == eval(repr(rules))


def test_settings_may_start_from_a_preset():
    assert Rules.from_json({"preset": "family-duel"}) == FAMILY_DUEL
    changed = Rules.from_json({"wilds": " Half", "preset": "Family", "thresholds": []})
    assert changed == replace(FAMILY, wilds="half", thresholds=())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"treshold": [50]}, "unknown setting 'treshold': did you mean 'thresholds'?"),
        ({"preset": "famly"}, "\"family\" or \"family-duel\", not 'famly': did you mean 'family'?"),
        (
            {"red_threes": "laid"},
            'red_threes must be "place", "lay" or "dead", not \'laid\': did you mean \'lay\'?',
        ),
        ({"take_cards": 21}, "take_cards must be a whole number from 0 to 20, not 21"),
        ({"take_cards": "7"}, "not '7': write it without quotes"),
        ({"take_cards": True}, "take_cards must be a whole number"),
        ({"upcard": 1}, "upcard must be true or false, not 1"),
        ({"thresholds": 50}, "thresholds must be a list of up to 20 whole numbers from 15 to 300"),
        ({"thresholds": [50, 301]}, "not 301"),
        ({"thresholds": [50] * 21}, "not 21 numbers"),
    ],
)
def test_a_wrong_setting_is_named_with_what_is_allowed(settings, message):
    with pytest.raises(ValueError) as raised:
        Rules.from_json(settings)
    assert message in str(raised.value)


def test_thresholds_go_by_round_and_later_rounds_use_the_last():
    deck = shuffled_deck(FAMILY, "s")
    found = [Round(FAMILY, deck, round=number, totals=(9000, 0)).teams[0].threshold for number in range(6)]
    assert found == [50, 90, 120, 150, 150, 150]


def test_a_view_applies_its_rules_to_the_teams_that_it_is_given():
    rules = replace(FAMILY, wilds="half", clean_bonus=700, red_three_points=10)
    view = View(
        rules=rules, round=1, hand="K2", teams=(Team([CLEAN, "KKK2"], red_threes=2), Team(threshold=75))
    )
    assert (view.us.threshold, view.them.threshold, view.us.score) == (90, 75, 120 + 700 + 20)
    assert not view.us.melds["K"].takes_wild


def test_the_upcard_is_the_first_card_that_is_neither_wild_nor_a_red_three():
    rules, cards = replace(DUEL, upcard=True), list(shuffled_deck(DUEL, "s"))
    for card in "2RXB":
        cards.remove(card)
    state = Round(rules, [*cards[:52], *"2RXB", *cards[52:]])
    assert (state.pile, state.stock) == (("B",), (*cards[52:], *"2RX"))


def test_a_take_leaves_the_cards_below_its_limit():
    state = position(Rules(take_cards=3), "KKB", [OPENED], phase="draw", pile="4567K")
    assert "".join(state.effect("take").taken) == "67K"
    state.apply("take")
    assert (str(state.hand(0)), "".join(state.pile)) == ("67B", "45")


@pytest.mark.parametrize(
    ("settings", "where", "action", "because"),
    [
        ({"red_threes": "dead"}, {"hand": "RB", "melds": [CLEAN]}, "red", "can only be discarded"),
        ({"red_threes": "lay"}, {"hand": "RB"}, "discard R", "must be laid and replaced first"),
        ({"red_threes": "lay"}, {"hand": "RB", "stock_size": 0}, "red", "the stock is empty"),
        ({"wilds": "half"}, {"hand": "2B", "melds": ["AAA2"]}, "add A 2", "at most half as many wilds"),
        ({"wilds": "half"}, {"hand": "2B", "melds": ["AAAA22"]}, "ask A", "at most half as many wilds"),
        ({"asking": False}, {"hand": "AB", "melds": ["AAAAAA"]}, "ask A", "no asking"),
        ({"thresholds": [75]}, {"hand": "AAAB"}, "meld A", "threshold of 75 points"),
        (
            {"final_discard": True},
            {"hand": "A", "melds": [OPENED], "on_back_hand": True},
            "add A",
            "needs a final discard",
        ),
        (
            {"final_discard": True, "take_cards": 1},
            {"hand": "KK", "melds": [OPENED], "on_back_hand": True, "phase": "draw", "pile": "45K"},
            "take",
            "needs a final discard",
        ),
        (
            {"final_discard": True, "out_clean": 1},
            {"hand": "AA", "melds": ["AAAAA"], "on_back_hand": True},
            "add A",
            "needs 1 clean and 0 dirty canastas.*one card to discard and one to hold",
        ),
    ],
)
def test_a_refusal_names_the_house_rule(settings, where, action, because):
    refuses(position(Rules(**settings), **where), action, because)


def test_the_score_is_itemised_with_the_values_of_the_rules():
    rules = replace(FAMILY_DUEL, clean_bonus=700, dirty_bonus=1, red_three_points=30, black_three_points=100)
    state = position(rules, "RBK", [CLEAN, DIRTY], red_threes=3, on_back_hand=True, stock_size=0)
    assert state.itemised_scores[0] == Score(160, 700, 1, 90, 0, -140)
    assert state.scores[0] == 811


def test_only_its_owner_sees_a_replacement_and_known_cards_are_really_held():
    rng, replacements, partial_takes = random.Random(1), 0, 0
    game, known = Game.from_seed("s", replace(FAMILY, take_cards=2)), KnownCards()
    while not game.is_over:
        state, seat, action = game.round, game.to_act, choose(rng, game.legal, 0.5)
        top, pile = state.stock[:1], state.pile
        game.apply(action)
        news = [game.news(each) for each in range(4)]
        plays = [next(event for event in events if isinstance(event, Played)) for events in news]
        if action == "red":
            assert [play.cards for play in plays] == [top if each == seat else () for each in range(4)]
            replacements += 1
        if action == "take":
            assert {play.cards for play in plays} == {pile[-2:]}
            partial_takes += len(pile) > 2
        for event in news[0]:
            known.observe(event)
        for other, cards in known.known_to(0).items():
            held = [*game.round.hand(other), *game.round.due]
            assert all(cards.count(card) <= held.count(card) for card in cards)
    assert replacements and partial_takes


def test_a_bot_is_not_asked_about_a_red_three_that_must_be_laid():
    class Eager(Bot):
        def act(self, view):
            assert "red" not in view.legal
            return choose(self.rng, view.legal, 1)

    assert any("red" in played.actions for played in play_game([Eager, Eager], FAMILY).rounds)


@pytest.mark.parametrize("seed", range(30))
def test_the_statistics_agree_with_a_replay(seed):
    rules = any_house_rules(random.Random(seed))
    record = finished_game(rules, str(seed)).record()
    played, all_steps = record.rounds[0], list(steps(record))
    end = all_steps[-1].after
    counts = count_round(rules, 0, played, played.scores)
    for side, counted in enumerate(counts):
        assert Score(*counted.points_by_source(rules).values()) == end.itemised_scores[side]
        assert counted.went_out == (end.went_out in (side, side + 2))
        takes = [step for step in all_steps if step.action.kind is Kind.TAKE and step.seat % 2 != side]
        assert counted.piles_given == sum(step.number > 0 for step in takes)
