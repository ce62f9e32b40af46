"""The training loop: play games, learn from their examples, and save a checkpoint from time to time."""

import ctypes
import pickle
import zlib
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import jax
import numpy as np
import optax

from training.examples import EXAMPLE, Batches, ExampleBuffer, to_batches
from training.network import Parameters, from_weights, loss, to_weights

BATCH_SIZE: Final = 1024
EXAMPLES_PER_ITERATION: Final = 32 * BATCH_SIZE
ITERATIONS_PER_CHECKPOINT: Final = 100
ITERATIONS_AHEAD: Final = 24
"""Games are played this far ahead of the learning. It is fixed, so the number of cores changes no result."""
LEARNING_RATE: Final = 0.005
LAST_LEARNING_RATE: Final = 0.01 * LEARNING_RATE
AVERAGED_SHARE: Final = 0.15
"""How far the averaged weights move toward the latest ones after each iteration."""

OPTIMIZER: Final = optax.contrib.muon(1.0, adam_learning_rate=0.15, consistent_rms=0.2, weight_decay=0.01)
"""Its updates are multiplied by the learning rate."""

FillBuffer = Callable[[bytes, int, int, float, ExampleBuffer], None]
"""Fills a buffer with examples, given the weights, a seed, the iteration and the learning rate's decay."""


@dataclass(frozen=True)
class Schedule:
    """How many examples to learn from, and how the learning rate falls on the way."""

    examples: int
    decay_by_progress: dict[float, float]
    """How far the rate has fallen, from 0 to 1, at some shares of the way. Straight lines join them."""

    @property
    def iterations(self) -> int:
        return max(self.examples // EXAMPLES_PER_ITERATION, 1)

    def decay(self, iteration: int) -> float:
        shares, decays = zip(*self.decay_by_progress.items(), strict=True)
        return float(np.interp(iteration / self.iterations, shares, decays))


@dataclass
class Checkpoint:
    """All that is needed to go on with training, with the same result as if it had never stopped."""

    parameters: Parameters
    averaged: Parameters
    optimizer_state: Any
    queued: list[bytes]
    """The weights that play the games of the next iterations."""
    seed: int
    """It comes from the first weights, so that a run which goes on from another plays new deals."""
    iteration: int = 0
    rounds: int = 0

    @classmethod
    def load_or_start(cls, path: Path, start: bytes) -> "Checkpoint":
        if path.exists():
            return cls(**pickle.loads(path.read_bytes()))
        parameters = from_weights(start)
        queued = [start] * ITERATIONS_AHEAD
        return cls(parameters, parameters, OPTIMIZER.init(parameters), queued, zlib.crc32(start))

    def save(self, path: Path) -> None:
        unfinished = path.with_suffix(".tmp")
        unfinished.write_bytes(pickle.dumps(jax.device_get(vars(self))))
        unfinished.replace(path)
        path.with_suffix(".weights").write_bytes(self.weights)

    @property
    def weights(self) -> bytes:
        """The averaged weights. They are less noisy than the latest, so they play and are published."""
        return to_weights(jax.device_get(self.averaged))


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


def _play(fill: FillBuffer, weights: bytes, seed: int, iteration: int, decay: float) -> tuple[Batches, int]:
    """Return an iteration's examples, and the number of rounds that they came from."""
    examples = np.zeros(EXAMPLES_PER_ITERATION, EXAMPLE)
    buffer = ExampleBuffer(ctypes.c_void_p(examples.ctypes.data), len(examples))
    fill(weights, seed, iteration, decay, buffer)
    return jax.device_put(to_batches(examples, BATCH_SIZE, np.random.default_rng(iteration))), buffer.rounds


def train(fill: FillBuffer, schedule: Schedule, start: bytes, path: Path, players: Executor) -> bytes:
    """Train from the checkpoint at `path`, or else from the weights `start`. Return the weights."""
    now = Checkpoint.load_or_start(path, start)
    playing: deque[Future[tuple[Batches, int]]] = deque()
    while now.iteration < schedule.iterations:
        for ahead in range(len(playing), min(ITERATIONS_AHEAD, schedule.iterations - now.iteration)):
            later = now.iteration + ahead
            playing.append(
                players.submit(_play, fill, now.queued[ahead], now.seed, later, schedule.decay(later))
            )
        batches, rounds = playing.popleft().result()
        rate = LEARNING_RATE + schedule.decay(now.iteration) * (LAST_LEARNING_RATE - LEARNING_RATE)
        now.parameters, now.averaged, now.optimizer_state, squared_error = _learn(
            now.parameters, now.averaged, now.optimizer_state, batches, rate
        )
        now.queued = [*now.queued[1:], now.weights]
        now.iteration += 1
        now.rounds += rounds
        if now.iteration % ITERATIONS_PER_CHECKPOINT == 0 or now.iteration == schedule.iterations:
            now.save(path)
            print(
                f"{path.stem}: {now.iteration / schedule.iterations:.1%}, {now.rounds:,} rounds, "
                f"error {float(squared_error) ** 0.5:.3f}",
                flush=True,
            )
    return now.weights
