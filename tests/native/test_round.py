import copy
import json
import lzma
import pickle
import random
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

import handfoot
from handfoot import (
    DUEL,
    FAMILY,
    FAMILY_DUEL,
    PARTNERS,
    Game,
    IllegalActionError,
    KnownCards,
    Team,
    View,
    native,
    shuffled_deck,
)
from handfoot.native._library import hf_view_of
from handfoot.native._structs import ViewStruct
from handfoot.native._views import spell
from handfoot_bot import load
from tests.engine.positions import choose, whole_decks
from tests.native.comparison import side_by_side

ROOT = Path(__file__).parents[2]
DECK = shuffled_deck(PARTNERS, "native")


@pytest.mark.parametrize("cases", ["records", "house-rules"])
def test_it_gives_every_legal_list_and_score_of_the_reference_games(cases):
    with lzma.open(ROOT / "tests" / "cases" / f"{cases}.jsonl.xz", "rt") as lines:
        games = list(map(json.loads, lines))
    assert games
    for game in games:
        totals = (0, 0)
        for number, played in enumerate(game["rounds"]):
            state = native.Round(handfoot.Rules(**game["rules"]), played["deck"], number, totals)
            for action, legal in zip(played["actions"], played["legal"], strict=True):
                assert sorted(state.legal) == legal
                state.apply(action)
            assert state.is_over and list(state.scores) == played["scores"]
            totals = (totals[0] + state.scores[0], totals[1] + state.scores[1])


def test_it_agrees_with_the_python_engine_under_random_settings():
    kinds = Counter()
    for seed in range(120):
        for reference, _ in side_by_side(seed):
            kinds.update(action.kind for action in reference.legal[:1] + reference.legal[-1:])
            kinds["refused"] += bool(reference.refused)
    assert kinds["refused"] and kinds["take"] and kinds["no"]


def test_it_shows_the_same_cards_and_views_as_the_python_engine():
    public = [name for name in dir(handfoot.Round) if not name.startswith("_")]
    assert set(public) <= set(dir(native.Round))
    attributes = [name for name in public if not callable(getattr(handfoot.Round, name))]
    seen = set()
    for seed in range(25):
        for step, (reference, core) in enumerate(side_by_side(seed)):
            if step % 7 and not (reference.is_over or reference.asked or reference.due):
                continue
            seat = step % reference.rules.players
            ours, theirs = core.view(seat), reference.view(seat)
            assert (ours, ours.legal, ours.went_out) == (theirs, theirs.legal, theirs.went_out)
            assert list(ours.us.melds) == list(theirs.us.melds)
            assert (core.hand(seat), core.back_hand(seat)) == (
                reference.hand(seat),
                reference.back_hand(seat),
            )
            for name in attributes:
                assert getattr(core, name) == getattr(reference, name), name
            seen.update(name for name in attributes if getattr(reference, name))
    assert seen == set(attributes)


def test_a_sample_agrees_with_the_view_and_holds_every_card():
    for seed in range(25):
        for step, (reference, _) in enumerate(side_by_side(seed)):
            if step % 11 and not (reference.question or reference.due):
                continue
            seat = step % reference.rules.players
            view = reference.view(seat)
            sample = native.Round.sample(view, seed=step)
            assert (sample.view(seat), sample.view(seat).legal) == (view, view.legal)
            hidden = Counter(sample.stock)
            for other in range(view.rules.players):
                hidden.update([*sample.back_hand(other), *(sample.hand(other) if other != seat else ())])
            assert hidden == Counter(view.unseen)
            sample.play_out()
            assert sample.is_over


def test_a_sample_keeps_known_cards_in_place_and_deals_the_others_evenly():
    view = View(hand="456789TJQKA2B")
    jokers = Counter()
    for seed in range(1000):
        sample = native.Round.sample(view, seed=seed, known={1: "RRRRRRRR"})
        assert sample.hand(1)["R"] == 8
        jokers.update(
            hand=sample.hand(2)["X"], back=sample.back_hand(0)["X"], top=sample.stock[:13].count("X")
        )
    expected = 1000 * 13 * whole_decks(4)["X"] / (len(view.unseen) - 8)
    assert all(abs(count - expected) < 4 * expected**0.5 for count in jokers.values())


def test_where_red_threes_are_laid_a_sample_gives_none_to_a_seat_that_has_played():
    state = native.Round(FAMILY, shuffled_deck(FAMILY, "reds"))
    while state.turn != 2:
        state.apply(state.choose())
    holders = Counter()
    for seed in range(200):
        sample = native.Round.sample(state.view(), seed=seed)
        holders.update(seat for seat in (0, 1, 3) if "R" in sample.hand(seat))
        holders["back"] += "R" in sample.back_hand(0)
    assert holders.keys() == {3, "back"} and min(holders.values()) > 40


def test_a_view_with_a_threshold_that_its_rules_do_not_give_is_refused():
    with pytest.raises(ValueError, match="do not give a threshold of 90"):
        native.Round.sample(View(hand="AAA4", teams=(Team(threshold=90), Team())))


@pytest.mark.parametrize("rules", [PARTNERS, FAMILY])
def test_the_core_and_the_tracker_know_the_same_cards(rules):
    game, rng, tracker = Game.from_seed("known", replace(rules, rounds=1)), random.Random(1), KnownCards()
    core, struct, most = native.Round(game.rules, game.record().rounds[0].deck), ViewStruct(), 0
    while not game.is_over:
        for event in game.news(0):
            tracker.observe(event)
        hf_view_of(core._state, game.to_act, struct)
        for seat, cards in tracker.known_to(game.to_act).items():
            assert sorted(cards) == sorted(spell(struct.known[seat]))
            assert not Counter(cards) - Counter(game.round.hand(seat))
            most = max(most, len(cards))
        action = choose(rng, game.legal, 0.5)
        game.apply(action)
        core.apply(action)
    assert most > 3


def test_the_greedy_policy_plays_as_the_sample_bot_does():
    greedy = load(ROOT / "sample_bots" / "greedy")()
    for seed in range(20):
        for reference, core in side_by_side(seed):
            if not reference.is_over:
                assert core.choose("greedy") == greedy.act(reference.view())


@pytest.mark.parametrize(
    "rules", [PARTNERS, DUEL, handfoot.Rules(out_clean=2, out_dirty=2), FAMILY, FAMILY_DUEL]
)
def test_the_quick_policy_beats_greedy(rules):
    margins = []
    for deal in range(100):
        state, quick = native.Round(rules, shuffled_deck(rules, "strength", deal=deal // 2)), deal % 2
        while not state.is_over:
            state.apply(state.choose("quick" if state.to_act % 2 == quick else "greedy"))
        margins.append(state.scores[quick] - state.scores[1 - quick])
    assert sum(margin > 0 for margin in margins) > 60 and sum(margins) > 0


def on_the_back_hand(hand, melds, rules=FAMILY, **others):
    teams = (Team(melds), Team(["QQQ", "AAA"]))
    return View(rules=rules, hand=hand, teams=teams, has_back_hand=[False, True, True, True], **others)


@pytest.mark.parametrize(
    ("view", "choice"),
    [
        (on_the_back_hand("2489B", ["KKKKKKK", "JJJJJJ"]), "add J 2"),  # it lacks only a dirty canasta
        (on_the_back_hand("22B", ["KKKKKK2", "JJJJJJ"]), "discard B"),  # it lacks the clean one
        (on_the_back_hand("99B", ["KKKKKKK"], phase="draw", pile="45678TJQBBBBBB9"), "draw"),
        (
            on_the_back_hand("4RB", ["KKKKKKK"], replace(FAMILY, red_threes="dead", black_three_points=300)),
            "discard B",
        ),
    ],
)
def test_the_quick_policy_follows_the_house_rules(view, choice):
    assert native.Round.sample(view).choose() == choice


def test_the_policies_do_not_look_at_hidden_cards():
    for seed in range(8):
        for step, (reference, core) in enumerate(side_by_side(seed)):
            if not reference.is_over:
                assert native.Round.sample(reference.view(), seed=step).choose() == core.choose()


def test_the_random_policy_picks_each_legal_action_equally_often():
    state = native.Round.sample(View(hand="4455KKKA2XRB", teams=(Team(["AAA", "9999999"]), Team())))
    counts = Counter(state.choose("random", seed=seed) for seed in range(300 * len(state.legal)))
    assert set(counts) == set(state.legal)
    assert all(230 < count < 370 for count in counts.values())


@pytest.mark.parametrize(
    "duplicate", [native.Round.clone, copy.copy, copy.deepcopy, lambda r: pickle.loads(pickle.dumps(r))]
)
def test_a_copy_plays_on_by_itself(duplicate):
    state = native.Round(PARTNERS, DECK)
    twin = duplicate(state)
    twin.play_out()
    assert twin.is_over and state.legal == ("draw",)
    state.play_out()
    assert state.scores == twin.scores


def test_an_illegal_action_names_the_rule_and_changes_nothing():
    state = native.Round(PARTNERS, DECK)
    before = bytes(state._state)
    for action, rule in [
        ("discard 4", "a turn starts with drawing"),
        ("fly", "is not an action"),
        (97, "is not an action"),
    ]:
        with pytest.raises(IllegalActionError, match=rule):
            state.apply(action)
    assert bytes(state._state) == before
    state.play_out()
    with pytest.raises(IllegalActionError, match="the round is over"):
        state.apply("draw")
    with pytest.raises(ValueError, match="the round is over"):
        state.choose()


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: native.Round(PARTNERS, DECK[1:]), ValueError, "not 4 whole decks"),
        (lambda: native.Round(PARTNERS, "4" * 216), ValueError, "not 4 whole decks"),
        (lambda: native.Round(PARTNERS, "é" + DECK[1:]), ValueError, "is not a card"),
        (lambda: native.Round("partners", DECK), TypeError, "must be a handfoot.Rules"),
        (lambda: native.Round(PARTNERS, DECK, round=-1), ValueError, "round must be from 0"),
        (lambda: native.Round(PARTNERS, DECK, round=2**32), ValueError, "round must be from 0"),
        (lambda: native.Round(PARTNERS, DECK, round=0.5), TypeError, "round must be a whole number"),
        (lambda: native.Round(PARTNERS, DECK, totals=(2**32, 0)), ValueError, "a total must be from"),
        (lambda: native.Round(PARTNERS, DECK, totals=(0,)), ValueError, "each of the two teams"),
        (lambda: native.Round(PARTNERS, DECK).view(4), ValueError, "seat must be from 0 to 3"),
        (lambda: native.Round(PARTNERS, DECK).hand(-1), ValueError, "seat must be from 0 to 3"),
        (lambda: native.Round(PARTNERS, DECK).play_out("best"), ValueError, "policy must be"),
    ],
)
def test_bad_arguments_get_a_clear_error(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_the_core_is_loaded_only_when_it_is_used_and_needs_no_numpy():
    program = (
        "import sys, handfoot, handfoot_bot; assert 'handfoot.native' not in sys.modules;"
        "handfoot.native.Round; assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
