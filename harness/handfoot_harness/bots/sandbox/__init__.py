"""Confining builds and bots with bubblewrap. Give a `SandboxLimits` to `ArenaOptions`."""

from handfoot_harness.bots.sandbox.limits import SandboxError, SandboxLimits, choose_sandbox

__all__ = ["SandboxError", "SandboxLimits", "choose_sandbox"]
