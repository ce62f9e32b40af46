import copy
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from pettingzoo.utils import TerminateIllegalWrapper

import handfoot_rl
from handfoot import ACTIONS, DUEL, FAMILY, PARTNERS, Action, Game, IllegalActionError, Rules, verify

HUGE = Rules(decks=10, hand_size=20, rounds=1, out_bonus=10_000, out_clean=5, out_dirty=5)


def play(env, seed=0):
    """Random play to the end. Returns each agent's summed rewards."""
    rng = random.Random(seed)
    env.reset(seed=seed)
    returns = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        returns[agent] += reward
        assert env.observation_space(agent).contains(seen)
        legal = [ACTIONS[number] for number in np.flatnonzero(seen["action_mask"])]
        assert tuple(legal) == env.unwrapped.game.legal not in [("draw",), ("red",)]
        env.step(None if terminated else rng.choice(legal).number)
    return returns


# Before 1.28, PettingZoo advises against the form of observation that its own card games have.
@pytest.mark.filterwarnings(
    "error", "ignore:Observation space for each agent probably", "ignore:Observation is not a NumPy array"
)
@pytest.mark.parametrize(("rules", "reward"), [(PARTNERS, "win"), (DUEL, "points")])
def test_it_passes_pettingzoos_api_test(rules, reward):
    api_test(handfoot_rl.env(rules, reward=reward), num_cycles=1000)


def test_it_passes_pettingzoos_seed_test():
    seed_test(handfoot_rl.env, num_cycles=500)


@pytest.mark.parametrize("rules", [PARTNERS, DUEL, HUGE, FAMILY, Rules(rounds=1, thresholds=[300])])
def test_the_winners_get_one_and_the_losers_minus_one(rules):
    env = handfoot_rl.env(rules)
    returns = play(env)
    record = env.unwrapped.game.record()
    verify(record)
    assert list(returns.values()) == [1 if seat % 2 == record.winner else -1 for seat in range(rules.players)]


def test_rewards_in_points_add_up_to_the_margin():
    env = handfoot_rl.env(reward="points")
    returns = play(env)
    first, second = env.unwrapped.game.totals
    assert first != second
    assert [round(1000 * value) for value in returns.values()] == [first - second, second - first] * 2


def test_a_seed_starts_the_deals_of_a_match_and_resets_go_through_them():
    env = handfoot_rl.env()
    for deal, seed in [(0, 7), (1, None), (2, None), (0, 7)]:
        env.reset(seed=seed)
        assert (
            env.unwrapped.game.record().rounds[0].deck
            == Game.from_seed("7", deal=deal).record().rounds[0].deck
        )


def test_environments_without_a_seed_deal_differently():
    env = handfoot_rl.env()
    envs = [env, handfoot_rl.env(), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    for each in envs:
        each.reset()
    assert len({each.unwrapped.game.round.stock for each in envs}) == 4


def test_a_pickled_environment_goes_on_with_the_same_game_by_itself():
    env = handfoot_rl.env(FAMILY)
    env.reset()
    before, twin = env.unwrapped.game.record(), pickle.loads(pickle.dumps(env))
    twin.step(twin.unwrapped.game.legal[-1].number)
    assert env.unwrapped.game.record() == before != twin.unwrapped.game.record()
    env.step(env.unwrapped.game.legal[-1].number)
    assert env.unwrapped.game.record() == twin.unwrapped.game.record()


def test_the_spaces_widen_only_for_house_rules_that_need_it():
    def space(rules):
        return handfoot_rl.env(rules).observation_space("player_0")["observation"]

    assert space(PARTNERS) == space(DUEL) == space(FAMILY) == space(replace(HUGE, rounds=20))
    assert space(PARTNERS).high[handfoot_rl.FIELDS["our_scores"]].tolist() == [400, 400]
    rich = space(Rules(rounds=20, dirty_bonus=10_000))
    assert 5000 * rich.high[handfoot_rl.FIELDS["our_scores"]].min() > 20 * 28 * 10_000


@pytest.mark.parametrize(
    ("action", "cause"),
    [(Action("yes").number, "'yes' is not allowed"), *((bad, "from 0 to 96") for bad in (-1, 97, 2.0, None))],
)
def test_a_bad_action_is_refused_and_changes_nothing(action, cause):
    env = handfoot_rl.env()
    env.reset(seed=0)
    before = env.unwrapped.view("player_0")
    with pytest.raises(IllegalActionError, match=cause):
        env.step(action)
    assert env.agent_selection == "player_0" and env.unwrapped.view("player_0") == before


def test_pettingzoos_wrapper_can_end_the_game_at_an_illegal_action():
    env = TerminateIllegalWrapper(handfoot_rl.env(), illegal_reward=-1)
    env.reset(seed=0)
    env.last()
    env.step(Action("yes").number)
    assert env.rewards["player_0"] == -1
    for _ in env.agent_iter():
        env.step(None)
    assert not env.agents


@pytest.mark.parametrize("wrong", [{"rules": "duel"}, {"reward": "elo"}, {"render_mode": "rgb_array"}])
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(wrong))} must be"):
        handfoot_rl.env(**wrong)


def test_rendering_shows_the_hand_of_the_seat_to_act(capsys):
    quiet, loud = handfoot_rl.env(render_mode="ansi"), handfoot_rl.env(render_mode="human")
    quiet.reset(seed=1)
    loud.reset(seed=1)
    assert quiet.render().endswith(f"player_0 holds {quiet.unwrapped.view('player_0').hand}")
    assert capsys.readouterr().out.strip() == quiet.render()
