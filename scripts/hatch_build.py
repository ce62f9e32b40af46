"""The build hook that compiles the native core whenever handfoot is installed or a wheel is built."""

import runpy
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

native = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("build_native.py"))))


class NativeCoreHook(BuildHookInterface):
    def dependencies(self) -> list[str]:
        """Ask for the C compiler that comes with Zig, but only on a machine that has no other."""
        return [] if native.system_compiler() else ["ziglang>=0.15,<0.16"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        compiler = native.system_compiler() or native.ZIG
        if version == "editable":
            native.build(compiler, native.LIBRARY)
            return
        self._folder = tempfile.TemporaryDirectory()  # removed when the hook is
        library = Path(self._folder.name, native.LIBRARY.name)
        native.build(compiler, library)
        build_data["force_include"][str(library)] = f"handfoot/native/{library.name}"
        # The library uses nothing of Python's, so one wheel serves every Python version.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
