import random
import time
from collections import Counter
from pathlib import Path

import pytest

from handfoot import DUEL, Game, Rules, Team, View, play_game
from handfoot_bot import load

SAMPLES = Path(__file__).parents[2] / "sample_bots"
Sampler, Random = load(SAMPLES / "sampler"), load(SAMPLES / "random")


class Hasty(Sampler):
    work = 0


class Brief(Sampler):
    work = 30


def turn(bot, view):
    actions = []
    while view:
        actions.append(bot.act(view))
        view = view.after(actions[-1])
    return actions


def close_finish():
    """By habit it would go out here, and so lose a game that its partner's next turn is likely to win."""
    ours = Team(["444444", "555555", "666666", "777777", "888888", "AAA"])
    return View(
        hand="AB",
        round=2,
        teams=(ours, Team(["KKKKKKK"])),
        hand_sizes=[2, 13, 13, 13],
        has_back_hand=[False, True, False, True],
    )


def test_the_search_overrules_a_habit_that_throws_points_away():
    assert turn(Hasty(), close_finish()) == ["add A", "discard B"]
    assert turn(Sampler(), close_finish()) == ["discard B"]


def test_with_its_clock_nearly_spent_it_plays_by_habit():
    bot = Sampler()
    bot._deadline = time.monotonic() + 0.4
    assert turn(bot, close_finish()) == ["add A", "discard B"]


def test_it_stops_searching_while_most_of_its_clock_is_left():
    class Timed(Sampler):
        time_left = property(lambda self: clock.pop() if len(clock) > 1 else clock[0])

    clock = [17, 18, 19, 20]
    assert turn(Timed(), close_finish()) == ["add A", "discard B"]
    assert clock == [17]


def test_what_it_remembers_of_taken_piles_is_in_those_hands():
    rng, most_known = random.Random(0), 0
    for deal in range(3):
        game, bot = Game.from_seed("memory", deal=deal), Sampler()
        while not game.is_over:
            for event in game.news(0):
                bot.on_event(event)
            for seat, cards in bot.memory.known_to(0).items():
                held = Counter(game.round.hand(seat)) + Counter(
                    game.round.due if seat == game.round.turn else ""
                )
                assert seat != 0 and Counter(cards) <= held
                most_known = max(most_known, len(cards))
            game.apply(
                game.legal[0] if len(game.legal) > 2 and rng.random() < 0.7 else rng.choice(game.legal)
            )
    assert most_known > 10


def test_its_habits_see_no_hidden_card():
    rng, game = random.Random(0), Game.from_seed("hidden")
    while not game.is_over:
        first, second = Hasty(), Hasty()
        second.rng.seed(1)
        actions = turn(first, game.view())
        assert turn(second, game.view()) == actions
        for action in actions if rng.random() < 0.8 else [rng.choice(game.legal)]:
            game.apply(action)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(rounds=1),
        Rules(rounds=1, out_clean=2, out_dirty=2),
        Rules(rounds=2, hand_size=5, decks=2, out_bonus=10_000),
        DUEL,
        Rules.from_json({"preset": "family", "rounds": 1}),
    ],
)
def test_it_plays_legally_and_repeatably_with_any_partner_and_rules(rules):
    seats = [Brief, Brief, Random, Brief][: rules.players]
    assert play_game(seats, rules, seed="rules") == play_game(seats, rules, seed="rules")


@pytest.mark.slow
def test_it_plays_as_a_process(handfoot):
    rules = handfoot.write("small.toml", "players = 2\ndecks = 2\nrounds = 1\nhand_size = 20")
    flags = "--rules", rules, "--games", "2", "--seed", "1", "--jobs", "1", "--time", "600"
    best, _ = handfoot.json("match", "sampler", "random", *flags)["standings"]
    assert (best["name"], best["wins"]) == ("sampler", 2) and not any(best["faults"].values())
