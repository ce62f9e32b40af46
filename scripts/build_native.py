"""Compile the native core. Run as a script, this builds the library in the checkout.

It uses only the standard library, because the package's build hook calls it before anything is installed.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import zlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1] / "engine" / "handfoot" / "native"
SOURCES = PACKAGE / "src"
WINDOWS_LIBRARY, POSIX_LIBRARY = "handfoot.dll", "libhandfoot.so"
LIBRARY = PACKAGE / (WINDOWS_LIBRARY if sys.platform == "win32" else POSIX_LIBRARY)

# A seed must give the same results on every machine, so nothing here depends on the processor at hand, and
# floating-point operations are never fused. Zig would otherwise compile for this processor alone.
FLAGS = ["-std=c11", "-O3", "-ffp-contract=off", "-fno-math-errno", "-fPIC", "-shared"]
ZIG = [sys.executable, "-m", "ziglang", "cc", "-mcpu=baseline", "-g0"]
ZIG_TARGETS = {
    "win_amd64": "x86_64-windows-gnu",
    "macosx_11_0_arm64": "aarch64-macos.11.0",
    "macosx_11_0_x86_64": "x86_64-macos.11.0",
    "manylinux_2_17_x86_64": "x86_64-linux-gnu.2.17",
    "manylinux_2_17_aarch64": "aarch64-linux-gnu.2.17",
}
"""Zig's name for each system that has a wheel, by the wheel's platform tag."""
# These let one file's functions be inlined in another. Not every compiler and linker has them.
FASTER = ["-flto", "-fno-semantic-interposition"]
NO_COMPILER = 3  # the script's exit status


def can_build(compiler: list[str]) -> bool:
    """Return whether a command builds a small library. A compiler may lack the C headers or a linker."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <string.h>\nsize_t probe(const char *text) { return strlen(text); }\n")
        try:
            command = [*compiler, *FLAGS, source, "-o", Path(folder, "probe.so")]
            return subprocess.run(command, capture_output=True).returncode == 0
        except OSError:
            return False


@cache
def system_compiler() -> list[str] | None:
    """Return the command of a C compiler that works, trying $CC first, or None if there is none."""
    if sys.platform == "win32":
        return None  # its compilers want other flags, and their libraries may need further DLLs
    for command in (shlex.split(os.environ.get("CC", "")), ["cc"], ["gcc"], ["clang"]):
        if command:
            for compiler in ([*command, *FASTER], command):
                if can_build(compiler):
                    return compiler
    return None


def build(compiler: list[str], library: Path) -> None:
    """Compile every source. The library is replaced in one step, so running programs keep their copy."""
    headers = b"".join(path.read_bytes() for path in sorted(SOURCES.glob("*.h")))
    with tempfile.TemporaryDirectory(dir=library.parent, prefix=".build-") as folder:
        stamp, built = Path(folder, "checksum.c"), Path(folder, library.name)
        stamp.write_text(f"const unsigned hf_headers_checksum = {zlib.crc32(headers)}U;\n")
        caches = {"ZIG_GLOBAL_CACHE_DIR": folder, "ZIG_LOCAL_CACHE_DIR": folder}
        command = [*compiler, *FLAGS, *sorted(SOURCES.glob("*.c")), stamp, "-o", built, "-lm"]
        subprocess.run(command, check=True, env=caches | os.environ)
        built.replace(library)


def main() -> int:
    compiler = system_compiler()
    if not compiler:
        print("No C compiler was found. Installing handfoot builds the core without one.", file=sys.stderr)
        return NO_COMPILER
    try:
        build(compiler, LIBRARY)
    except subprocess.CalledProcessError:
        return 1  # the compiler has printed its errors
    return 0


if __name__ == "__main__":
    sys.exit(main())
