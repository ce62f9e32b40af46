"""From a bot's copy to a program that can be started. A build runs once for each content hash."""

import hashlib
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots import python_env
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.bots.manifest import Manifest, read_manifest
from handfoot_harness.bots.output import last_lines
from handfoot_harness.bots.process import Launch
from handfoot_harness.bots.sandbox.confinement import Confinement
from handfoot_harness.bots.sandbox.products import make_readable
from handfoot_harness.bots.toolchains import missing_program
from handfoot_harness.bots.warden import Warden
from handfoot_harness.errors import BrokenBotError
from handfoot_harness.locks import try_to_lock

BUILD_SECONDS: Final = 1800
_LARGEST_SCRIPT: Final = 2**20


@dataclass(frozen=True, slots=True)
class Program:
    launch: Launch
    manifest: Manifest
    build_log: str = ""


def cache_folder() -> Path:
    if chosen := os.environ.get("HANDFOOT_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")).absolute() / "handfoot"


class Builder:
    """`say` gets a line for the user when a build starts."""

    def __init__(
        self, warden: Warden, cache: Path, say: Callable[[str], None], confinement: Confinement | None = None
    ) -> None:
        self._warden, self._say, self._confinement = warden, say, confinement
        # Each kind has its own cache, so that none passes for a build that was made under stricter terms.
        kind = "builds"
        if confinement:
            kind = "sandbox-builds-online" if confinement.sandbox.build_network else "sandbox-builds"
        self._builds = cache / kind
        self._path = confinement.path if confinement else os.environ.get("PATH", os.defpath)
        self._programs: dict[str, Program] = {}
        self._locks: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)

    async def program(self, bot: BotCopy) -> Program:
        """Raises `BrokenBotError` if it cannot be built."""
        async with self._locks[bot.hash]:
            if bot.hash not in self._programs:
                self._programs[bot.hash] = await self._prepare(bot)
        return self._programs[bot.hash]

    async def forget(self, hash: str) -> None:
        """Remove what was made of a bot. For a cache that no other process uses."""

        def remove() -> None:
            for made in sorted(self._builds.glob(f"{hash[:32]}*"), key=Path.is_dir):  # its log goes first
                shutil.rmtree(made, ignore_errors=True) if made.is_dir() else made.unlink()
            shutil.rmtree(self._warden.scratch / "bots" / hash[:16], ignore_errors=True)

        async with self._locks[hash]:
            self._programs.pop(hash, None)
            await trio.to_thread.run_sync(remove)

    async def _prepare(self, bot: BotCopy) -> Program:
        manifest = read_manifest(bot.folder, shown_as=bot.name)
        log = ""
        if manifest.build or (bot.folder / python_env.REQUIREMENTS).is_file():
            folder = self._builds / _build_key(bot, manifest)
            log = await self._build_once(bot, manifest, folder)
        else:
            # A bot may write beside its files, so it never runs in the copy that the run keeps.
            folder = self._warden.scratch / "bots" / bot.hash[:16]
            await trio.to_thread.run_sync(_lay_out, bot, manifest, folder)
            if self._confinement:
                await trio.to_thread.run_sync(make_readable, folder)
        launch = _launch(manifest.run, folder, self._path)
        if missing := missing_program(launch.command[:1], launch.environment["PATH"]):
            raise BrokenBotError(f"{bot.name} cannot start: {missing}\n  command: {launch}")
        return Program(launch, manifest, log)

    async def _build_once(self, bot: BotCopy, manifest: Manifest, folder: Path) -> str:
        """In its final place, as virtual environments cannot be moved. The log marks a finished build."""
        finished = folder.with_suffix(".log")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            while not try_to_lock(lock):
                await trio.sleep(0.1)
            if not (finished.exists() and folder.exists()):
                finished.unlink(missing_ok=True)
                log = await self._build(bot, manifest, folder)
                finished.write_text(log, encoding="utf-8")
        return finished.read_text(encoding="utf-8")

    async def _build(self, bot: BotCopy, manifest: Manifest, folder: Path) -> str:
        await trio.to_thread.run_sync(_lay_out, bot, manifest, folder)
        build = _launch(manifest.build, folder, self._path)
        programs = [*manifest.needs, *build.command[:1]]
        if missing := missing_program(programs, build.environment["PATH"]):
            raise BrokenBotError(f"{bot.name} cannot be built: {missing}")
        self._say(f"Building {bot.name}, once for this version.")
        if steps := [_launch(command, folder, self._path) for command in python_env.setup_commands(folder)]:
            python_env.add_kit(folder)
        steps += [build] if manifest.build else []
        if self._confinement:
            return await _run_confined(self._confinement, bot, steps)
        return "".join([await self._run(bot, step) for step in steps])

    async def _run(self, bot: BotCopy, launch: Launch) -> str:
        process = await self._warden.spawn(launch)
        try:
            with trio.move_on_after(BUILD_SECONDS):
                await process.ended.wait()
        finally:
            process.kill()
        output = process.take_output()
        if process.status != 0:
            ending = process.ending or f"took more than {BUILD_SECONDS} s"
            raise BrokenBotError(broken(f"{bot.name} cannot be built: the build {ending}.", launch, output))
        return f"$ {launch}\n{output}"


async def _run_confined(confinement: Confinement, bot: BotCopy, steps: Sequence[Launch]) -> str:
    log, failure = await confinement.build(steps)
    if failure:
        await trio.to_thread.run_sync(shutil.rmtree, steps[0].folder, True)
        headline = f"{bot.name} cannot be built: the build {failure.how}."
        raise BrokenBotError(f"{broken(headline, failure.step, log)}{failure.advice}")
    return log


def broken(headline: str, launch: Launch, output: str) -> str:
    """The message for a bot that cannot be built or started."""
    lines = [f"  | {line}" for line in last_lines(output, 30).splitlines()]
    log = ["  the end of its log:", *lines] if lines else ["  its log is empty"]
    return "\n".join([headline, f"  command: {launch}", *log])


def _build_key(bot: BotCopy, manifest: Manifest) -> str:
    """A build that involves Python holds only for this interpreter and this kit."""
    if (bot.folder / python_env.REQUIREMENTS).is_file() or manifest.build[0] in ("python", "python3"):
        python = repr((sys.executable, sys.version, python_env.kit_paths()))
        return f"{bot.hash[:32]}-{hashlib.sha256(python.encode()).hexdigest()[:8]}"
    return bot.hash[:32]


def _lay_out(bot: BotCopy, manifest: Manifest, folder: Path) -> None:
    """Copy the files, and mend what Windows and zip files do to scripts: CRLF, and no run bit."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(bot.folder, folder, symlinks=True)
    # The hash ignores run bits, so they must not decide what can be run.
    for path in folder.rglob("*"):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                if file.read(4).startswith((b"#!", b"\x7fELF")):
                    path.chmod(0o755)
    for word in (*manifest.run, *manifest.build):
        path = Path(os.path.realpath(folder / word))
        if not (os.path.isfile(path) and path.is_relative_to(folder.resolve())):
            continue
        path.chmod(0o755)
        if path.stat().st_size <= _LARGEST_SCRIPT:
            content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
            if (content.startswith(b"#!") or path.suffix == ".sh") and b"\0" not in content:
                path.write_bytes(content.replace(b"\r\n", b"\n"))


def _launch(command: Sequence[str], folder: Path, path: str) -> Launch:
    python = python_env.interpreter(folder)
    words = list(command)
    if words and words[0] in ("python", "python3"):
        words[0] = python
    environment = {  # sudo and some job runners leave the whole command line, with its seed, in a variable
        name: value
        for name, value in os.environ.items()
        if not (name.startswith("HANDFOOT_") or "--seed" in value)
    }
    environment["PATH"] = os.pathsep.join([os.path.dirname(python), path])
    environment["PYTHONUNBUFFERED"] = "1"  # so that what a bot prints lands under the game that it came from
    environment["PWD"] = str(folder)
    if words and "/" not in words[0] and os.path.isfile(folder / words[0]):
        words[0] = words[0] if shutil.which(words[0], path=environment["PATH"]) else f"./{words[0]}"
    return Launch(tuple(words), folder, environment)
