import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from handfoot_harness.bots.processes import supervisor
from tests.commands import require, wait_until


def test_every_session_gets_the_niceness_although_linux_refuses_changes_that_come_together(tmp_path):
    require(Path("/proc/self/autogroup").exists(), "a kernel with autogroups")
    niceness = max(os.nice(0), 3)
    unprivileged = ["setpriv", "--bounding-set=-sys_admin"] if os.geteuid() == 0 else []
    command = [*unprivileged, sys.executable, "-I", supervisor.__file__, tmp_path / "scratch", str(niceness)]
    ours, theirs = socket.socketpair()
    with theirs, subprocess.Popen(command, stdin=theirs), ours, ours.makefile() as replies:
        for number in range(4):
            request = {"id": number, "command": ["sleep", "600"], "folder": "/", "environment": {}}
            socket.send_fds(ours, [json.dumps(request).encode() + b"\n"], [2])
        groups = [Path(f"/proc/{json.loads(replies.readline())['pid']}/autogroup") for _ in range(4)]
        wait_until(lambda: all(group.read_text().endswith(f"nice {niceness}\n") for group in groups))
