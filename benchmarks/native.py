"""The native core beside the Python engine and OpenSpiel: random play, rollouts and environment steps.

Usage: python -m benchmarks.native [--seconds 3]      (OpenSpiel comes with the extra `bench`)

The contestants take turns in short slices of CPU time, so that a change in the machine's load hits all
alike. Only the comparison of one thread with two uses the wall clock, and so needs two idle cores.

- Random play: a decision is an action chosen from more than one. Dealing and forced actions take time and
  count nothing. Inside the core and inside OpenSpiel's C++, the number of decisions is the number of
  playouts times their mean number of decisions, which is counted separately.
- Rollouts: each samples the hidden cards and plays to the end of the round. They start from positions a
  third of the way through a round. OpenSpiel's start after the deal, and do not sample.
- Environments: the time is that of `step` and the observations. Choosing the actions is not counted.
"""

import argparse
import itertools
import random
import time
from collections.abc import Callable

import numpy as np

import handfoot_rl
from benchmarks.engine import SLICE_SECONDS, handfoot_playout, openspiel_playout
from benchmarks.rows import Row
from handfoot import PARTNERS, Round, View, native, shuffled_deck

GAMES = 1024
SAMPLES = 500

Work = Callable[[], tuple[float, float]]
"""Does a little work. Returns how much, and the CPU seconds that it took."""


def timed(work: Callable[[], float]) -> Work:
    def run() -> tuple[float, float]:
        start = time.thread_time()
        return work(), time.thread_time() - start

    return run


def rates(contestants: list[Work], seconds: float) -> list[float]:
    done, spent = [0.0] * len(contestants), [0.0] * len(contestants)
    while min(spent) < seconds:
        for i, work in enumerate(contestants):
            until = spent[i] + SLICE_SECONDS
            while spent[i] < until:
                amount, cpu = work()
                done[i] += amount
                spent[i] += cpu
    return [amount / cpu for amount, cpu in zip(done, spent, strict=True)]


def mean_decisions(playout: Callable[[], int], count: int) -> float:
    return sum(playout() for _ in range(count)) / count


def native_random_play() -> Work:
    """Rollouts from the first view of a round deal all the other cards anew."""
    deals = itertools.count()
    views = [Round(PARTNERS, shuffled_deck(PARTNERS, "bench", deal=deal)).view() for deal in range(200)]
    decisions = mean_decisions(handfoot_playout(), 2000)

    def play() -> float:
        deal = next(deals)
        native.rollouts(views[deal % len(views)], ["draw"], SAMPLES, seed=deal, policy="random")
        return SAMPLES * decisions

    return timed(play)


def openspiel_cpp_rollouts() -> Work:
    """Python reaches these rollouts only through a search, so run searches of one simulation."""
    import pyspiel

    game, rng = pyspiel.load_game("gin_rummy"), random.Random(1)
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(20, 1), 2.0, 1, 100, False, 1, False)

    def play() -> tuple[float, float]:
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(rng.choice(state.legal_actions()))
        return timed(lambda: 20 * search.mcts_search(state).explore_count)()

    return play


def positions() -> list[View]:
    """Return views in which a seat has drawn, a third of the way through rounds of sensible play."""
    views = []
    for deal in range(20):
        state = native.Round(PARTNERS, shuffled_deck(PARTNERS, "bench", deal=deal))
        while not state.is_over and state.stock_size > PARTNERS.stock_size * 2 // 3:
            state.apply(state.choose())
        if not state.is_over:
            views.append(state.view())
    return views


def python_rollouts(views: list[View]) -> Work:
    rng, cycle = random.Random(1), itertools.cycle(views)

    def play() -> float:
        state = next(cycle).sample(rng)
        while legal := state.legal:
            state.apply(rng.choice(legal))
        return 1

    return timed(play)


def native_rollouts(views: list[View]) -> Work:
    """Only one action is tried, so that every rollout pays for its own sample, as in Python."""
    cycle = enumerate(itertools.cycle(views))

    def play() -> float:
        seed, view = next(cycle)
        native.rollouts(view, view.legal[:1], SAMPLES, seed=seed)
        return SAMPLES

    return timed(play)


def gain_of_two_threads(view: View) -> float:
    def seconds(threads: int) -> float:
        start = time.perf_counter()
        native.rollouts(view, view.legal[-2:], 20_000, threads=threads)
        return time.perf_counter() - start

    one, two = zip(*[(seconds(1), seconds(2)) for _ in range(7)], strict=True)
    return min(one) / min(two)


def pettingzoo_steps() -> Work:
    env, rng = handfoot_rl.env(), random.Random(1)
    env.reset(seed=1)

    def step() -> tuple[float, float]:
        action = rng.choice(env.unwrapped.game.legal).number
        start = time.thread_time()
        env.step(action)
        if env.last()[2]:
            env.reset()
        return 1, time.thread_time() - start

    return step


def vector_steps() -> Work:
    env, rng = handfoot_rl.vector_env(GAMES, seed=0), np.random.default_rng(1)
    seen, _ = env.reset()

    def step() -> tuple[float, float]:
        nonlocal seen
        actions = (rng.integers(1, 2**15, seen["action_mask"].shape, np.int16) * seen["action_mask"]).argmax(
            1
        )
        start = time.thread_time()
        seen, *_ = env.step(actions)
        return GAMES, time.thread_time() - start

    return step


def rows(seconds: float = 3.0) -> list[Row]:
    """`seconds` is the CPU time that each contestant works for."""
    views = positions()
    in_python = [timed(handfoot_playout()), timed(openspiel_playout())]
    core, gin_rollouts, python, gin = rates(
        [native_random_play(), openspiel_cpp_rollouts(), *in_python], seconds
    )
    gin_cpp = gin_rollouts * mean_decisions(openspiel_playout(), 1000)
    quick, slow = rates([native_rollouts(views), python_rollouts(views)], seconds)
    vector, single = rates([vector_steps(), pettingzoo_steps()], seconds)
    return [
        Row("random play inside the core", core, "decisions/s"),
        Row("random play in the Python engine", python, "decisions/s"),
        Row("OpenSpiel gin_rummy, from Python", gin, "decisions/s"),
        Row("OpenSpiel gin_rummy, in its C++ rollouts", gin_cpp, "decisions/s"),
        Row("the core / the Python engine", core / python, "times"),
        Row("rollouts with the quick policy", quick, "rollouts/s"),
        Row("random rollouts in Python", slow, "rollouts/s"),
        Row("OpenSpiel gin_rummy, random rollouts in C++", gin_rollouts, "rollouts/s"),
        Row("quick rollouts / random rollouts in Python", quick / slow, "times"),
        Row("rollouts on two threads / on one", gain_of_two_threads(views[0]), "times"),
        Row(f"vector_env({GAMES})", vector, "steps/s"),
        Row("the PettingZoo environment", single, "steps/s"),
        Row("vector_env / PettingZoo", vector / single, "times"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=3.0, help="CPU seconds for each contestant")
    print(*rows(parser.parse_args().seconds), sep="\n")


if __name__ == "__main__":
    main()
