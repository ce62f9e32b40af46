"""The engine's speed in random play, beside OpenSpiel and RLCard, and the cost of its common calls.

Usage: python -m benchmarks.engine [--seconds 5]      (the peers come with the extra `bench`)

Each engine deals, lists the legal actions and applies one chosen by `random.choice`. A decision counts
only where there was more than one legal action; dealing and forced actions take time and count nothing.
The engines take turns in short slices of CPU time, so that a change in the machine's load hits all alike.
"""

import argparse
import itertools
import random
import time
import timeit
from collections.abc import Callable

from benchmarks.rows import Row
from handfoot import PARTNERS, Game, Round, Team, View, shuffled_deck

SLICE_SECONDS = 0.1

Playout = Callable[[], int]
"""Deals, plays to the end at random, and returns the number of decisions."""


def handfoot_playout() -> Playout:
    choice, deals = random.Random(1).choice, itertools.count()

    def play() -> int:
        state, decisions = Round(PARTNERS, shuffled_deck(PARTNERS, "bench", deal=next(deals))), 0
        while legal := state.legal:
            decisions += len(legal) > 1
            state.apply(choice(legal))
        return decisions

    return play


def openspiel_playout() -> Playout:
    import pyspiel

    choice, game = random.Random(1).choice, pyspiel.load_game("gin_rummy")

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        # Its chance outcomes are uniform, so the legal list serves, and is quicker than `chance_outcomes`.
        while legal := state.legal_actions():
            decisions += len(legal) > 1 and not state.is_chance_node()
            state.apply_action(choice(legal))
        return decisions

    return play


def rlcard_playout() -> Playout:
    import rlcard

    # The game itself, without the environment's encoding of observations.
    choice, game = random.Random(1).choice, rlcard.make("gin-rummy", config={"seed": 1}).game

    def play() -> int:
        game.init_game()
        decisions = 0
        while not game.is_over():
            legal = game.judge.get_legal_actions()
            decisions += len(legal) > 1
            game.step(choice(legal))
        return decisions

    return play


def decisions_per_second(playouts: list[Playout], seconds: float) -> list[float]:
    """Nothing is warmed up first: the time includes filling our tables."""
    decisions, spent = [0] * len(playouts), [0.0] * len(playouts)
    while min(spent) < seconds:
        for i, play in enumerate(playouts):
            start = time.process_time()
            while (elapsed := time.process_time() - start) < SLICE_SECONDS:
                decisions[i] += play()
            spent[i] += elapsed
    return [count / cpu for count, cpu in zip(decisions, spent, strict=True)]


def microseconds(call: Callable[[], object], number: int = 5000) -> float:
    return min(timeit.repeat(call, timer=time.process_time, number=number, repeat=5)) / number * 1e6


def call_costs() -> list[Row]:
    import pyspiel

    rng = random.Random(1)
    teams = (Team(["AAA2", "7777", "9999999"]), Team(["KKK", "QQQX"]))
    position = {"hand": "45588TJKKA2B", "pile": "B6R4T", "teams": teams, "stock_size": 60}
    view = View(**position)
    state = view.sample(rng)
    gin = pyspiel.load_game("gin_rummy").new_initial_state()
    for _ in range(40):
        gin.apply_action(rng.choice(gin.legal_actions()))

    game, actions = Game.from_seed("bench"), []
    while not game.is_over:
        actions.append(rng.choice(game.legal))
        game.apply(actions[-1])
    decks = [played.deck for played in game.record().rounds]

    def replay_game() -> None:
        again = Game(PARTNERS, decks)
        for action in actions:
            again.apply(action)

    costs = {
        "Round.clone()": microseconds(state.clone),
        "OpenSpiel gin_rummy clone()": microseconds(gin.clone),
        "Round.view()": microseconds(state.view),
        "View(...)": microseconds(lambda: View(**position)),
        "View.after()": microseconds(lambda: view.after(view.legal[0])),
        "View.sample()": microseconds(lambda: view.sample(rng), 200),
        "Game.apply()": microseconds(replay_game, 10) / len(actions),
        "Game.from_seed()": microseconds(lambda: Game.from_seed("bench"), 100),
    }
    return [Row(what, cost, "µs") for what, cost in costs.items()]


def rows(seconds: float = 5.0) -> list[Row]:
    """`seconds` is the CPU time that each engine plays for."""
    playouts = [handfoot_playout(), openspiel_playout(), rlcard_playout()]
    ours, openspiel, rlcard = decisions_per_second(playouts, seconds)
    return [
        Row("handfoot partners", ours, "decisions/s"),
        Row("OpenSpiel gin_rummy", openspiel, "decisions/s"),
        Row("RLCard gin-rummy", rlcard, "decisions/s"),
        Row("handfoot / OpenSpiel", ours / openspiel, "times"),
        Row("handfoot / RLCard", ours / rlcard, "times"),
        *call_costs(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=5.0, help="CPU seconds for each engine")
    print(*rows(parser.parse_args().seconds), sep="\n")


if __name__ == "__main__":
    main()
