import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import handfoot_rl
from handfoot import Action, Rules, Team, View
from handfoot_rl import FIELDS, OBSERVATION_SIZE, encode

ROOT = Path(__file__).parents[2]


def same(first, second):
    return all(np.array_equal(first[key], second[key]) for key in ("observation", "action_mask"))


def test_each_field_holds_its_part_of_the_view_counted_from_the_seat():
    view = View(
        seat=1,
        hand="44K2",
        pile="B9",
        teams=(Team(total=-500), Team(["555X", "9999999"], red_threes=1)),
        hand_sizes=[13, 4, 26, 13],
        has_back_hand=[True, False, True, True],
    )
    numbers = encode(view)["observation"]
    assert numbers.shape == (OBSERVATION_SIZE,)
    expected = {
        "hand": [0.5, *[0] * 8, 0.25, 0, 0.25, 0, 0, 0],
        "pile_top": [*[0] * 5, 1, *[0] * 9],
        "our_naturals": [0, 3 / 7, *[0] * 9],
        "our_wilds": [0, 1 / 3, *[0] * 9],
        "our_canastas": [0.2, 0, 0.2],
        "their_to_open": [0.4],
        "their_scores": [0, -0.1],
        "hand_sizes": [4 / 13, 2, 1, 1],
        "has_back_hand": [0, 1, 1, 1],
        "turn": [1, 0, 0, 0],
    }
    for name, values in expected.items():
        assert numbers[FIELDS[name]] == pytest.approx(values), name


def test_no_agent_can_tell_when_the_cards_hidden_from_it_are_dealt_again():
    rng = random.Random(0)
    env = handfoot_rl.env()
    env.reset(seed=3)
    game = env.unwrapped.game
    noticed_by_others = 0
    while not game.is_over:
        seat, real = rng.randrange(4), game.round
        agent, neighbour = f"player_{seat}", f"player_{(seat + 1) % 4}"
        seen, seen_by_neighbour = env.observe(agent), env.observe(neighbour)
        game.round = real.view(seat).sample(rng)
        assert same(env.observe(agent), seen) and env.infos[agent] == {}
        noticed_by_others += not same(env.observe(neighbour), seen_by_neighbour)
        game.round = real
        env.step(rng.choice(game.legal).number)
    assert noticed_by_others > 100


@pytest.mark.slow
def test_a_bot_over_grpc_sees_the_arrays_that_the_environment_gives(handfoot, tmp_path):
    log = tmp_path / "seen"
    log.mkdir()
    bot = handfoot.write(
        "spy.py",
        f"""
        import json, os
        from handfoot import ACTIONS
        from handfoot_bot import run
        from handfoot_rl import bot_from_policy

        def policy(seen):
            with open(os.path.join({str(log)!r}, str(os.getpid())), "a") as file:
                print(json.dumps([array.tolist() for array in seen.values()]), file=file)
            legal = seen["action_mask"].nonzero()[0]
            asks = [number for number in legal if ACTIONS[number].kind == "ask"]
            return asks[0] if asks else legal[1] if len(legal) == 2 else legal[0]

        run(bot_from_policy(policy))
        """,
    )
    rules = handfoot.write("one.toml", "rounds = 1")
    flags = "--rules", rules, "--seed", "5", "--games", "2", "--jobs", "1", "--time", "600", "--out", "run"
    handfoot("match", bot, bot, *flags)
    over_grpc = {line for file in log.iterdir() for line in file.read_text().splitlines()}

    record = handfoot.records("run")[0]
    actions = record["rounds"][0]["actions"]
    assert {"take", "no"} <= set(actions)
    env = handfoot_rl.env(Rules(rounds=1))
    env.reset(seed=5)
    game, in_environment = env.unwrapped.game, set()
    while not game.is_over:
        in_environment.add(json.dumps([array.tolist() for array in env.last()[0].values()]))
        env.step(Action(actions[len(game.record().rounds[0].actions)]).number)
    assert over_grpc == in_environment


def test_the_example_policy_beats_random_as_a_bot(handfoot):
    example = ROOT / "examples" / "policy_bot.py"
    results = handfoot.json("match", example, "random", "--games", "2", "--seed", "1", *handfoot.quick)
    best = results["standings"][0]
    assert (best["name"], best["wins"]) == ("policy_bot", 2)


def test_the_encoding_needs_no_pettingzoo_and_the_environment_says_how_to_get_it():
    script = (
        "import sys; sys.modules['pettingzoo'] = None; import handfoot_rl as r; print('encodes'); r.env()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "encodes\n" and "Install the extra `rl`" in done.stderr


def test_the_manual_lists_every_field():
    page = (ROOT / "docs" / "learning.md").read_text()
    assert f"{OBSERVATION_SIZE} " in page
    assert [name for name in FIELDS if f"`{name.replace('their_', 'our_')}`" not in page] == []
