"""Run builds and bots in bubblewrap sandboxes. To turn this on, give `SandboxLimits` to `ArenaOptions`."""

from handfoot_harness.bots.sandbox.limits import SandboxError, SandboxLimits, choose_sandbox

__all__ = ["SandboxError", "SandboxLimits", "choose_sandbox"]
