"""The build hook that compiles the native core whenever handfoot is installed or a wheel is built."""

import os
import runpy
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

native = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("build_native.py"))))

OTHER_PLATFORM = os.environ.get("HANDFOOT_WHEEL_PLATFORM")
"""build_wheels.py sets this to the tag of the system to build for."""


class NativeCoreHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        """Ask for the C compiler that comes with Zig, but only on a machine that has no other."""
        return [] if native.system_compiler() else ["ziglang>=0.15,<0.16"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if OTHER_PLATFORM:
            compiler = [*native.ZIG, "-target", native.ZIG_TARGETS[OTHER_PLATFORM]]
        else:
            compiler = native.system_compiler() or native.ZIG
        if version == "editable":
            native.build(compiler, native.LIBRARY)
            return
        platform = OTHER_PLATFORM or sysconfig.get_platform().replace("-", "_").replace(".", "_")
        name = native.WINDOWS_LIBRARY if platform.startswith("win") else native.POSIX_LIBRARY
        self._folder = tempfile.TemporaryDirectory()  # removed when the hook is
        library = Path(self._folder.name, name)
        native.build(compiler, library)
        build_data["force_include"][str(library)] = f"handfoot/native/{name}"
        # The library uses nothing of Python's, so one wheel serves every Python version.
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
