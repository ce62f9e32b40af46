"""Confining builds and bots with bubblewrap. Give a `Sandbox` to `ArenaOptions`."""

from handfoot_harness.bots.sandbox.limits import Sandbox, SandboxError, choose_sandbox

__all__ = ["Sandbox", "SandboxError", "choose_sandbox"]
