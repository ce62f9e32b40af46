"""The former place of `model.games`, until its last users have moved."""

from handfoot_harness.model.games import *  # noqa: F403
