"""The evaluator's network in JAX, and its loss. `src/evaluator_network.c` is the same network in C."""

from typing import Final

import jax
import jax.numpy as jnp
import numpy as np

from training.examples import CONTEXT_INPUTS, GENERAL_INPUTS, INPUT_ONE, RANK_INPUTS, RANKS, SETTING_INPUTS

Parameters = dict[str, jax.Array]

RANK_UNITS: Final = 64
FIRST_UNITS: Final = 128
SECOND_UNITS: Final = 32
ROUND_UNITS: Final = 32
RANK_SUM_SCALE: Final = 0.25

SHAPES: Final = {
    "rank": (SETTING_INPUTS + CONTEXT_INPUTS + RANK_INPUTS, RANK_UNITS),
    "rank_bias": (RANK_UNITS,),
    "first": (SETTING_INPUTS + CONTEXT_INPUTS + GENERAL_INPUTS + RANK_UNITS, FIRST_UNITS),
    "first_bias": (FIRST_UNITS,),
    "second": (FIRST_UNITS, SECOND_UNITS),
    "second_bias": (SECOND_UNITS,),
    "output": (2 * (FIRST_UNITS + SECOND_UNITS),),
    "round": (SETTING_INPUTS, ROUND_UNITS),
    "round_bias": (ROUND_UNITS,),
    "deviation": (ROUND_UNITS,),
    "deviation_bias": (1,),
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


def to_weights(parameters: Parameters) -> bytes:
    """Return the contents of a weights file."""
    return np.concatenate([np.ravel(parameters[name]) for name in SHAPES]).astype("<f4").tobytes()


def from_weights(weights: bytes) -> Parameters:
    """Return the parameters in a weights file."""
    ends = np.cumsum([np.prod(shape) for shape in SHAPES.values()])
    if len(weights) != 4 * ends[-1]:
        raise ValueError("the weights are for a network of another size")
    parts = np.split(np.frombuffer(weights, "<f4"), ends[:-1])
    return {name: jnp.asarray(part.reshape(SHAPES[name])) for name, part in zip(SHAPES, parts, strict=True)}


def round_variance(parameters: Parameters, batch: dict[str, jax.Array]) -> jax.Array:
    """Return the variance of a whole round's margin under each example's rules."""
    settings = batch["settings"].astype(jnp.float32) / INPUT_ONE
    units = jax.nn.relu(settings @ parameters["round"] + parameters["round_bias"])
    return (batch["unit"] * (3 + parameters["deviation_bias"] + units @ parameters["deviation"])) ** 2 + 100


def predict(parameters: Parameters, batch: dict[str, jax.Array]) -> tuple[jax.Array, jax.Array]:
    """Return each example's expected margin, and the logit of its chance of winning."""
    settings, context, general, ranks = (
        batch[name].astype(jnp.float32) / INPUT_ONE for name in ("settings", "context", "general", "ranks")
    )
    context = jnp.concatenate([settings, context], axis=1)
    from_context, from_rank = jnp.split(parameters["rank"], [SETTING_INPUTS + CONTEXT_INPUTS])
    rank_start = context @ from_context + parameters["rank_bias"]
    rank_sum = sum(jax.nn.relu(ranks[rank] @ from_rank + rank_start) for rank in range(RANKS))
    inputs = jnp.concatenate([context, general, rank_sum * RANK_SUM_SCALE], axis=1)
    first = jax.nn.relu(inputs @ parameters["first"] + parameters["first_bias"])
    second = jax.nn.relu(first @ parameters["second"] + parameters["second_bias"])
    outputs = jnp.concatenate([first, second], axis=1) @ parameters["output"].reshape(2, -1).T
    outputs += parameters["output_bias"]

    points = batch["baseline"] + batch["scale"] * outputs[:, 0]
    later_variance = batch["rounds_left"] * jax.lax.stop_gradient(round_variance(parameters, batch))
    variance = (batch["scale"] * (2 + outputs[:, 1])) ** 2 + 100 + later_variance
    # The chance of winning only trains the deviation, so that its noise stays out of the points.
    return points, 1.7 * (batch["lead"] + jax.lax.stop_gradient(points)) * jax.lax.rsqrt(variance)


def loss(parameters: Parameters, batch: dict[str, jax.Array]) -> tuple[jax.Array, jax.Array]:
    """Return the loss to minimise, and the mean squared error of the points, in the units of their rules."""
    points, logit = predict(parameters, batch)
    error = (points - batch["target_points"]) / batch["unit"]
    win_error = jax.nn.sigmoid(logit) - batch["target_win"]
    variance = round_variance(parameters, batch)
    surprise = jnp.log(variance) + batch["round_margin"] ** 2 / variance  # of a normal distribution
    return jnp.mean(error**2 + 10 * win_error**2 + surprise), jnp.mean(error**2)
