"""This module offers the game as a turn-based PettingZoo environment."""

import secrets
from collections.abc import Mapping
from typing import Any, ClassVar, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from handfoot import Game, Rules, View
from handfoot.internal import FORCED

from ._encoding import Observation, decode, encode
from ._rewards import POINTS_PER_REWARD, check_reward
from ._spaces import action_space, observation_space


class HandFootEnv(AECEnv):  # type: ignore[misc]
    """One episode is one game. Agent `player_N` sits in seat N, and partners get the same rewards."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "handfoot_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    game: Game
    """The current game. It includes hidden cards, so use it for `game.record()` and not in a policy."""

    def __init__(self, rules: Rules, *, reward: str, render_mode: str | None) -> None:
        super().__init__()
        if not isinstance(rules, Rules):
            raise TypeError(f"rules must be a handfoot.Rules, such as handfoot.DUEL, not {rules!r}")
        check_reward(reward)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'ansi', 'human' or None, not {render_mode!r}")
        self.rules = rules
        self.render_mode = render_mode
        self._reward = reward
        self._seats = {f"player_{seat}": seat for seat in range(rules.players)}
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: action_space() for agent in self._seats}
        self.observation_spaces = {agent: observation_space(rules) for agent in self._seats}
        self._seed: str | None = None  # left open, so that copies of an unseeded environment deal differently
        self._next_deal = 0

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start the first deal of `handfoot match --seed SEED`, or without a seed the next deal."""
        if seed is not None:
            self._seed, self._next_deal = str(seed), 0
        self.game = Game.from_seed(self._seed or secrets.token_hex(16), self.rules, deal=self._next_deal)
        self._next_deal += 1
        self.agents = list(self._seats)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._go_to_next_choice()

    def view(self, agent: str) -> View:
        """Return what the agent sees, for a `Bot` that plays its seat."""
        return self.game.view(self._seats[agent])

    def observe(self, agent: str) -> Observation:
        return encode(self.view(agent))

    def step(self, action: SupportsIndex | None) -> None:
        """Play an action. One outside the mask raises `IllegalActionError`, and changes nothing."""
        if self.game.is_over:
            self._was_dead_step(action)
            return
        before = self.game.totals
        self.game.apply(decode(action))
        self._cumulative_rewards[self.agent_selection] = 0.0
        gain = self._gain_of_first_team(before)
        self.rewards = {agent: 0.0 - gain if seat % 2 else gain for agent, seat in self._seats.items()}
        self._accumulate_rewards()
        if self.game.is_over:
            self.terminations = dict.fromkeys(self.agents, True)
            self.infos = {agent: {"totals": self.game.totals} for agent in self.agents}
        self._go_to_next_choice()

    def _gain_of_first_team(self, totals_before: tuple[int, int]) -> float:
        lead = self.game.totals[0] - self.game.totals[1]
        if self._reward == "points":
            return (lead - totals_before[0] + totals_before[1]) / POINTS_PER_REWARD
        return float(np.sign(lead)) if self.game.is_over else 0.0

    def _go_to_next_choice(self) -> None:
        while self.game.legal in FORCED:  # the referee does not ask for these either
            self.game.apply(self.game.legal[0])
        self.agent_selection: str = self.possible_agents[self.game.to_act]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Return or print the table as the seat to act sees it."""
        view = self.game.view()
        lines = [f"Round {view.round + 1}, stock {view.stock_size}, pile {''.join(view.pile) or 'empty'}"]
        for number, team in enumerate(view.teams):
            melds = " ".join(map(str, (*team.canastas, *team.melds.values())))
            lines.append(f"Team {number} ({self.game.totals[number]}): {melds or 'no melds'}")
        lines.append(f"player_{view.seat} holds {str(view.hand) or 'nothing'}")
        text = "\n".join(lines)
        if self.render_mode != "human":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """Do nothing, because the environment holds no resources."""
