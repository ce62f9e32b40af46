"""Plays the native core and the Python engine side by side, and fails at the first difference.

For a long run: python -m tests.native.comparison 5000000 [--plain]
"""

import argparse
import itertools
import random

import handfoot
from handfoot import Rules, native, shuffled_deck
from tests.engine import plain_rules
from tests.engine.positions import any_house_rules, any_rules, choose


def any_allowed_rules(rng):
    """Draw each setting from its whole range."""
    while True:
        try:
            return Rules(
                players=rng.choice([2, 4]),
                decks=rng.randint(2, 10),
                hand_size=rng.randint(5, 20),
                rounds=rng.randint(1, 20),
                out_bonus=rng.randint(0, 10_000),
                out_clean=rng.randint(0, 5),
                out_dirty=rng.randint(0, 5),
                thresholds=[rng.randint(15, 300) for _ in range(rng.choice([0, rng.randint(1, 20)]))],
                take_cards=rng.randint(0, 20),
                upcard=rng.random() < 0.5,
                red_threes=rng.choice(["place", "lay", "dead"]),
                red_three_points=rng.randint(0, 1000),
                black_three_points=rng.randint(0, 1000),
                wilds=rng.choice(["fewer", "half"]),
                final_discard=rng.random() < 0.5,
                asking=rng.random() < 0.5,
                clean_bonus=rng.randint(0, 10_000),
                dirty_bonus=rng.randint(0, 10_000),
            )
        except ValueError:
            continue


def side_by_side(seed):
    """Yield both engines' rounds at each position of one seeded round, the last included."""
    rng = random.Random(seed)
    rules = rng.choice([any_rules, any_house_rules, any_house_rules, any_allowed_rules])(rng)
    start = {
        "round": rng.randrange(4),
        "totals": (rng.randrange(-1000, 10_000), rng.randrange(-1000, 10_000)),
    }
    deck = shuffled_deck(rules, str(seed))
    if rng.random() < 0.25:  # long runs of one card make the hands in which opening is hardest to judge
        deck = "".join(sorted(deck, key=lambda card: ord(card) + rng.gauss(0, 4)))
    reference, core = handfoot.Round(rules, deck, **start), native.Round(rules, deck, **start)
    eagerness = rng.choice([0, 0.5, 0.95, None])
    while True:
        assert core.legal == reference.legal, f"seed {seed}: {reference.view()}"
        if reference.is_over or rng.random() < 0.1:  # scoring takes longer than a step
            assert (core.to_act, core.scores) == (reference.to_act, reference.scores), f"seed {seed}"
        yield reference, core
        if reference.is_over:
            assert (core.is_over, core.went_out) == (True, reference.went_out), f"seed {seed}"
            return
        action = core.choose() if eagerness is None else choose(rng, reference.legal, eagerness)
        reference.apply(action)
        core.apply(action)


def compare(decisions, *, plain=False):
    """Compare rounds until there have been so many choices between two or more actions."""
    made = 0
    for seed in itertools.count():
        for reference, core in side_by_side(seed):
            made += len(reference.legal) > 1
            if plain and not core.is_over:
                assert set(core.legal) == plain_rules.legal(reference.view()), f"seed {seed}"
        if made >= decisions:
            print(f"The engines agree on {made:,} decisions in {seed + 1:,} rounds.")
            return


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("decisions", type=int)
    parser.add_argument(
        "--plain", action="store_true", help="also compare with the tests' slow, plain engine"
    )
    compare(**vars(parser.parse_args()))
