"""Pack the starter bots that members download from the Join page.

If the league's builds have no network, an archive includes its dependencies. The league downloads those when
the archive is first requested.
"""

import math
import os
import subprocess
import zipfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.builds.toolchains import missing_program
from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.sources.manifest import read_manifest
from handfoot_harness.bots.sources.names import with_suffix
from handfoot_harness.bots.sources.samples import SAMPLES
from handfoot_harness.errors import HandfootError
from handfoot_harness.league.accounts.names import as_bot_name
from handfoot_harness.league.db.submissions import submissions_named, submissions_of_team, waiting_or_active
from handfoot_harness.league.db.users import User
from handfoot_harness.league.folder import League
from handfoot_harness.machine.scratch import scratch_folder
from handfoot_harness.messages import log
from handfoot_harness.starters.language import STARTERS, Language
from handfoot_harness.starters.writing import write_starter
from handfoot_harness.store.database import Database

STARTER_NAME: Final = "league-starter"
"""Every downloaded starter has this name, so it is replaced on submission. See `default_bot_name`."""

_DOWNLOAD_SECONDS: Final = 480
_RETRY_SECONDS: Final = 60


class StarterArchives:
    """This class makes one zip file for each language that the league can build, and caches it."""

    def __init__(self, league: League, *, offline_builds: bool) -> None:
        self.languages = [each for each in league.settings.starters if _has_toolchain(each, offline_builds)]
        self._folder, self._offline_builds = league.cache / "starters", offline_builds
        self._requests_in, self._requests_out = trio.open_memory_channel[tuple[Language, Path]](len(Language))
        self._suffix = f"-{version('handfoot')}{'-vendored' * offline_builds}.zip"
        self._packed: dict[Language, trio.Event] = {}
        self._retry_at: defaultdict[Language, float] = defaultdict(lambda: -math.inf)

    async def run(self) -> None:
        """Make the archives that `get` asks for, until cancelled. The work continues if a visitor leaves."""
        async with trio.open_nursery() as nursery:
            async for language, archive in self._requests_out:
                nursery.start_soon(self._pack, language, archive)

    async def get(self, language: Language) -> Path | None:
        """Return a starter's archive, after making it if needed. Return None if that failed."""
        archive = self._folder / f"{language}{self._suffix}"
        if not archive.exists() and trio.current_time() >= self._retry_at[language]:
            if language not in self._packed:
                self._packed[language] = trio.Event()
                self._requests_in.send_nowait((language, archive))
            await self._packed[language].wait()
        return archive if archive.exists() else None

    async def _pack(self, language: Language, archive: Path) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with scratch_folder(self._folder) as scratch:
                folder, draft = scratch / STARTER_NAME, scratch / archive.name
                await trio.to_thread.run_sync(write_starter, folder, language)
                if self._offline_builds and STARTERS[language].vendor:
                    await _download_dependencies(language, folder)
                await trio.to_thread.run_sync(_zip, folder, draft)
                draft.rename(archive)
        except (HandfootError, OSError) as error:
            log.warning("The %s starter could not be prepared. %s", language, error)
            self._retry_at[language] = trio.current_time() + _RETRY_SECONDS
        finally:
            self._packed.pop(language).set()


def python_example() -> str:
    """Return the Python starter's one source file, which is a complete bot."""
    starter = STARTERS[Language.PYTHON]
    return (SAMPLES / starter.sample / starter.strategy).read_text(encoding="utf-8")


def default_bot_name(database: Database, user: User) -> str:
    """Choose a name for a starter that was not renamed: that of the team's bot, or else of the team."""
    if own := [each for each in waiting_or_active(database) if each.team == user.team]:
        return own[-1].name
    if earlier := [each for each in submissions_of_team(database, user.team) if each.version]:
        return earlier[-1].name
    name = as_bot_name(user.team_name)
    if not name or name.lower().startswith(STARTER_NAME):
        return f"team-{user.team}"
    is_free = all(each.team == user.team for each in submissions_named(database, name))
    return name if is_free else with_suffix(name, str(user.team))


def _has_toolchain(language: Language, needs_vendoring: bool) -> bool:
    starter = STARTERS[language]
    programs = [*read_manifest(SAMPLES / starter.sample).needs, *starter.vendor[: int(needs_vendoring)]]
    return missing_program(programs) is None


async def _download_dependencies(language: Language, folder: Path) -> None:
    command = STARTERS[language].vendor
    with trio.move_on_after(_DOWNLOAD_SECONDS) as waiting:
        ended = await trio.run_process(
            ["nice", *command],
            cwd=folder,
            env=os.environ | {"npm_config_ignore_scripts": "true"},  # this runs outside the sandbox
            capture_stdout=True,
            stderr=subprocess.STDOUT,
            check=False,
            start_new_session=True,
        )
    if waiting.cancelled_caught:
        raise HandfootError(f"`{' '.join(command)}` took more than {_DOWNLOAD_SECONDS} s.")
    if ended.returncode:
        output = last_lines(ended.stdout.decode(errors="replace"), 10)
        raise HandfootError(f"`{' '.join(command)}` failed. It needs the network.\n{output}")


def _zip(folder: Path, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            trio.from_thread.check_cancelled()
            if path.is_file() and not path.is_relative_to(folder / "target"):  # Maven's own output
                archive.write(path, path.relative_to(folder.parent))
