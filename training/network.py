"""The evaluator's network in JAX, and its loss. `src/evaluator_network.c` is the same network in C."""

from typing import Final

import jax
import jax.numpy as jnp
import numpy as np

from training.examples import CONTEXT_INPUTS, GENERAL_INPUTS, INPUT_ONE, RANK_INPUTS, RANKS

Parameters = dict[str, jax.Array]

RANK_UNITS: Final = 48
FIRST_UNITS: Final = 96
SECOND_UNITS: Final = 32
RANK_SUM_SCALE: Final = 0.25

SHAPES: Final = {
    "rank": (CONTEXT_INPUTS + RANK_INPUTS, RANK_UNITS),
    "rank_bias": (RANK_UNITS,),
    "first": (CONTEXT_INPUTS + GENERAL_INPUTS + RANK_UNITS, FIRST_UNITS),
    "first_bias": (FIRST_UNITS,),
    "second": (FIRST_UNITS, SECOND_UNITS),
    "second_bias": (SECOND_UNITS,),
    "output": (2 * (FIRST_UNITS + SECOND_UNITS),),
    "output_bias": (2,),
}
"""The parameters, in the order of the C struct `hf_weights`."""


def initial_parameters(seed: int) -> Parameters:
    """Return random weights for the hidden layers, and zeros for the rest."""
    rng = np.random.default_rng(seed)
    return {
        name: jnp.asarray(rng.normal(0, shape[0] ** -0.5, shape) * (len(shape) == 2), jnp.float32)
        for name, shape in SHAPES.items()
    }


def to_weights(parameters: Parameters, round_deviation: np.ndarray) -> bytes:
    """Return the contents of a weights file."""
    parts = [np.ravel(parameters[name]) for name in SHAPES]
    return np.concatenate([*parts, round_deviation]).astype("<f4").tobytes()


def predict(parameters: Parameters, batch: dict[str, jax.Array]) -> tuple[jax.Array, jax.Array]:
    """Return each example's expected margin, and the logit of its chance of winning."""
    context, general, ranks = (
        batch[name].astype(jnp.float32) / INPUT_ONE for name in ("context", "general", "ranks")
    )
    from_context, from_rank = jnp.split(parameters["rank"], [CONTEXT_INPUTS])
    rank_start = context @ from_context + parameters["rank_bias"]
    rank_sum = sum(jax.nn.relu(ranks[rank] @ from_rank + rank_start) for rank in range(RANKS))
    inputs = jnp.concatenate([context, general, rank_sum * RANK_SUM_SCALE], axis=1)
    first = jax.nn.relu(inputs @ parameters["first"] + parameters["first_bias"])
    second = jax.nn.relu(first @ parameters["second"] + parameters["second_bias"])
    outputs = jnp.concatenate([first, second], axis=1) @ parameters["output"].reshape(2, -1).T
    outputs += parameters["output_bias"]

    points = batch["baseline"] + batch["scale"] * outputs[:, 0]
    variance = (batch["scale"] * (2 + outputs[:, 1])) ** 2 + 100 + batch["later_variance"]
    # The chance of winning only trains the deviation, so that its noise stays out of the points.
    return points, 1.7 * (batch["lead"] + jax.lax.stop_gradient(points)) * jax.lax.rsqrt(variance)


def loss(parameters: Parameters, batch: dict[str, jax.Array]) -> tuple[jax.Array, jax.Array]:
    """Return the loss to minimise, and the mean squared error of the points."""
    points, logit = predict(parameters, batch)
    squared_error = jnp.mean((points - batch["target_points"]) ** 2)
    win_error = jnp.mean((jax.nn.sigmoid(logit) - batch["target_win"]) ** 2)
    return squared_error / 500**2 + 10 * win_error, squared_error
