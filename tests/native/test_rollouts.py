import math
import random
import statistics
import sys
import threading
from contextlib import suppress

import pytest

from handfoot import DUEL, Card, IllegalActionError, Rules, Team, View
from handfoot.native import Round, rollouts

VIEW = View(hand="45588TJKKA2B", pile="B6R4T", teams=(Team(["AAA2", "7777"]), Team(["KKK", "QQQX"])))


def test_there_is_a_result_for_each_action_in_order_with_its_statistics():
    actions = ["discard B", "discard 2", "discard B"]
    three, wild, again = results = rollouts(VIEW, actions, 2000)
    assert [result.action for result in results] == actions
    assert three == again and three.error_of_difference(again) == 0
    assert three.mean == pytest.approx(statistics.mean(three.margins))
    assert three.error == pytest.approx(statistics.stdev(three.margins) / math.sqrt(2000))
    gaps = [a - b for a, b in zip(three.margins, wild.margins, strict=True)]
    assert three.error_of_difference(wild) == pytest.approx(statistics.stdev(gaps) / math.sqrt(2000))
    assert three.error_of_difference(wild) < math.hypot(three.error, wild.error)
    assert three.mean - wild.mean > 3 * three.error_of_difference(wild)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_margin_is_the_rounds_for_the_team_of_the_view(seat):
    teams = [Team(["KKKKKKK"], total=2000), Team(total=500)][:: -1 if seat else 1]
    backs = [other != seat for other in range(2)]
    view = View(rules=DUEL, seat=seat, hand="B", teams=tuple(teams), has_back_hand=backs)
    (result,) = rollouts(view, ["discard B"], 1, seed=5)
    sample = Round.sample(view, seed=5)
    held = sample.hand(1 - seat).points + sample.back_hand(1 - seat).points
    assert (result.mean, result.error) == (570 + 100 + held, math.inf)


def test_known_cards_are_dealt_to_their_seat():
    view = View(
        rules=DUEL, hand="B", teams=(Team(["KKKKKKK"]), Team()), hand_sizes=[1, 3], has_back_hand=[False] * 2
    )
    (result,) = rollouts(view, view.legal, 50, known={1: "RRX"})
    assert (result.mean, result.error) == (570 + 100 + 250, 0)


@pytest.mark.parametrize("policy", ["quick", "greedy", "random"])
def test_results_depend_on_the_seed_and_not_on_threads_or_the_other_actions(policy):
    alone = rollouts(VIEW, VIEW.legal[:3], 701, seed=3, policy=policy)
    for threads in (2, 7):
        assert rollouts(VIEW, VIEW.legal[:3], 701, seed=3, policy=policy, threads=threads) == alone
    assert rollouts(VIEW, VIEW.legal[2:3], 701, seed=3, policy=policy) == alone[2:]
    assert rollouts(VIEW, VIEW.legal[:1], 701, seed=4, policy=policy)[0].mean != alone[0].mean


def test_random_rollouts_agree_with_random_play_in_the_python_engine():
    view, rng, margins = View(hand="45588TJKKA2B", teams=VIEW.teams, stock_size=12), random.Random(1), []
    for _ in range(1000):
        state = view.sample(rng)
        state.apply("discard B")
        while state.legal:
            state.apply(rng.choice(state.legal))
        margins.append(state.scores[0] - state.scores[1])
    (result,) = rollouts(view, ["discard B"], 20_000, policy="random")
    assert abs(result.mean - statistics.mean(margins)) < 4 * statistics.stdev(margins) / math.sqrt(1000)


def test_other_threads_run_during_a_search():
    """Python is told never to take the GIL from the searching thread, so only the core can let it go."""
    interval, started, ran = sys.getswitchinterval(), threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(started.wait()))
    other.start()
    sys.setswitchinterval(100)
    try:
        started.set()
        for _ in range(200):
            if not ran:
                rollouts(VIEW, VIEW.legal, 200)
        ran_in_time = bool(ran)
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert ran_in_time


def test_a_partner_can_weigh_its_answer():
    view = View(hand="K59", question="K", teams=(Team(["KKKKKK"]), Team()))
    assert [result.action for result in rollouts(view, view.legal, 20)] == ["yes", "no"]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"view": None}, TypeError, "must be a handfoot.View"),
        ({"actions": "discard B"}, TypeError, "a list of actions"),
        ({"actions": ["discard 9"]}, IllegalActionError, "'discard 9' is not allowed"),
        ({"actions": [200]}, IllegalActionError, "is not an action"),
        ({"samples": 0}, ValueError, "samples must be from 1"),
        ({"samples": 2**32 + 5}, ValueError, "samples must be from 1"),
        ({"samples": 1.5}, TypeError, "samples must be a whole number"),
        ({"threads": 0}, ValueError, "threads must be from 1"),
        ({"seed": "one"}, TypeError, "seed must be a whole number"),
        ({"policy": "best"}, ValueError, "policy must be"),
        ({"known": ["KK"]}, TypeError, "known must map seats to cards"),
        ({"known": {4: "K"}}, ValueError, "a seat in known must be from 0 to 3"),
        ({"known": {1: "Z"}}, ValueError, "is not a card"),
        ({"known": {1: "9" * 14}}, ValueError, "known to hold more cards"),
        ({"known": {1: "X" * 8}}, ValueError, "cards that are elsewhere"),
    ],
)
def test_bad_arguments_get_a_clear_error(arguments, error, words):
    with pytest.raises(error, match=words):
        rollouts(**{"view": VIEW, "actions": ["discard B"], "samples": 5} | arguments)


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ({"pile": "X" * 9, "stock_size": 10}, "more cards than the decks hold"),
        ({"stock_size": 200}, "more cards than the decks hold"),
        ({"stock_size": 70_000}, "the size of the stock must be"),
        ({"pile": "4" * 600, "stock_size": 10}, "the size of the pile must be"),
        ({"hand_sizes": [3, 0, 5, 5]}, "impossible size"),
        ({"teams": (Team(), Team(["444"]))}, "melded without opening"),
        ({"teams": (Team(), Team(["4444444"] * 99)), "stock_size": 10}, "number of a team's melds"),
        ({"due": "55"}, "do not fit together"),
    ],
)
def test_an_impossible_view_gets_a_clear_error(position, words):
    with pytest.raises(ValueError, match=words):
        rollouts(View(hand="45B", **position), ["discard B"], 5)


def test_made_up_views_are_refused_or_played_to_the_end():
    rng, played = random.Random(1), 0

    def cards(most):
        return "".join(rng.choices(list(Card), k=rng.randint(0, most)))

    def team():
        melds = [
            rng.choice("479KA") * rng.randint(2, 6) + rng.choice(["", "2", "2X"])
            for _ in range(rng.randint(0, 3))
        ]
        return Team(melds, total=rng.choice([0, 9000]))

    for seed in range(3000):
        sample = None
        with suppress(ValueError):
            view = View(
                rules=Rules(decks=rng.choice([3, 10]), out_clean=rng.randint(0, 2)),
                hand=cards(rng.choice([3, 40])),
                phase=rng.choice(["draw", "play"]),
                turn=rng.choice([None, None, 1, 2]),
                teams=(team(), team()),
                pile=cards(10),
                hand_sizes=[rng.randint(0, 12) for _ in range(4)],
                has_back_hand=[rng.random() < 0.5 for _ in range(4)],
                stock_size=rng.randint(0, 60),
                due=cards(rng.choice([0, 0, 5])),
                refused=rng.choice(["", "", "K"]),
                question=rng.choice([None, None, "K", "9"]),
            )
            sample = Round.sample(view, seed=seed)
        if sample:
            sample.play_out(rng.choice(["random", "greedy", "quick"]))
            assert sample.is_over, view
            played += 1
    assert played > 50
