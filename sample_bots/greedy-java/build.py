"""Compiles the bot. Maven fetches the jars and generates the protocol's classes, unless vendor/ has both.

This is in Python because handfoot brings that to every system, and Windows has no `sh`.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

if Path("vendor").is_dir():
    for name in ("lib", "generated-sources"):
        shutil.copytree(Path("vendor", name), Path("target", name), dirs_exist_ok=True)
elif not (maven := shutil.which("mvn.cmd" if sys.platform == "win32" else "mvn")):
    sys.exit("It needs 'mvn', which is not on the PATH. Install Apache Maven (Debian: apt install maven).")
elif status := subprocess.call([maven, "--batch-mode", "--quiet", "generate-sources"]):
    sys.exit(status)

# Each system has its own separator for a class path, so bot.toml reads it from this file.
jars = sorted(jar.as_posix() for jar in Path("target/lib").glob("*.jar"))
class_path = os.pathsep.join(["target/classes", "src/main/resources", *jars])
Path("target/class-path").write_text(f'-cp "{class_path}"\n')

sources = [*Path("src/main/java").rglob("*.java"), *Path("target/generated-sources").rglob("*.java")]
options = ["--release", "17", "-encoding", "UTF-8", "@target/class-path", "-d", "target/classes"]
sys.exit(subprocess.call(["javac", *options, *sources]))
