"""A bot that plays by the network that train.py has trained. It needs NumPy, but not JAX."""

from pathlib import Path

import numpy as np
from network import forward

from handfoot_bot import run
from handfoot_rl import bot_from_policy

WEIGHTS = dict(np.load(Path(__file__).with_name("weights.npz")))


def policy(seen):
    scores, _ = forward(np, WEIGHTS, seen["observation"][None], seen["action_mask"][None])
    return scores.argmax()


run(bot_from_policy(policy))
