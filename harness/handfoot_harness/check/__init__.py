"""Putting a bot in any language through each part of the protocol."""

from handfoot_harness.check.runner import check_bot
from handfoot_harness.check.steps import CheckReport, Step, Verdict

__all__ = ["CheckReport", "Step", "Verdict", "check_bot"]
