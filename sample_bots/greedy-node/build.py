"""Installs the packages, unless node_modules/ came along and has them all.

This is in Python because handfoot brings that to every system, and Windows has no `sh`.
"""

import shutil
import subprocess
import sys

npm = shutil.which("npm.cmd" if sys.platform == "win32" else "npm") or "npm"
if subprocess.run([npm, "ls", "--all", "--omit=dev"], capture_output=True).returncode:
    sys.exit(subprocess.call([npm, "ci", "--omit=dev", "--no-audit", "--no-fund"]))
