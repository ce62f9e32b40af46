"""The policy network. It runs on JAX arrays in training, and on NumPy arrays in the bot."""

import numpy as np

from handfoot import ACTIONS, NATURALS
from handfoot_rl import FIELDS, OBSERVATION_SIZE

# The rules treat all ranks alike, so one small layer serves all eleven. That makes learning much quicker.
RANK_FIELDS = [
    "hand",
    "pile",
    "pile_top",
    "unseen",
    "our_naturals",
    "our_wilds",
    "their_naturals",
    "their_wilds",
]
RANK_INPUTS = np.array([[FIELDS[name].start + rank.number for name in RANK_FIELDS] for rank in NATURALS])
RANK_ACTIONS = [action.number for rank in NATURALS for action in ACTIONS if action.card == rank]
OTHER_ACTIONS = [action.number for action in ACTIONS if action.number not in RANK_ACTIONS]
ACTION_ORDER = np.argsort(RANK_ACTIONS + OTHER_ACTIONS)

LAYERS = {
    "table": (OBSERVATION_SIZE, 64),
    "hidden": (64, 64),
    "context": (64, 24),
    "rank": (len(RANK_FIELDS), 24),
    "rank_out": (24, len(RANK_ACTIONS) // len(NATURALS)),
    "other_out": (64, len(OTHER_ACTIONS)),
    "value_out": (64, 1),
}


def new_weights(rng):
    """Return random weights. The last row of each layer is its bias."""
    return {
        name: rng.normal(0, 0.01 if name.endswith("_out") else inputs**-0.5, (inputs + 1, outputs)).astype(
            "f4"
        )
        for name, (inputs, outputs) in LAYERS.items()
    }


def forward(xp, weights, observations, masks):
    """Return a score for each action, and each position's value. `xp` is `numpy` or `jax.numpy`."""

    def layer(name, inputs):
        return inputs @ weights[name][:-1] + weights[name][-1]

    table = xp.maximum(layer("hidden", xp.maximum(layer("table", observations), 0)), 0)
    ranks = xp.maximum(layer("rank", 4 * observations[:, RANK_INPUTS]) + layer("context", table)[:, None], 0)
    scores = xp.concatenate([layer("rank_out", ranks).reshape(len(table), -1), layer("other_out", table)], 1)
    return xp.where(masks, scores[:, ACTION_ORDER], -1e9), layer("value_out", table)[:, 0]
