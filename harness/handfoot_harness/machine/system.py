"""Use the operating system's services under one set of names, whichever system it is.

`posix.py` and `windows.py` each define them all. Starting and stopping programs is in `bots/processes/`.
"""

import sys

if sys.platform == "win32":
    from handfoot_harness.machine.windows import *  # noqa: F403
else:
    from handfoot_harness.machine.posix import *  # noqa: F403
