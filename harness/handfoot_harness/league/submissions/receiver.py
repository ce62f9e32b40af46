"""Receive uploads, from both the gRPC API and the web form."""

import re
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import AsyncIterable, Callable
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.builds.builder import Builder
from handfoot_harness.bots.sources.archives import SUFFIXES
from handfoot_harness.bots.sources.names import name_from
from handfoot_harness.league.accounts.names import check_bot_name
from handfoot_harness.league.db.submissions import (
    Submission,
    SubmissionStatus,
    submissions_named,
    submissions_of_team,
)
from handfoot_harness.league.db.users import User
from handfoot_harness.league.errors import ErrorCode, RefusedError
from handfoot_harness.league.folder import INCOMING, League
from handfoot_harness.league.settings import MIB
from handfoot_harness.league.submissions.lifecycle import claim_name, count_upload, enqueue
from handfoot_harness.league.submissions.same_version import is_same_version
from handfoot_harness.league.submissions.starter_archives import STARTER_NAME, default_bot_name
from handfoot_harness.league.submissions.unpacking import sync_path, unpack_upload

_SILENCE_SECONDS: Final = 60
_UPLOAD_SECONDS: Final = 1800
_UPLOADS_AT_ONCE_PER_TEAM: Final = 3
_UNPACKING_AT_ONCE: Final = 2
_SPARE_DISK: Final = 256 * MIB


class UploadReceiver:
    """The receiver stores uploads, and calls `on_arrival` for each new submission.

    A league has only one, in the process that holds its lock.
    """

    def __init__(
        self, league: League, builder: Builder, on_arrival: Callable[[Submission, tuple[str, ...]], None]
    ) -> None:
        self._league, self._builder, self._on_arrival = league, builder, on_arrival
        self._uploading: Counter[int] = Counter()
        self._sizes: dict[str, int] = {}
        self._unpacking = trio.CapacityLimiter(_UNPACKING_AT_ONCE)
        # Many uploads arrive together at a deadline. With a thread for each, pages would wait for them all.
        self._admitting, self._writing = trio.Lock(), trio.CapacityLimiter(1)
        self._incoming = league.folder / INCOMING
        self.unpacking_count = 0
        """The number of uploads that have arrived completely, but are not in the database yet."""
        self.store_lock = trio.Lock()
        """While it is held and `unpacking_count` is 0, the database lists every needed copy."""
        shutil.rmtree(self._incoming, ignore_errors=True)
        self._incoming.mkdir(exist_ok=True)

    async def receive(
        self,
        user: User,
        file_name: str,
        bot_name: str,
        chunks: AsyncIterable[bytes],
        size: int | None = None,
        *,
        drop_ignored: bool = False,
    ) -> tuple[Submission, bool]:
        """Store an upload, and return its submission together with whether that is new.

        `drop_ignored` is for an archive that `handfoot submit` did not pack, and so may hold private files.
        Raises `RefusedError`, if possible before reading the first chunk.
        """
        file_name = _safe_file_name(file_name)
        self.check_size(size or 0)
        if self._uploading[user.team] >= _UPLOADS_AT_ONCE_PER_TEAM:
            raise RefusedError(
                ErrorCode.RATE_LIMITED,
                f"You have {_UPLOADS_AT_ONCE_PER_TEAM} uploads in progress. Wait for one to end.",
            )
        self._uploading[user.team] += 1
        try:
            bot_name = await self._in_place_of_starter_name(user, bot_name)
            async with self._admitting:
                await self._admit(user, bot_name)
            with tempfile.TemporaryDirectory(dir=self._incoming) as scratch:
                file = Path(scratch, file_name)
                await self._save(chunks, file, size)
                return await self._unpack_and_enqueue(user, file, bot_name, time.time(), drop_ignored)
        except OSError as error:
            raise _no_room(error.strerror or "an error") from None
        finally:
            self._uploading[user.team] -= 1

    def check_size(self, size: int) -> None:
        if size > self._league.settings.archive_limits.packed:
            raise RefusedError(
                ErrorCode.TOO_LARGE,
                f"The upload is larger than this league's limit of {self._league.settings.upload_mib:,} MiB. "
                "Pack the archive again without the files that the bot does not need, "
                "or list them under `exclude` in bot.toml and use `handfoot submit`.",
            )

    async def _in_place_of_starter_name(self, user: User, name: str) -> str:
        # A browser saves a second download under a longer name, such as "league-starter (1).py".
        return (
            await self._league.query(default_bot_name, user)
            if name.lower().startswith(STARTER_NAME)
            else name
        )

    async def _admit(self, user: User, bot_name: str) -> None:
        """Raise `RefusedError` if the user may not upload now, or not under this name."""
        league, settings = self._league, self._league.settings
        if bot_name:
            check_bot_name(bot_name)
            await league.query(claim_name, user, bot_name, settings.bots_per_user)
        # The ladder must still have room for its games when uploads have none.
        if shutil.disk_usage(league.folder).free < 2 * settings.archive_limits.unpacked + _SPARE_DISK:
            raise _no_room("its disk is nearly full")
        own = await league.query(submissions_of_team, user.team)
        kept = {each.hash for each in own if each.state is not SubmissionStatus.REJECTED}
        if await trio.to_thread.run_sync(sum, map(self._size, kept)) >= settings.stored_mib * MIB:
            raise RefusedError(
                ErrorCode.FAILED_PRECONDITION,
                f"Your versions have reached this league's limit of {settings.stored_mib:,} MiB for each "
                "team. Ask the organiser to raise stored_mib.",
            )
        await league.query(count_upload, user, settings.uploads_per_hour)

    def _size(self, hash: str) -> int:
        if hash not in self._sizes:
            self._sizes[hash] = sum(path.lstat().st_size for path in (self._league.bots / hash).rglob("*"))
        return self._sizes[hash]

    async def _save(self, chunks: AsyncIterable[bytes], file: Path, size: int | None) -> None:
        give_up, received = trio.current_time() + _UPLOAD_SECONDS, 0
        with file.open("wb") as content, trio.move_on_after(_SILENCE_SECONDS) as waiting:
            async for chunk in chunks:
                self.check_size(received := received + len(chunk))
                await trio.to_thread.run_sync(content.write, chunk, limiter=self._writing)
                waiting.deadline = min(trio.current_time() + _SILENCE_SECONDS, give_up)
        if waiting.cancelled_caught:
            raise RefusedError(
                ErrorCode.INVALID_ARGUMENT,
                f"The upload stalled for {_SILENCE_SECONDS} s, or took over {_UPLOAD_SECONDS // 60} min. "
                "Try again.",
            )
        if size not in (None, received):
            raise RefusedError(
                ErrorCode.INVALID_ARGUMENT, f"{received:,} of {size:,} bytes arrived. Try again."
            )

    async def _unpack_and_enqueue(
        self, user: User, file: Path, name: str, received_at: float, drop_ignored: bool
    ) -> tuple[Submission, bool]:
        """Unpack a received file, and queue it for its check."""
        league, settings = self._league, self._league.settings
        self.unpacking_count += 1
        try:
            async with self.store_lock:
                pass
            async with self._unpacking:
                copy = await unpack_upload(
                    file, name, league.bots, settings.archive_limits, drop_ignored=drop_ignored
                )
            await trio.to_thread.run_sync(sync_path, league.bots)
            name = await self._in_place_of_starter_name(user, copy.name)
            digest = copy.hash
            for each in await league.query(submissions_named, name):
                is_current = each.state is SubmissionStatus.ACTIVE and each.team == user.team
                if is_current and await is_same_version(self._builder, league.copy_of(each), copy):
                    digest = each.hash
            submission, is_new = await league.query(
                enqueue, user, name, digest, received_at, settings.bots_per_user
            )
        finally:
            self.unpacking_count -= 1
        if is_new:
            self._on_arrival(submission, copy.warnings)
        return submission, is_new


def _safe_file_name(written: str) -> str:
    name = re.split(r"[/\\]", written)[-1]
    for suffix in (*SUFFIXES, ".py"):
        if name.lower().endswith(suffix):
            return name_from(name[: -len(suffix)]) + suffix
    raise RefusedError(
        ErrorCode.INVALID_ARGUMENT,
        f"{name[:60]!r} is not a bot. Send one .py file, or a .zip or .tar.gz of a folder with a bot.toml.",
    )


def _no_room(cause: str) -> RefusedError:
    return RefusedError(
        ErrorCode.FAILED_PRECONDITION, f"The league cannot store the upload: {cause}. Tell the organiser."
    )
