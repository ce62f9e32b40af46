"""Start processes so that none outlives the referee, in the way of this operating system."""

import sys

if sys.platform == "win32":
    from handfoot_harness.bots.processes.windows import SupervisorClient, open_supervisor
else:
    from handfoot_harness.bots.processes.posix import SupervisorClient, open_supervisor

__all__ = ["SupervisorClient", "open_supervisor"]
