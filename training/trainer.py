"""The training loop: play games, learn from their examples, and save a checkpoint from time to time."""

import ctypes
import pickle
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import jax
import numpy as np
import optax

from training.examples import EXAMPLE, Batches, ExampleBuffer, to_batches
from training.network import Parameters, initial_parameters, loss, to_weights

BATCH_SIZE: Final = 1024
EXAMPLES_PER_ITERATION: Final = 16 * BATCH_SIZE
ITERATIONS_PER_CHECKPOINT: Final = 50
LEARNING_RATE: Final = 0.005
LAST_LEARNING_RATE: Final = 0.01 * LEARNING_RATE
AVERAGED_SHARE: Final = 0.15
"""How far the averaged weights move toward the latest ones after each iteration."""

OPTIMIZER: Final = optax.contrib.muon(1.0, adam_learning_rate=0.15, consistent_rms=0.2, weight_decay=0.01)
"""Its updates are multiplied by the learning rate."""

FillBuffer = Callable[[bytes, int, float, ExampleBuffer], None]
"""Fills a buffer with examples, given the weights, the iteration and how far the learning rate has fallen."""


@dataclass(frozen=True)
class Schedule:
    """The fall of the learning rate, from 0 to 1, at some numbers of rounds. Training ends at the last."""

    decay_by_rounds: dict[int, float]

    @property
    def rounds(self) -> int:
        return max(self.decay_by_rounds)

    def longer(self, factor: int) -> "Schedule":
        return Schedule({rounds * factor: decay for rounds, decay in self.decay_by_rounds.items()})

    def decay(self, played: int) -> float:
        """Return how far the learning rate has fallen. It follows a straight line between two entries."""
        return float(np.interp(played, list(self.decay_by_rounds), list(self.decay_by_rounds.values())))


@dataclass
class Checkpoint:
    """All that is needed to go on with training, with the same result as if it had never stopped."""

    parameters: Parameters
    averaged: Parameters
    optimizer_state: Any
    round_variance: np.ndarray
    playing_weights: bytes = b""
    """The weights for the next games. Those are played during learning, and so lag by one iteration."""
    iteration: int = 0
    rounds: int = 0
    cpu_seconds: float = 0

    @classmethod
    def load_or_start(cls, path: Path) -> "Checkpoint":
        if path.exists():
            return cls(**pickle.loads(path.read_bytes()))
        parameters = initial_parameters(seed=0)
        return cls(parameters, parameters, OPTIMIZER.init(parameters), np.full(2, 1500.0**2))

    def count_games(self, buffer: ExampleBuffer) -> None:
        self.iteration += 1
        self.rounds += buffer.rounds
        # This is a running mean over about 5,000 rounds of each preset.
        surprise = np.array(buffer.squared_margins) - np.array(buffer.preset_rounds) * self.round_variance
        self.round_variance = self.round_variance + surprise / 5000

    def save(self, path: Path) -> None:
        unfinished = path.with_suffix(".tmp")
        unfinished.write_bytes(pickle.dumps(jax.device_get(vars(self))))
        unfinished.replace(path)

    @property
    def weights(self) -> bytes:
        """The averaged weights. They are less noisy than the latest, so they play and are published."""
        return to_weights(self.averaged, np.sqrt(self.round_variance))


@jax.jit
def _learn(
    parameters: Parameters, averaged: Parameters, state: Any, batches: dict[str, jax.Array], rate: float
) -> tuple[Parameters, Parameters, Any, jax.Array]:
    def step(carry: tuple[Parameters, Any], batch: dict[str, jax.Array]) -> tuple[Any, jax.Array]:
        parameters, state = carry
        gradients, squared_error = jax.grad(loss, has_aux=True)(parameters, batch)
        updates, state = OPTIMIZER.update(gradients, state, parameters)
        return (optax.apply_updates(parameters, optax.tree.scale(rate, updates)), state), squared_error

    (parameters, state), squared_errors = jax.lax.scan(step, (parameters, state), batches)
    averaged = optax.incremental_update(parameters, averaged, AVERAGED_SHARE)
    return parameters, averaged, state, squared_errors.mean()


def _play(fill: FillBuffer, weights: bytes, iteration: int, decay: float) -> tuple[ExampleBuffer, Batches]:
    examples = np.zeros(EXAMPLES_PER_ITERATION, EXAMPLE)
    buffer = ExampleBuffer(ctypes.c_void_p(examples.ctypes.data), len(examples))
    fill(weights, iteration, decay, buffer)
    return buffer, to_batches(examples, BATCH_SIZE, np.random.default_rng(iteration))


def train(fill: FillBuffer, schedule: Schedule, path: Path) -> bytes:
    """Train from the checkpoint at `path`, or from the start if there is none, and return the weights."""
    now = Checkpoint.load_or_start(path)
    started = time.process_time() - now.cpu_seconds
    with ThreadPoolExecutor(max_workers=1) as player:
        weights = now.playing_weights or now.weights
        games = player.submit(_play, fill, weights, now.iteration, schedule.decay(now.rounds))
        while now.rounds < schedule.rounds:
            buffer, batches = games.result()
            rate = LEARNING_RATE + schedule.decay(now.rounds) * (LAST_LEARNING_RATE - LEARNING_RATE)
            now.count_games(buffer)
            now.playing_weights = now.weights
            games = player.submit(_play, fill, now.playing_weights, now.iteration, schedule.decay(now.rounds))
            now.parameters, now.averaged, now.optimizer_state, squared_error = jax.block_until_ready(
                _learn(now.parameters, now.averaged, now.optimizer_state, batches, rate)
            )
            if now.iteration % ITERATIONS_PER_CHECKPOINT == 0 or now.rounds >= schedule.rounds:
                now.cpu_seconds = time.process_time() - started
                now.save(path)
                path.with_suffix(".weights").write_bytes(now.weights)
                error = float(squared_error) ** 0.5
                print(
                    f"{now.rounds:,} rounds, {now.cpu_seconds:,.0f} s of CPU, error {error:.0f}", flush=True
                )
    return now.weights
