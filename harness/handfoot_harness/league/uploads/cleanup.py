"""Freeing the disk of rejected uploads, and of the builds of versions that have left the ladder."""

import shutil
from collections.abc import Callable
from typing import Final

import trio

from handfoot_harness.bots.builds import Builder
from handfoot_harness.league.db.submissions import SubmissionStatus, all_submissions
from handfoot_harness.league.folder import League
from handfoot_harness.league.uploads.receiver import UploadReceiver

_PAUSE_SECONDS: Final = 3


async def clean_up_regularly(
    league: League, receiver: UploadReceiver, builder: Builder, is_playing: Callable[[int], bool]
) -> None:
    """`is_playing` says whether a submission is at a table or in its check. An accepted one's files stay."""
    swept: set[int] = set()
    while True:
        await trio.sleep(_PAUSE_SECONDS)
        async with receiver.store_lock:
            if receiver.in_hand:
                continue
            rows = [(each.id, each.hash, each.state) for each in await league.ask(all_submissions)]
            live = {
                hash
                for id, hash, state in rows
                if state in (SubmissionStatus.WAITING, SubmissionStatus.ACTIVE) or is_playing(id)
            }
            for id, hash, _ in rows:
                if id not in swept and hash not in live and not is_playing(id):
                    await builder.forget(hash)
                    swept.add(id)
            kept = live | {hash for _, hash, state in rows if state != SubmissionStatus.REJECTED}
            await trio.to_thread.run_sync(_remove_others, league, kept)


def _remove_others(league: League, kept: set[str]) -> None:
    """A copy loses its name first, so that none is ever found half removed."""
    for copy in list(league.bots.iterdir()):
        if copy.name not in kept:
            doomed = copy if copy.name.startswith(".") else copy.rename(copy.with_name(f".{copy.name}"))
            shutil.rmtree(doomed, ignore_errors=True)
