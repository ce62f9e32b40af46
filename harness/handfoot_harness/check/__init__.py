"""This package tests a bot in any language on each part of the protocol."""

from handfoot_harness.check.runner import check_bot
from handfoot_harness.check.steps import CheckReport, Step, Verdict

__all__ = ["CheckReport", "Step", "Verdict", "check_bot"]
