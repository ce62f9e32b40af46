"""Delete rejected uploads, and the builds of versions that have left the ladder."""

import shutil
from collections.abc import Callable
from typing import Final

import trio

from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.league.db.challenges import unfinished_challenges
from handfoot_harness.league.db.milestones import unfinished_attempts
from handfoot_harness.league.db.submissions import SubmissionStatus, all_submissions
from handfoot_harness.league.folder import League
from handfoot_harness.league.submissions.receiver import UploadReceiver

_PAUSE_SECONDS: Final = 3


async def clean_up_regularly(
    league: League, receiver: UploadReceiver, builder: Builder, is_playing: Callable[[int], bool]
) -> None:
    """Delete what is no longer needed, until cancelled. The files of accepted versions are kept.

    `is_playing` says whether a submission is in a game or in its check.
    """
    forgotten: set[int] = set()
    while True:
        await trio.sleep(_PAUSE_SECONDS)
        async with receiver.store_lock:
            if receiver.unpacking_count:
                continue
            rows = [(each.id, each.hash, each.state) for each in await league.query(all_submissions)]
            needed = {each.version.id for each in await league.query(unfinished_attempts)}
            for challenge in await league.query(unfinished_challenges):
                needed |= {each.id for each in (challenge.own, challenge.rival) if each}
            live = {
                hash
                for id, hash, state in rows
                if state in (SubmissionStatus.WAITING, SubmissionStatus.ACTIVE)
                or id in needed
                or is_playing(id)
            }
            for id, hash, _ in rows:
                if hash in live:
                    forgotten.discard(id)  # a new milestone has a replaced version built again
                elif id not in forgotten and not is_playing(id):
                    await builder.forget(hash)
                    forgotten.add(id)
            kept = live | {hash for _, hash, state in rows if state != SubmissionStatus.REJECTED}
            await trio.to_thread.run_sync(_remove_others, league, kept)


def _remove_others(league: League, kept: set[str]) -> None:
    """Delete the copies that are not in `kept`. Each is renamed first, so none is seen half deleted."""
    for copy in list(league.bots.iterdir()):
        if copy.name not in kept:
            renamed = copy if copy.name.startswith(".") else copy.rename(copy.with_name(f".{copy.name}"))
            shutil.rmtree(renamed, ignore_errors=True)
