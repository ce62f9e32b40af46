"""The sandbox is made differently for root and for others. Run as root, this repeats its tests as another."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

_CHECKOUT = Path(__file__).parents[3]
_NOBODY = 65534


def _way_in(*folders):
    """Mounts that let anybody reach these folders, in the command's own view of the files alone."""
    for folder in folders:
        if closed := next((above for above in folder.parents[::-1] if not above.stat().st_mode & 1), None):
            yield closed, folder


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_every_promise_holds_for_an_ordinary_user():
    ways = dict.fromkeys(_way_in(_CHECKOUT, Path(sys.base_prefix), Path(sys.prefix)))
    command = ["bwrap", "--dev-bind", "/", "/"]
    for closed in {closed for closed, _ in ways}:
        command += ["--perms", "0755", "--tmpfs", closed]
    for _, folder in ways:
        command += ["--dir", folder.parent, "--bind", folder, folder]
    command += ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups", "--inh-caps=-all"]
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, _NOBODY, _NOBODY)
        command += [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "no:cacheprovider",
            "--tb=short",
            "tests/bots/sandbox",
        ]
        environment = {"PATH": os.defpath, "HOME": home, "CI": "1"}
        command += ["--basetemp", f"{home}/tests"]
        done = subprocess.run(command, cwd=_CHECKOUT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
