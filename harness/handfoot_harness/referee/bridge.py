"""The former place of `rpc.bridge`, until its last users have moved."""

from handfoot_harness.rpc.bridge import *  # noqa: F403
