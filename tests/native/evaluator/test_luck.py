import random
import statistics
from dataclasses import replace

import pytest

from handfoot import (
    DUEL,
    FAMILY,
    PARTNERS,
    Action,
    Forfeit,
    Game,
    Reason,
    Record,
    RecordError,
    RoundRecord,
    Rules,
    native,
    shuffled_deck,
)
from handfoot.native.evaluator.internal import game_luck
from tests.native.comparison import any_allowed_rules

SHORT_STOCK = Rules(
    players=2, decks=2, hand_size=20, upcard=True, red_threes="lay", red_three_points=1000, take_cards=2
)


def one_round(rules, seed, policies):
    rules = replace(rules, rounds=1)
    deck = shuffled_deck(rules, str(seed))
    state, actions = native.Round(rules, deck), []
    while not state.is_over:
        actions.append(state.choose(policies[state.to_act % 2], seed=1000 * seed + len(actions)))
        state.apply(actions[-1])
    return Record(rules=rules, rounds=(RoundRecord(deck, tuple(actions), state.scores),), totals=state.scores)


@pytest.mark.parametrize("rules", [PARTNERS, DUEL, FAMILY])
def test_taking_out_the_luck_removes_much_of_the_variance(rules):
    records = [one_round(rules, seed, ["quick", "greedy"]) for seed in range(80)]
    margins = [record.totals[0] - record.totals[1] for record in records]
    adjusted = [margin - game_luck(record) for margin, record in zip(margins, records, strict=True)]
    assert statistics.variance(adjusted) < (0.7 if rules is FAMILY else 0.6) * statistics.variance(margins)


@pytest.mark.parametrize(
    ("rules", "policies", "rounds"),
    [
        (Rules(players=2, decks=2, hand_size=20), ["quick", "random"], 300),
        (SHORT_STOCK, ["quick", "random"], 300),
        pytest.param(PARTNERS, ["greedy", "random"], 3000, marks=pytest.mark.slow),
        pytest.param(DUEL, ["quick", "greedy"], 3000, marks=pytest.mark.slow),
    ],
)
def test_luck_has_a_mean_of_zero_between_unequal_players(rules, policies, rounds):
    lucks = [game_luck(one_round(rules, seed, policies)) for seed in range(rounds)]
    assert abs(statistics.fmean(lucks)) < 3 * statistics.stdev(lucks) / rounds**0.5


def test_cards_that_were_skipped_for_the_upcard_bring_no_luck_when_they_are_drawn():
    """They are all wilds or red threes, so measuring them against the other cards would add a bias."""
    specials, others = "2" * 8 + "X" * 4, "456789TJQKA" * 8 + "BBBBRRRR"
    rules = Rules(players=2, decks=2, hand_size=20, rounds=1, upcard=True)
    deck = others[-80:] + specials + others[:-80]
    state, actions, lucks = native.Round(rules, deck), [], {}
    while not state.is_over:
        actions.append(state.legal[0] if state.phase == "draw" else state.legal[-1])
        state.apply(actions[-1])
        if actions[-1] == "draw":
            so_far = Record(rules=rules, rounds=(RoundRecord(deck, tuple(actions), None),), totals=(0, 0))
            lucks[state.stock_size] = game_luck(so_far)
    assert lucks[17] != lucks[15]
    assert {luck for left, luck in lucks.items() if left < len(specials)} == {lucks[11]}


def test_luck_ignores_the_names_and_numbers_in_a_record():
    record = one_round(PARTNERS, 0, ["quick", "quick"])
    assert game_luck(replace(record, game=7, swapped=True, seats=("a", "b") * 2)) == game_luck(record) != 0


@pytest.mark.parametrize("seed", range(10))
def test_luck_works_under_any_rules(seed):
    record = one_round(any_allowed_rules(random.Random(seed)), seed, ["quick", "random"])
    assert 0 < abs(game_luck(record)) < 1e6


def test_a_forfeited_game_has_the_luck_of_the_cards_so_far():
    game = Game.from_seed("forfeit")
    game.forfeit(Forfeit(0, Reason.CRASH))
    assert 0 < abs(game_luck(game.record())) < 2000


def test_a_record_with_an_illegal_action_is_refused():
    record = one_round(DUEL, 0, ["quick", "quick"])
    with pytest.raises(RecordError, match="round 0"):
        game_luck(replace(record, rounds=(replace(record.rounds[0], actions=(Action("take"),)),)))
