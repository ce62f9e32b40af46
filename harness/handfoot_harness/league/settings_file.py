"""Notice changes to league.toml while the league runs."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.errors import UsageError
from handfoot_harness.league.settings import FILE_NAME, LeagueSettings, read_settings
from handfoot_harness.messages import log

_POLL_SECONDS: Final = 1


async def follow_settings(folder: Path, apply: Callable[[LeagueSettings], Awaitable[None]]) -> None:
    """Pass each new state of league.toml to `apply`, until cancelled. A wrong file changes nothing."""

    async def read() -> bytes:
        with suppress(OSError):
            return await trio.Path(folder, FILE_NAME).read_bytes()
        return b""

    last_text = None
    while True:
        text = await read()
        await trio.sleep(_POLL_SECONDS)
        if text == last_text or text != await read():  # an editor may still be writing it
            continue
        last_text = text
        try:
            await apply(await trio.to_thread.run_sync(read_settings, folder))
        except UsageError as error:
            log.warning("The milestones stay as they were. %s", error)
