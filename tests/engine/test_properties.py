"""What holds in every position of seeded random play, over all settings."""

import random
from itertools import islice

import pytest

import handfoot
from handfoot import ACTIONS, IllegalActionError, Kind, Round, View, shuffled_deck
from tests.engine.positions import all_cards, any_house_rules, choose, walk, whole_decks


def positions(rounds, every=1):
    for seed in range(rounds):
        yield from islice(walk(seed), seed % every, None, every)


def test_cards_are_conserved():
    for state in positions(30):
        assert all_cards(state) == whole_decks(state.rules.decks)


def test_there_is_always_a_legal_action_whatever_was_chosen_before():
    for state in positions(40):
        assert bool(state.legal) != state.is_over
        for action in state.legal:
            after = state.clone()
            after.apply(action)
            assert bool(after.legal) != after.is_over


def test_rounds_end_by_going_out_or_with_the_stock():
    endings = set()
    for seed in range(150):
        # A turn draws two cards or melds three, and every other action lays a card or is part of a question.
        *_, state = islice(walk(seed), 10 * 540)
        assert state.is_over
        endings.add(state.went_out is None)
        if state.went_out is None:
            assert not state.stock
        else:
            team = state.teams[state.went_out % 2]
            assert not state.hand(state.went_out) and not state.back_hand(state.went_out)
            assert team.clean >= state.rules.out_clean and team.dirty >= state.rules.out_dirty
    assert endings == {True, False}


def contents(view):
    """Private fields too: a bot in the same process can read them."""
    return {
        name: getattr(view, name)
        for kind in View.__mro__[:-1]
        for name in kind.__slots__
        if name != "_own_teams"
    }


def test_a_view_does_not_change_when_cards_hidden_from_its_seat_are_swapped():
    """Swap two cards of the deck and play the same actions, until the seat is shown either card."""
    rng, compared = random.Random(0), 0
    for seed in range(150):
        rules = any_house_rules(rng)
        seat, size, deck = (
            rng.randrange(rules.players),
            rules.hand_size,
            list(shuffled_deck(rules, str(seed))),
        )
        first = Round(rules, deck)
        i, j = rng.sample([n for n in range(len(deck)) if n // size != 2 * seat], 2)
        deck[i], deck[j] = deck[j], deck[i]
        second = Round(rules, deck)
        while first.hand(seat) == second.hand(seat) and first.pile == second.pile and first.legal:
            assert contents(first.view(seat)) == contents(second.view(seat))
            compared += 1
            action = choose(rng, first.legal, 0.5)
            if action not in second.legal:
                break
            first.apply(action)
            second.apply(action)
    assert compared > 5000


def test_a_sample_agrees_with_the_view_and_can_be_played_on():
    rng, differed = random.Random(0), 0
    for state in positions(30, every=5):
        seat = rng.randrange(state.rules.players)
        view = state.view(seat)
        sample = view.sample(rng)
        assert contents(sample.view(seat)) == contents(view)
        assert all_cards(sample) == whole_decks(state.rules.decks)
        assert bool(sample.legal) != state.is_over
        differed += sample.stock != state.stock
    assert differed > 500


def test_the_legal_actions_follow_from_the_view_alone():
    for state in positions(10, every=3):
        view = state.view()
        rebuilt = eval(repr(view), vars(handfoot).copy())
        assert (rebuilt, hash(rebuilt), rebuilt.legal) == (view, hash(view), state.legal)


def test_stepping_a_view_agrees_with_the_round_until_something_hidden_is_needed():
    for state in positions(10, every=2):
        seat, view = state.to_act, state.view()
        for action in state.legal:
            after = state.clone()
            after.apply(action)
            lays = action.kind in (Kind.TAKE, Kind.MELD, Kind.ADD, Kind.RED) and len(after.stock) == len(
                state.stock
            )
            if lays and not after.is_over and after.has_back_hand == state.has_back_hand:
                assert contents(view.after(action)) == contents(after.view(seat))
            else:
                assert view.after(action) is None
        assert view == state.view()


def test_a_refusal_names_a_rule_that_applies_and_changes_nothing():
    for state in positions(8, every=7):
        before, team = state.view(), state.teams[state.turn % 2]
        for action in set(ACTIONS) - set(state.legal):
            with pytest.raises(IllegalActionError) as raised:
                state.apply(action)
            named, _, rule = str(raised.value).partition(" is not allowed: ")
            assert named == f"'{action}'" and rule
            assert state.why_not(action) == rule
            # These two are given when no other rule is broken, so a rule left out would show here.
            if "threshold" in rule:
                assert not team.opened
            if "going out" in rule:
                assert not state.has_back_hand[state.turn] and len(state.hand(state.turn)) <= 4
        assert state.view() == before
