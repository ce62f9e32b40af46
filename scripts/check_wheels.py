"""Check that each wheel's library suits its tag, and needs only what that system always has."""

import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pefile
from macholib import mach_o
from macholib.MachO import MachO

MACOS_11 = 11 << 16


def linux_problems(wheel: Path, platform: str) -> list[str]:
    command = [sys.executable, "-m", "auditwheel", "show", "--json", wheel]
    found = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["overall_tag"]
    _, *needed, processor = found.split("_", 3)
    _, *allowed, wanted = platform.split("_", 3)
    fits = (
        found.startswith("manylinux") and processor == wanted and [*map(int, needed)] <= [*map(int, allowed)]
    )
    return [] if fits else [f"auditwheel gives it the tag {found}"]


def macos_problems(library: Path, platform: str) -> list[str]:
    (header,) = MachO(library).headers
    commands = {load.cmd: command for load, command, _ in header.commands}
    problems = [f"it needs {name}" for _, _, name in header.walkRelocatables() if "/libSystem." not in name]
    if not platform.endswith(mach_o.CPU_TYPE_NAMES[header.header.cputype].lower()):
        problems.append("it is for another processor")
    if commands[mach_o.LC_BUILD_VERSION].minos > MACOS_11:
        problems.append("it needs a later macOS")
    if platform.endswith("arm64") and mach_o.LC_CODE_SIGNATURE not in commands:
        problems.append("it has no signature, without which these Macs load nothing")
    return problems


def windows_problems(library: Path) -> list[str]:
    image = pefile.PE(data=library.read_bytes())
    imports = [entry.dll.decode().lower() for entry in image.DIRECTORY_ENTRY_IMPORT]
    problems = [f"it needs {name}" for name in imports if not name.startswith(("kernel32", "api-ms-win-"))]
    if pefile.MACHINE_TYPE[image.FILE_HEADER.Machine] != "IMAGE_FILE_MACHINE_AMD64":
        problems.append("it is for another processor")
    return problems


def problems_of(wheel: Path) -> list[str]:
    platform = wheel.stem.rpartition("-")[2]
    with zipfile.ZipFile(wheel) as packed, tempfile.TemporaryDirectory() as folder:
        (name,) = (name for name in packed.namelist() if name.endswith((".so", ".dll")))
        library = Path(packed.extract(name, folder))
        if platform.startswith("macosx"):
            return macos_problems(library, platform)
        return windows_problems(library) if platform.startswith("win") else linux_problems(wheel, platform)


if __name__ == "__main__":
    found = [f"{wheel}: {problem}" for wheel in sys.argv[1:] for problem in problems_of(Path(wheel))]
    sys.exit("\n".join(found) or None)
