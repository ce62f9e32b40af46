import copy
import pickle
import threading
from contextlib import suppress

import numpy as np
import pytest
from gymnasium.vector import VectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

from handfoot import DUEL, FAMILY, PARTNERS, IllegalActionError, Rules
from handfoot.native import Round
from handfoot.native._library import hf_encode
from handfoot_rl import FIELDS, encode, vector_env
from tests.native.comparison import side_by_side

SHORT = Rules(hand_size=5, decks=2, rounds=2)
COSTLY = Rules(
    thresholds=[15, 300], red_threes="dead", black_three_points=1000, dirty_bonus=10_000, wilds="half"
)


def any_legal(seen, rng):
    return (rng.random(seen["action_mask"].shape) * seen["action_mask"]).argmax(axis=1)


def steps(env, count, **reset):
    """Yield the seats that acted, and what each step returned."""
    rng = np.random.default_rng(0)
    seen, infos = env.reset(**reset)
    for _ in range(count):
        acting = infos["seat"] if isinstance(infos, dict) else None
        seen, rewards, ended, truncated, infos = env.step(any_legal(seen, rng))
        assert not truncated.any()
        yield acting, seen, rewards, ended, infos


def test_the_core_encodes_every_seats_view_to_the_last_bit():
    observation, mask = np.empty(187, np.float32), np.empty(97, np.int8)
    for seed in range(20):
        for step, (reference, core) in enumerate(side_by_side(seed)):
            if step % 3 == 0 or reference.asked or reference.is_over:
                seat = step % reference.rules.players
                hf_encode(core._state, seat, observation.ctypes.data, mask.ctypes.data)
                expected = encode(reference.view(seat))
                assert observation.tobytes() == expected["observation"].tobytes()
                assert mask.tobytes() == expected["action_mask"].tobytes()


@pytest.mark.parametrize("rules", [PARTNERS, DUEL, FAMILY, COSTLY])
def test_each_row_is_the_encoding_of_the_seat_to_act(rules):
    env = vector_env(3, rules=rules, seed=0)
    assert isinstance(env, VectorEnv)
    for _, seen, _, _, infos in steps(env, 250):
        assert seen in env.observation_space
        view = env.view(2)
        assert view.seat == infos["seat"][2] and view.legal not in [("draw",), ("red",)]
        for name, array in encode(view).items():
            np.testing.assert_array_equal(seen[name][2], array, strict=True)


@pytest.mark.parametrize("opponent", [None, "quick"])
def test_points_add_up_to_the_final_margin_and_a_new_game_follows_at_once(opponent):
    lead, games = np.zeros(16), 0
    for acting, seen, rewards, ended, infos in steps(
        vector_env(16, rules=SHORT, seed=0, reward="points", opponent=opponent), 400
    ):
        lead += np.where(acting % 2, -rewards, rewards)
        assert seen["action_mask"].any(axis=1).all()
        for row in np.flatnonzero(ended):
            first, second = infos["final_info"]["totals"][row]
            assert lead[row] * 1000 == pytest.approx(first - second)
            assert infos["final_obs"][row]["observation"][FIELDS["rounds_left"]] == 0
            assert seen["observation"][row, FIELDS["rounds_left"]] == 0.5
            lead[row], games = 0, games + 1
    assert games > 16


def test_a_win_is_rewarded_to_the_team_that_acted_last():
    seen_rewards = set()
    for acting, _, rewards, ended, infos in steps(vector_env(16, rules=SHORT, seed=0), 600):
        assert not rewards[~ended].any()
        for row in np.flatnonzero(ended):
            totals, team = infos["final_info"]["totals"][row], acting[row] % 2
            assert rewards[row] == np.sign(totals[team] - totals[1 - team])
            seen_rewards.add((team, rewards[row]))
    assert seen_rewards >= {(0, 1), (0, -1), (1, 1), (1, -1)}


def test_a_built_in_opponent_plays_team_1_and_a_stronger_one_takes_more_points():
    points = {}
    for opponent in ("random", "greedy", "quick"):
        played = list(steps(vector_env(64, reward="points", seed=0, opponent=opponent), 300))
        assert {seat for acting, *_ in played for seat in acting} == {0, 2}
        rewards = np.concatenate([rewards for _, _, rewards, _, _ in played])
        points[opponent] = rewards[rewards != 0].mean()
    assert points["random"] > points["greedy"] > points["quick"]


def test_a_seed_repeats_the_games_and_earlier_arrays_are_left_alone():
    def observations(env, **reset):
        return np.array([seen["observation"] for _, seen, *_ in list(steps(env, 30, **reset))])

    env = vector_env(4, seed=7, opponent="random")
    first = observations(env)
    assert not np.array_equal(first[0], first[-1]) and not np.array_equal(first[0, 0], first[0, 1])
    assert not np.array_equal(observations(env), first)
    assert np.array_equal(observations(env, seed=7), first)
    assert not np.array_equal(observations(env, seed=8), first)


def test_unseeded_environments_and_their_copies_deal_differently():
    env = vector_env(2)
    envs = [env, vector_env(2), copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert len({each.reset()[0]["observation"].tobytes() for each in envs}) == 4


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_with_the_same_games_by_itself(duplicate):
    def go_on(env, seen):
        rng, returned = np.random.default_rng(1), []
        for _ in range(150):
            seen, rewards, ended, _, infos = env.step(any_legal(seen, rng))
            returned.append(np.c_[seen["observation"], infos["seat"], rewards, ended])
        return np.array(returned)

    env = vector_env(4, rules=SHORT, seed=0, opponent="expert")
    *_, (_, seen, *_) = steps(env, 20)
    twin = duplicate(env)
    played = go_on(twin, seen)
    assert played[..., -1].any() and np.array_equal(played, go_on(env, seen))
    assert np.array_equal(twin.reset()[0]["observation"], env.reset()[0]["observation"])


def test_games_that_another_version_pickled_are_refused(monkeypatch):
    pickled = pickle.dumps(vector_env(1))
    monkeypatch.setattr("handfoot_rl._vector.STRUCTS_VERSION", 0)
    with pytest.raises(ValueError, match="another version of handfoot"):
        pickle.loads(pickled)


def test_gymnasiums_episode_statistics_count_every_step_and_reward():
    """Gymnasium before 1.4 leaves out the first step of each later episode."""
    inner = vector_env(4, rules=SHORT, seed=0, reward="points", opponent="greedy")
    lengths, returns, episodes = np.zeros(4), np.zeros(4), 0
    for _, _, rewards, ended, infos in steps(DictInfoToList(RecordEpisodeStatistics(inner)), 300):
        lengths, returns = lengths + 1, returns + rewards
        for row in np.flatnonzero(ended):
            episode = infos[row]["episode"]
            assert (episode["l"], episode["r"]) == (lengths[row], pytest.approx(returns[row]))
            lengths[row], returns[row], episodes = 0, 0, episodes + 1
    assert episodes > 12


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        (lambda good: good[:2], ValueError, r"shape \(3,\), not \(2,\)"),
        (lambda good: good[:, None], ValueError, r"shape \(3,\), not \(3, 1\)"),
        (lambda good: None, ValueError, "shape"),
        (lambda good: good + 0.5, TypeError, "whole numbers"),
        (lambda good: [*good[:2], 97], IllegalActionError, "game 2: .* from 0 to 96, not 97"),
        (lambda good: [good[0], -1, 0], IllegalActionError, "game 1: .* from 0 to 96, not -1"),
        (lambda good: good + 2**32, IllegalActionError, "game 0: .* from 0 to 96"),
        (lambda good: [*good[:2], 0], IllegalActionError, "game 2: 'draw' is not allowed"),
    ],
)
def test_bad_actions_get_a_clear_error_and_change_no_game(change, error, words):
    env = vector_env(3, seed=0)
    good = env.reset()[0]["action_mask"].argmax(axis=1)
    before = [env.view(row) for row in range(3)]
    with pytest.raises(error, match=words):
        env.step(change(good))
    assert [env.view(row) for row in range(3)] == before
    env.step(good.astype(">u2").repeat(2)[::2])


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: vector_env(0), ValueError, "n must be from 1"),
        (lambda: vector_env(10**9), ValueError, "n must be from 1"),
        (lambda: vector_env(1, rules="duel"), TypeError, "must be a handfoot.Rules"),
        (lambda: vector_env(1, reward="fame"), ValueError, "reward must be"),
        (lambda: vector_env(1, opponent="nobody"), ValueError, "opponent must be"),
        (lambda: vector_env(1).step([0]), RuntimeError, "call reset"),
        (lambda: vector_env(1).view(0), RuntimeError, "call reset"),
        (lambda: vector_env(1).view(1), ValueError, "row must be from 0 to 0"),
    ],
)
def test_bad_arguments_get_a_clear_error(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_threads_that_share_an_environment_cannot_corrupt_it():
    env = vector_env(1, rules=SHORT, seed=0)
    env.reset()

    def play():
        for _ in range(300):
            with suppress(IllegalActionError):  # the other thread has moved first
                env.step([env.view(0).legal[0].number])

    threads = [threading.Thread(target=play) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert env.view(0).sample().legal


def test_expert_is_the_hardest_opponent():
    def margin(opponent):
        env = vector_env(8, rules=SHORT, seed=0, reward="points", opponent=opponent)
        env.reset()
        total = 0
        for _ in range(300):
            actions = [Round.sample(env.view(row)).choose("quick").number for row in range(8)]
            total += env.step(actions)[1].sum()
        return total

    assert margin("expert") < min(margin("quick"), 0)
