"""Starting bots and builds in sandboxes, on a machine where that is known to work."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots import python_env
from handfoot_harness.bots.output import last_lines
from handfoot_harness.bots.process import Launch, Process
from handfoot_harness.bots.sandbox import build_output, syscalls
from handfoot_harness.bots.sandbox.layout import (
    BOT,
    RELAY_PORT,
    SOCKET,
    SOURCE,
    Layout,
    SandboxSpec,
    can_change_user,
)
from handfoot_harness.bots.sandbox.limits import SandboxError, SandboxLimits
from handfoot_harness.bots.sandbox.monitor import ResourceMonitor
from handfoot_harness.bots.sandbox.runtimes import find_runtimes
from handfoot_harness.bots.supervisor_client import SupervisorClient
from handfoot_harness.machine_faults import is_machine_fault

_INSTALL: Final = (
    "Install bubblewrap 0.8 or later and libseccomp (Debian: apt install bubblewrap libseccomp2)."
)
_ALLOW_NAMESPACES: Final = (
    "It needs bubblewrap 0.8 or later, and the right to make namespaces. On Ubuntu, give bwrap an AppArmor "
    "profile that allows `userns`; elsewhere, check `sysctl user.max_user_namespaces`; in Docker, use "
    "--privileged."
)
_ALLOW_WATCHING: Final = "Run handfoot as an ordinary user, with a bwrap that is not setuid and a full /proc."
_PROBE_SECONDS: Final = 60
_UNREADABLE, _UNLIMITED, _NOT_RUN = 70, 71, 127
# One more process must be possible under a limit of 3, so others are not counted, and impossible under 1.
_PROBE: Final = f"""
import os, resource, sys
for path in sys.argv[1:]:
    if not os.access(path, os.R_OK):
        print(path, "cannot be read")
        sys.exit({_UNREADABLE})
def can_fork(limit):
    resource.setrlimit(resource.RLIMIT_NPROC, (limit, limit))
    try:
        return os.waitpid(os.fork() or os._exit(0), 0)
    except BlockingIOError:
        return None
if not can_fork(3) or can_fork(1):
    print("the kernel does not limit the processes of each sandbox")
    sys.exit({_UNLIMITED})
"""
_MAKE_READABLE: Final = (
    "Python and handfoot must lie outside hidden folders, and be readable by all (chmod a+rX)."
)
_CURES: Final = {
    _UNREADABLE: _MAKE_READABLE,
    _NOT_RUN: _MAKE_READABLE,
    _UNLIMITED: "Run handfoot as an ordinary user, on Linux 5.14 or later.",
}


_NEEDS_NETWORK: Final = re.compile(
    r"name resolution|resolve host|unknown ?host|EAI_AGAIN|ENOTFOUND|network is unreachable|dial tcp"
    r"|No matching distribution",
    re.IGNORECASE,
)
_BRING_DEPENDENCIES: Final = (
    "\n  In the sandbox a build has no network. Bring its dependencies along, as the README from "
    "`handfoot new` shows. In a league only the organiser can allow the network. Elsewhere, `check` and "
    "`match` take --build-network."
)


@dataclass(frozen=True, slots=True)
class BuildFailure:
    step: Launch
    how: str
    """In words that follow "the build"."""
    advice: str


class SandboxLauncher:
    def __init__(self, layout: Layout, supervisor_client: SupervisorClient, nursery: trio.Nursery) -> None:
        self.sandbox = layout.sandbox
        self.path = layout.runtimes.environment["PATH"]
        """Where programs are found inside."""
        self._layout, self._supervisor, self._nursery = layout, supervisor_client, nursery
        self._guards: set[ResourceMonitor] = set()

    async def start_bot(self, launch: Launch, socket: Path, token: str, *, tcp: bool) -> Process:
        """Of the launch's environment, only the PATH goes in. The socket must lie in a private folder."""
        socket.chmod(0o666)
        address = f"127.0.0.1:{RELAY_PORT}" if tcp else f"unix://{SOCKET}"
        cell = SandboxSpec(folder=launch.folder, socket=socket, relay=tcp)
        guard = await self._spawn(
            cell, launch, _inside(launch), HANDFOOT_ADDRESS=address, HANDFOOT_TOKEN=token
        )
        return guard.process

    async def build(self, steps: Sequence[Launch]) -> tuple[str, BuildFailure | None]:
        """Run the steps on a copy of their folder, which then replaces it. Returns the log too."""
        cell = SandboxSpec(folder=steps[0].folder, is_build=True, stays=True)
        await trio.to_thread.run_sync(build_output.make_readable, cell.folder)
        script = [f"cp -R {SOURCE}/. {BOT}"]
        inside = [replace(step, command=_inside(step)) for step in steps]
        for step in inside:
            script += [shlex.join(["printf", r"$ %s\n", str(step)]), f"(exec {step})"]
        guard = await self._spawn(cell, steps[-1], ("sh", "-ec", "\n".join(script)))
        try:
            how = await self._finish(guard, cell)
        finally:
            guard.process.kill()
        log = guard.process.take_output()
        if not how:
            return log, None
        last_begun = next((step for step in reversed(inside) if f"$ {step}\n" in log), inside[-1])
        was_offline = not self.sandbox.build_network and _NEEDS_NETWORK.search(log)
        return log, BuildFailure(last_begun, how, _BRING_DEPENDENCIES if was_offline else "")

    async def _finish(self, guard: ResourceMonitor, cell: SandboxSpec) -> str:
        with trio.move_on_after(self.sandbox.build_seconds) as waiting:
            root = await guard.finished()
        if waiting.cancelled_caught:
            return f"took more than the sandbox's {self.sandbox.build_seconds} s"
        if root is None:
            return guard.process.ending
        try:
            held = os.open(f"{root}{BOT}", os.O_PATH)  # it keeps the folder, once the sandbox has gone
            try:
                await guard.empty()
                source, limit = Path(f"/proc/self/fd/{held}"), self.sandbox.build_size_mib
                await trio.to_thread.run_sync(build_output.take_products, source, cell.folder, limit)
            finally:
                os.close(held)
        except build_output.TooLargeError as error:
            return str(error)
        except OSError as error:
            if is_machine_fault(error):
                raise
            return f"left files that could not be stored ({error.strerror})"
        return ""

    async def _spawn(
        self, cell: SandboxSpec, launch: Launch, command: Sequence[str], **variables: str
    ) -> ResourceMonitor:
        path = [_moved(entry, launch.folder) for entry in launch.environment["PATH"].split(os.pathsep)]
        environment = self._layout.environment(cell) | variables | {"PATH": os.pathsep.join(path)}
        process = await self._supervisor.spawn(
            Launch(self._layout.command(cell, command), Path("/"), environment)
        )
        process.launch, process.wrappers = Launch(_inside(launch), BOT, environment), 2
        guard = ResourceMonitor(process, cell, self._layout, self._guards)
        self._nursery.start_soon(guard.watch)
        return guard

    async def probe(self) -> None:
        """Raises `SandboxError` unless a sandbox works now."""
        folder = self._supervisor.scratch / "probe"
        folder.mkdir(parents=True, exist_ok=True)
        build_output.make_readable(folder)
        command = (sys.executable, "-I", "-S", "-c", _PROBE, *map(str, python_env.kit_paths().values()))
        launch = Launch(command, folder, {"PATH": self.path})
        guard = await self._spawn(SandboxSpec(folder=folder, stays=True), launch, command)
        process = guard.process
        try:
            with trio.fail_after(_PROBE_SECONDS):
                root = await guard.finished()
            if root is None:
                said = last_lines(process.take_output(), 3) or f"its test {process.ending}"
                raise _unusable(said, _CURES.get(process.status or 0, _ALLOW_NAMESPACES))
            guard.rehearse(root)
        except (OSError, trio.TooSlowError) as error:
            raise _unusable(
                f"it cannot be watched ({str(error) or 'no sign of it'})", _ALLOW_WATCHING
            ) from None
        finally:
            process.kill()


@asynccontextmanager
async def open_sandbox_launcher(
    sandbox: SandboxLimits | None, supervisor_client: SupervisorClient, cache: Path
) -> AsyncIterator[SandboxLauncher | None]:
    """Raises `SandboxError` unless the sandbox, if there is one, really works."""
    if sandbox is None:
        yield None
        return
    layout = await _find_layout(
        replace(sandbox, hidden=(*sandbox.hidden, cache, supervisor_client.scratch)), supervisor_client
    )
    async with trio.open_nursery() as nursery:
        launcher = SandboxLauncher(layout, supervisor_client, nursery)
        await launcher.probe()
        yield launcher
        nursery.cancel_scope.cancel()


async def _find_layout(sandbox: SandboxLimits, supervisor_client: SupervisorClient) -> Layout:
    if not sys.platform.startswith("linux"):
        raise _unusable("it needs Linux", "Use a Linux machine, or a virtual one.")
    if not (bubblewrap := shutil.which("bwrap")):
        raise _unusable("bubblewrap's `bwrap` is not on the PATH", _INSTALL)
    for folder in sandbox.runtimes:
        if not os.path.isdir(folder):
            raise _unusable(f"{folder} is not a folder", "Take it out of the sandbox's runtimes.")
    try:
        syscalls.write_filter(bot_filter := supervisor_client.scratch / "bot-syscalls", for_build=False)
        syscalls.write_filter(build_filter := supervisor_client.scratch / "build-syscalls", for_build=True)
        syscalls.write_futex_filter(futex_filter := supervisor_client.scratch / "futex-syscalls")
    except OSError as error:
        raise _unusable(str(error), _INSTALL) from None
    runtimes = await trio.to_thread.run_sync(find_runtimes, sandbox.runtimes, abandon_on_cancel=True)
    filters = (bot_filter, build_filter, futex_filter)
    return Layout(sandbox, os.path.abspath(bubblewrap), *filters, runtimes, can_change_user())


def _unusable(cause: str, cure: str) -> SandboxError:
    return SandboxError(f"The sandbox does not work here: {cause.rstrip('.')}.\n{cure}")


def _inside(launch: Launch) -> tuple[str, ...]:
    return (_moved(launch.command[0], launch.folder), *launch.command[1:])


def _moved(path: str, folder: Path) -> str:
    return str(BOT / Path(path).relative_to(folder)) if Path(path).is_relative_to(folder) else path
