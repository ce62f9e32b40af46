"""Decide whether bots need the sandbox because they are probably someone else's code."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Final

from handfoot_harness.bots.sandbox import SandboxLimits, choose_sandbox
from handfoot_harness.bots.sources import archives
from handfoot_harness.bots.sources.bot_argument import split_name, split_params
from handfoot_harness.bots.sources.git_revisions import split_revision
from handfoot_harness.errors import UsageError
from handfoot_harness.messages import log
from handfoot_harness.store import games
from handfoot_harness.store.games import GameStore

_LEAGUE_DATABASE: Final = "league.db"


def sandbox_for(
    bots: Iterable[str], *, sandbox: bool | SandboxLimits, build_network: bool, trust_bots: bool
) -> SandboxLimits | None:
    """Return the sandbox in which to play these BOT arguments under these flags, or None for no sandbox."""
    if sandbox and trust_bots:
        raise UsageError("--sandbox confines the bots, and --trust-bots does not. Choose one.")
    if not (sandbox or trust_bots) and (reason := next(filter(None, map(reason_to_distrust, bots)), None)):
        remark = f"{reason}, so the bots play in the sandbox. --trust-bots plays without it."
        log.warning(remark)
        sandbox = True
    return choose_sandbox(sandbox, build_network)


def reason_to_distrust(bot: str) -> str | None:
    """Say why a BOT argument is not taken for the user's own code, or return None if it is."""
    source = split_name(split_params(bot)[0])[1]
    written_path, revision = split_revision(source)
    with suppress(OSError, RuntimeError):  # copying the bot reports a path that cannot be used
        path = Path(written_path).expanduser()
        real = path.resolve(strict=revision is None)
        is_file = revision is not None or path.is_file()
        if is_file and any(each.name.lower().endswith(archives.SUFFIXES) for each in (path, real)):
            return f"{source} is an archive"
        for folder in real.parents:
            if (folder / _LEAGUE_DATABASE).is_file():
                return f"{source} is in a league's folder"
            if folder.name == "bots" and _is_sandboxed_run(folder.parent):
                return f"{source} is from a run that used the sandbox"
    return None


def _is_sandboxed_run(folder: Path) -> bool:
    if not (folder / games.FILE_NAME).is_file():
        return False
    with GameStore.open(folder) as store:
        stored = store.settings()
    return bool(stored.get("tuning", stored).get("run", {}).get("sandbox"))
