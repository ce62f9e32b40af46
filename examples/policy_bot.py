"""A policy function as a bot. Try it with: handfoot match examples/policy_bot.py random"""

import numpy as np

from handfoot import ACTIONS, Kind
from handfoot_bot import run
from handfoot_rl import FIELDS, Observation, bot_from_policy

DISCARDS = np.array([action.kind is Kind.DISCARD for action in ACTIONS])
LIKING = np.array([action.kind in (Kind.TAKE, Kind.MELD, Kind.ADD, Kind.RED, Kind.YES) for action in ACTIONS])


def policy(seen: Observation) -> int:
    """Stands in for a trained model: it scores all 97 actions, and picks the best legal one."""
    scores = np.where(LIKING, 100.0, -100.0)
    scores[DISCARDS] = np.arange(15) / 100 - seen["observation"][FIELDS["hand"]]  # lone cards, threes first
    return int(np.argmax(np.where(seen["action_mask"], scores, -np.inf)))


run(bot_from_policy(policy))
