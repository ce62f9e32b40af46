"""This module plays many games at once in the native core, as a Gymnasium vector environment."""

import ctypes
import secrets
import threading
from typing import Any, Final, NoReturn, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from handfoot import ACTIONS, IllegalActionError, Rules, View
from handfoot.native import Policy, Round
from handfoot.native.internal import (
    NONE,
    STRUCTS_VERSION,
    GamesOutputStruct,
    GameStruct,
    check,
    evaluator_for,
    hf_games_reset,
    hf_games_step,
    policy_number,
    round_from_state,
    rules_struct,
    seed_number,
    whole_number,
)

from ._encoding import OBSERVATION_SIZE, Observation, decode
from ._rewards import POINTS_PER_REWARD, Reward, check_reward
from ._spaces import action_space, observation_space

_MAX_GAMES: Final = 2**18  # each takes about 7 kB, with its share of the spaces
_REMADE: Final = {"_lock", "_evaluator", "_output", "_margins", "_ended", "_totals", "_final_observations"}

Infos: TypeAlias = dict[str, Any]


class HandFootVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Each row is one game, shown to the seat to act. A game that ends is replaced in the same step."""

    def __init__(
        self, n: int, rules: Rules, seed: int | None, reward: Reward, opponent: Policy | None
    ) -> None:
        self._count = self.num_envs = whole_number("n", n, 1, _MAX_GAMES)
        self._settings = rules_struct(rules)
        check_reward(reward)
        self._opponent = NONE if opponent is None else policy_number(opponent, "opponent")
        self._policy = opponent
        self._seed, self._resets = None if seed is None else seed_number(seed), 0
        self._reward = reward
        self.rules = rules
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.single_action_space = action_space()
        self.single_observation_space = observation_space(rules)
        self.action_space = batch_space(self.single_action_space, self._count)
        self.observation_space = batch_space(self.single_observation_space, self._count)

        self._attach((GameStruct * self._count)(), np.zeros(self._count, np.int32))

    def _attach(self, games: "ctypes.Array[GameStruct]", seats: NDArray[np.int32]) -> None:
        """Take the games, and make the arrays to which the core writes. No copy may share any of these."""
        self._lock = threading.Lock()  # the core runs without the GIL, and must not step a game twice at once
        self._games, self._seats = games, seats
        self._evaluator = evaluator_for(self._policy)
        self._margins = np.zeros(self._count, np.int32)
        self._ended = np.zeros(self._count, np.bool_)
        self._totals = np.zeros((self._count, 2), np.int32)
        self._final_observations = np.zeros((self._count, OBSERVATION_SIZE), np.float32)
        kept = (self._seats, self._margins, self._ended, self._totals, self._final_observations)
        self._output = GamesOutputStruct(None, None, *map(_address, kept))

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            state = {name: value for name, value in vars(self).items() if name not in _REMADE}
            return state | {
                "_games": bytes(self._games),
                "_seats": self._seats.copy(),
                "_version": STRUCTS_VERSION,
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.pop("_version") != STRUCTS_VERSION:
            raise ValueError(
                "another version of handfoot pickled this environment. Make a new one with vector_env."
            )
        vars(self).update(state)
        self._attach((GameStruct * self._count).from_buffer_copy(state["_games"]), state["_seats"])

    def reset(self, *, seed: int | None = None, options: Infos | None = None) -> tuple[Observation, Infos]:
        """Start a new game in every row. A seed repeats its deals; without one, new deals follow."""
        if options:
            raise ValueError("this environment takes no options")
        with self._lock:
            if seed is not None:
                self._seed, self._resets = seed_number(seed), 0
            observations = self._new_observations()
            first = secrets.randbits(64) if self._seed is None else self._seed
            # The multiplier is odd and large, so that the resets of nearby seeds share no deals.
            deals = seed_number(first + self._resets * 0xD1342543DE82EF95)
            settings = self._settings, self._opponent, self._evaluator, deals
            check(hf_games_reset(self._games, self._count, *settings, self._output))
            self._resets += 1
            return observations, self._infos()

    def step(self, actions: ArrayLike) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        """Play one action in each game. An action outside its mask raises an error, and no game changes."""
        given = self._as_array(actions)
        numbers = given.astype(np.int32)
        if (wrapped := numbers != given).any():
            numbers[wrapped] = NONE
        with self._lock:
            if not self._resets:
                raise RuntimeError("call reset() first")
            observations, acting = self._new_observations(), self._seats.copy()
            refused = hf_games_step(
                self._games, self._count, _address(numbers), self._evaluator, self._output
            )
            if refused != NONE:
                self._refuse(refused, int(given[refused]))
            infos = self._infos()
            rewards = self._margins / POINTS_PER_REWARD if self._reward == "points" else np.zeros(self._count)
            if self._ended.any():
                self._describe_ended_games(acting, infos, rewards)
            return observations, rewards, self._ended.copy(), np.zeros(self._count, np.bool_), infos

    def _as_array(self, actions: ArrayLike) -> NDArray[np.integer[Any]]:
        array = np.asarray(actions)
        if array.shape != (self._count,):
            raise ValueError(f"actions must have the shape ({self._count},), not {array.shape}")
        if array.dtype.kind not in "iu":
            raise TypeError(f"actions must be whole numbers, not of type {array.dtype}")
        return array

    def _new_observations(self) -> Observation:
        """Point the core at new arrays, so that the caller may keep those of earlier steps."""
        observation = np.empty((self._count, OBSERVATION_SIZE), np.float32)
        mask = np.empty((self._count, len(ACTIONS)), np.int8)
        self._output.observations, self._output.masks = _address(observation), _address(mask)
        return {"observation": observation, "action_mask": mask}

    def _infos(self) -> Infos:
        return {"seat": self._seats.copy(), "_seat": np.ones(self._count, np.bool_)}

    def _describe_ended_games(self, acting: NDArray[np.int32], infos: Infos, rewards: NDArray[Any]) -> None:
        """Add the keys that Gymnasium gives the games that ended, and the rewards for winning them."""
        final_observations = np.empty(self._count, object)
        totals = np.zeros_like(self._totals)
        for row in np.flatnonzero(self._ended).tolist():
            totals[row] = first, second = self._totals[row].tolist()
            final_observations[row] = {
                "observation": self._final_observations[row].copy(),
                "action_mask": np.zeros(len(ACTIONS), np.int8),
            }
            if self._reward == "win":
                lead = second - first if acting[row] % 2 else first - second
                rewards[row] = (lead > 0) - (lead < 0)
        infos["final_obs"], infos["_final_obs"] = final_observations, self._ended.copy()
        infos["final_info"] = {"totals": totals, "_totals": self._ended.copy()}
        infos["_final_info"] = self._ended.copy()

    def view(self, row: int) -> View:
        """Return what the seat to act sees in one game, for showing it or for asking a `Bot`."""
        with self._lock:
            return self._round(whole_number("row", row, 0, self._count - 1)).view()

    def _round(self, row: int) -> Round:
        if not self._resets:
            raise RuntimeError("call reset() first")
        return round_from_state(self.rules, self._games[row].state)

    def _refuse(self, row: int, number: int) -> NoReturn:
        try:
            self._round(row).apply(decode(number))
        except IllegalActionError as error:
            raise IllegalActionError(f"game {row}: {error}") from None
        raise IllegalActionError(f"game {row}: the actions were changed during the step")


def _address(array: NDArray[Any]) -> int:
    """Return where an array's data starts. This is several times quicker than `array.ctypes.data`."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data))
