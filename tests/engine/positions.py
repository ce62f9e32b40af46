"""Positions for the engine's tests: set up from a few cards, or reached by seeded play."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from handfoot import Card, Game, IllegalActionError, Kind, Round, Rules, Team, View, shuffled_deck

OPENED = "AAA"
CLEAN, DIRTY = "QQQQQQQ", "JJJJJ22"


def position(rules, hand, melds=(), *, total=0, red_threes=0, on_back_hand=False, **rest):
    """A round in which seat 0 holds `hand`, and its team has laid `melds`."""
    view = View(
        rules=rules,
        hand=hand,
        teams=(Team(melds, total=total, red_threes=red_threes), Team()),
        has_back_hand=[not on_back_hand] + [True] * (rules.players - 1),
        **rest,
    )
    return view.sample(random.Random(0))


def play(state, *actions):
    for action in actions:
        state.apply(action)
    return state


def refuses(state, action, because):
    assert action not in state.legal
    with pytest.raises(IllegalActionError, match=because):
        state.apply(action)


def laid(team):
    return sorted(map(str, (*team.melds.values(), *team.canastas)))


def all_cards(state):
    cards = Counter([*state.stock, *state.pile, *state.due])
    for seat in range(state.rules.players):
        cards.update([*state.hand(seat), *state.back_hand(seat)])
    for team in state.teams:
        cards.update("".join(laid(team)) + "R" * team.red_threes)
    return cards


def whole_decks(decks):
    return Counter({card: decks * (2 if card in "XRB" else 4) for card in Card})


def any_rules(rng, rounds=1):
    while True:
        try:
            return Rules(
                players=rng.choice([2, 4]),
                decks=rng.choice([2, 3, 4, 4, 5, 6, 10]),
                hand_size=rng.choice([5, 5, 6, 8, 13, 20]),
                rounds=rounds,
                out_bonus=rng.choice([0, 100, 10_000]),
                out_clean=rng.choice([0, 0, 1, 2, 5]),
                out_dirty=rng.choice([0, 0, 1, 2, 5]),
            )
        except ValueError:
            continue


def any_house_rules(rng, rounds=1):
    """Random values of all the settings, with their limits among them."""
    thresholds = [rng.choice([15, 20, 50, 90, 150, 300, rng.randint(15, 300)]) for _ in range(20)]
    return replace(
        any_rules(rng, rounds),
        thresholds=thresholds[: rng.choice([0, 0, 1, 2, 4, 20])],
        take_cards=rng.choice([0, 0, 1, 2, 3, 7, 20]),
        upcard=rng.random() < 0.5,
        red_threes=rng.choice(["place", "lay", "lay", "dead"]),
        red_three_points=rng.choice([0, 100, 300, 1000]),
        black_three_points=rng.choice([0, 5, 100, 1000]),
        wilds=rng.choice(["fewer", "half"]),
        final_discard=rng.random() < 0.5,
        asking=rng.random() < 0.7,
        clean_bonus=rng.choice([0, 500, 700, 10_000]),
        dirty_bonus=rng.choice([0, 100, 300, 10_000]),
    )


def choose(rng, legal, eagerness):
    """Uniform play seldom empties a hand, so an eager player puts off its discard."""
    eager = [action for action in legal if action.kind not in (Kind.DRAW, Kind.DISCARD)]
    return rng.choice(eager if eager and rng.random() < eagerness else legal)


def walk(seed):
    """Each position of a round with random settings and totals, the last included."""
    rng = random.Random(seed)
    rules, eagerness = (
        rng.choice([any_rules, any_house_rules, any_house_rules])(rng),
        rng.choice([0, 0.5, 0.95]),
    )
    totals = (rng.randrange(-1000, 10_000), rng.randrange(-1000, 10_000))
    state = Round(rules, shuffled_deck(rules, str(seed)), round=rng.randrange(4), totals=totals)
    while True:
        yield state
        if state.is_over:
            return
        state.apply(choose(rng, state.legal, eagerness))


def finished_game(rules, seed="test"):
    game, rng = Game.from_seed(seed, rules), random.Random(seed)
    while not game.is_over:
        game.apply(choose(rng, game.legal, 0.9))
    return game
