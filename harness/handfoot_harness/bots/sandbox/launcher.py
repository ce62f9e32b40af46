"""Check that sandboxes work on this machine, and start bots and builds in them."""

import io
import os
import re
import secrets
import shlex
import shutil
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

import trio

from handfoot_bot.internal import GUARD_VARIABLE, LIST_VARIABLE, VALUES_VARIABLE
from handfoot_harness.bots.builds import python_env
from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.processes.process import Launch, Process
from handfoot_harness.bots.processes.supervisor_client import SupervisorClient
from handfoot_harness.bots.sandbox import build_output, syscalls
from handfoot_harness.bots.sandbox.evaluator import NO_EVALUATOR_VARIABLE, WEIGHTS_VARIABLE
from handfoot_harness.bots.sandbox.layout import (
    BOT,
    INITIAL_CACHE,
    PROGRESS,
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
from handfoot_harness.machine.faults import is_machine_fault

_INSTALL: Final = (
    "Install bubblewrap 0.8 or later and libseccomp (Debian: apt install bubblewrap libseccomp2)."
)
_ALLOW_NAMESPACES: Final = (
    "It needs bubblewrap 0.8 or later, and permission to make namespaces. On Ubuntu, give bwrap an AppArmor "
    "profile that allows `userns`; elsewhere, check `sysctl user.max_user_namespaces`; in Docker, use "
    "--privileged."
)
_ALLOW_MONITORING: Final = "Run handfoot as an ordinary user, with a full /proc and a non-setuid bwrap."
_PASSED_VARIABLES: Final = (
    VALUES_VARIABLE,
    LIST_VARIABLE,
    GUARD_VARIABLE,
    NO_EVALUATOR_VARIABLE,
    WEIGHTS_VARIABLE,
)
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
_ADVICE: Final = {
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
    """Says which step of a sandboxed build failed, and how."""

    step: Launch
    how: str
    """Completes a sentence that starts with "the build"."""
    advice: str


class SandboxLauncher:
    """Starts bots and builds, each in a sandbox of its own. `open_sandbox_launcher` makes one."""

    def __init__(self, layout: Layout, supervisor_client: SupervisorClient, nursery: trio.Nursery) -> None:
        self.sandbox = layout.sandbox
        self.path = layout.runtimes.environment["PATH"]
        """The PATH inside a sandbox."""
        self._layout, self._supervisor, self._nursery = layout, supervisor_client, nursery
        self._monitors: set[ResourceMonitor] = set()

    async def start_bot(self, launch: Launch, socket: Path, token: str, *, tcp: bool) -> Process:
        """Start a bot in a sandbox. `socket` must be in a private folder.

        Of the launch's environment, the bot gets only the PATH and `_PASSED_VARIABLES`.
        """
        socket.chmod(0o666)
        address = f"127.0.0.1:{RELAY_PORT}" if tcp else f"unix://{SOCKET}"
        spec = SandboxSpec(folder=launch.folder, socket=socket, relay=tcp)
        monitor = await self._spawn(
            spec, launch, _command_inside(launch), HANDFOOT_ADDRESS=address, HANDFOOT_TOKEN=token
        )
        return monitor.process

    async def start_alone(self, launch: Launch) -> Process:
        """Start a bot in a sandbox that has no way to the referee."""
        return (await self._spawn(SandboxSpec(folder=launch.folder), launch, _command_inside(launch))).process

    async def build(
        self, steps: Sequence[Launch], *, cache: Path | None = None
    ) -> tuple[str, BuildFailure | None]:
        """Run the steps on a copy of their folder, which then replaces it. Return the log and any failure.

        The build's ~/.cache starts as a copy of `cache`.
        """
        await trio.to_thread.run_sync(build_output.make_readable, steps[0].folder)
        script = [f"cp -R {SOURCE}/. {BOT}"]
        if cache:  # build tools compare the times of files, so those are kept
            script.append(f"cp -RP --preserve=timestamps {INITIAL_CACHE} ~/.cache")
        inside = [replace(step, command=_command_inside(step)) for step in steps]
        for step in inside:
            announce = shlex.join(["printf", r"$ %s\n", str(step)])
            script += [f"printf . >{PROGRESS}", announce, f"(exec {step})"]
        with _named_pipe(self._supervisor.scratch) as (progress, reader):
            spec = SandboxSpec(
                folder=steps[0].folder,
                is_build=True,
                waits_after_success=True,
                progress=progress,
                initial_cache=cache,
            )
            monitor = await self._spawn(spec, steps[-1], ("sh", "-ec", "\n".join(script)))
            try:
                how = await self._finish(monitor, spec)
            finally:
                monitor.process.kill()
            steps_begun = len(reader.read(len(steps)) or b"")
        log = monitor.process.take_output()
        if not how:
            return log, None
        last_begun = inside[steps_begun - 1]
        # Build tools report a missing network only in their own words. This adds advice, and nothing else.
        was_offline = not self.sandbox.build_network and _NEEDS_NETWORK.search(log)
        return log, BuildFailure(last_begun, how, _BRING_DEPENDENCIES if was_offline else "")

    async def _finish(self, monitor: ResourceMonitor, spec: SandboxSpec) -> str:
        """Wait for a build and copy its files out. Return how it failed, or "" if it succeeded."""
        with trio.move_on_after(self.sandbox.build_seconds) as waiting:
            root = await monitor.finished()
        if waiting.cancelled_caught:
            return f"took more than the sandbox's {self.sandbox.build_seconds} s"
        if root is None:
            return monitor.process.ending
        try:
            held = os.open(f"{root}{BOT}", os.O_PATH)  # this keeps the folder after the sandbox ends
            try:
                await monitor.kill_all()
                source, limit = Path(f"/proc/self/fd/{held}"), self.sandbox.build_size_mib
                await trio.to_thread.run_sync(build_output.copy_out, source, spec.folder, limit)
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
        self, spec: SandboxSpec, launch: Launch, command: Sequence[str], **variables: str
    ) -> ResourceMonitor:
        path = [_path_inside(entry, launch.folder) for entry in launch.environment["PATH"].split(os.pathsep)]
        variables |= {name: text for name, text in launch.environment.items() if name in _PASSED_VARIABLES}
        spec = replace(spec, hides_evaluator=NO_EVALUATOR_VARIABLE in variables)
        environment = self._layout.environment(spec) | variables | {"PATH": os.pathsep.join(path)}
        process = await self._supervisor.spawn(
            Launch(self._layout.command(spec, command), Path("/"), environment)
        )
        process.launch, process.wrappers = Launch(_command_inside(launch), BOT, environment), 2
        monitor = ResourceMonitor(process, spec, self._layout, self._monitors)
        self._nursery.start_soon(monitor.watch)
        return monitor

    async def probe(self) -> None:
        """Start a test sandbox, and raise `SandboxError` if it does not work."""
        folder = self._supervisor.scratch / "probe"
        folder.mkdir(parents=True, exist_ok=True)
        build_output.make_readable(folder)
        command = (sys.executable, "-I", "-S", "-c", _PROBE, *map(str, python_env.kit_paths().values()))
        launch = Launch(command, folder, {"PATH": self.path})
        monitor = await self._spawn(SandboxSpec(folder=folder, waits_after_success=True), launch, command)
        process = monitor.process
        try:
            with trio.fail_after(_PROBE_SECONDS):
                root = await monitor.finished()
            if root is None:
                cause = last_lines(process.take_output(), 3) or f"its test {process.ending}"
                raise _unusable(cause, _ADVICE.get(process.status or 0, _ALLOW_NAMESPACES))
            monitor.check_permissions(root)
        except (OSError, trio.TooSlowError) as error:
            raise _unusable(
                f"it cannot be monitored ({str(error) or 'it did not respond'})", _ALLOW_MONITORING
            ) from None
        finally:
            process.kill()


@asynccontextmanager
async def open_sandbox_launcher(
    sandbox: SandboxLimits | None, supervisor_client: SupervisorClient, cache: Path
) -> AsyncIterator[SandboxLauncher | None]:
    """Yield a launcher, or None without limits. Raise `SandboxError` if sandboxes do not work here."""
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


@contextmanager
def _named_pipe(folder: Path) -> Iterator[tuple[Path, io.FileIO]]:
    """Yield the path of a new pipe that any user may write to, and a reader that never blocks."""
    path = folder / f"pipe-{secrets.token_hex(8)}"
    os.mkfifo(path)
    try:
        path.chmod(0o622)
        with io.FileIO(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as reader:
            yield path, reader
    finally:
        path.unlink(missing_ok=True)


def _unusable(cause: str, advice: str) -> SandboxError:
    return SandboxError(
        f"The sandbox does not work here: {cause.rstrip('.')}.\n{advice}\n"
        "If you trust the bots' authors with this machine and its files, --trust-bots plays without it."
    )


def _command_inside(launch: Launch) -> tuple[str, ...]:
    return (_path_inside(launch.command[0], launch.folder), *launch.command[1:])


def _path_inside(path: str, folder: Path) -> str:
    return str(BOT / Path(path).relative_to(folder)) if Path(path).is_relative_to(folder) else path
