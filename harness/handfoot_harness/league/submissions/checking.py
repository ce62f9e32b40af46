"""Build and check the waiting submissions, oldest first, and one at a time for each team."""

import errno
import math
import os
import tempfile
from collections.abc import AsyncGenerator, Awaitable, Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

import trio

from handfoot_harness.bots.sandbox import SandboxError
from handfoot_harness.check import Step
from handfoot_harness.errors import HandfootError
from handfoot_harness.executors.workers import WorkerLostError, Workers
from handfoot_harness.league.db.submissions import (
    Submission,
    SubmissionStatus,
    check_log,
    count_waiting_before,
    submissions_by_ids,
    waiting_submissions,
)
from handfoot_harness.league.folder import League
from handfoot_harness.league.submissions.check_worker import check_in_worker
from handfoot_harness.league.submissions.lifecycle import LOG_LIMIT, accept_or_reject
from handfoot_harness.machine.event_loop import leaves
from handfoot_harness.machine.faults import is_disk_full, is_machine_fault
from handfoot_harness.messages import log
from handfoot_harness.printing import printable
from handfoot_harness.referee.arena import ArenaOptions
from handfoot_harness.store.database import Database

_LOOK_AGAIN_SECONDS: Final = 2
"""How often followers look for changes that the organiser's commands made in another process."""


@dataclass(frozen=True, slots=True)
class Progress:
    """This is the state of a submission's check, as its owner sees it."""

    submission: Submission
    log: str
    ahead: int
    """The number of earlier submissions whose checks are not over. It is 0 once this check starts."""


@dataclass
class Checker:
    """The checker works through the queue of waiting submissions."""

    league: League
    workers: Workers
    arena_options: ArenaOptions
    on_checked: Callable[[], Awaitable[None]]
    """This is awaited after each check, before its result is reported."""
    warnings: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """What unpacking left out of each waiting submission, for the log of its check."""
    _logs: dict[int, list[str]] = field(default_factory=dict)
    """The logs of the checks that are running, by submission id."""
    _busy_teams: set[int | None] = field(default_factory=set)
    _queue_changed: trio.Event = field(default_factory=trio.Event)
    _log_changed: dict[int, trio.Event] = field(default_factory=dict)

    def wake(self) -> None:
        """Tell the checker and its followers that a submission has joined or left the queue."""
        self._queue_changed.set()
        self._queue_changed = trio.Event()

    def is_checking(self, id: int) -> bool:
        return id in self._logs

    async def run(self) -> None:
        """Check submissions until cancelled. An interrupted check starts again when the league does."""
        async with trio.open_nursery() as nursery:
            while True:
                changed, busy_before = self._queue_changed, set(self._busy_teams)
                for submission in await self.league.query(waiting_submissions):
                    # A check that ended while the database was being read may still be listed.
                    is_free = submission.team not in self._busy_teams | busy_before
                    if is_free and len(self._logs) < self.league.settings.checks_at_once:
                        self._busy_teams.add(submission.team)
                        self._logs[submission.id], self._log_changed[submission.id] = [], trio.Event()
                        nursery.start_soon(self._check, submission)
                await changed.wait()

    async def progress(self, id: int) -> Progress:
        so_far = self._logs.get(id)
        progress = await self.league.query(_stored_progress, id)
        if (so_far := self._logs.get(id, so_far)) is None:
            return progress
        return Progress(
            replace(progress.submission, state=SubmissionStatus.WAITING, version=None), "".join(so_far), 0
        )

    async def follow(self, id: int) -> AsyncGenerator[Progress, None]:
        """Yield the progress at each change, with the whole log so far, until the check is over."""
        last = None
        while not last or last.submission.state is SubmissionStatus.WAITING:
            changed = self._log_changed.get(id, self._queue_changed)
            if (progress := await self.progress(id)) != last:
                yield (last := progress)
                continue
            with trio.move_on_after(_LOOK_AGAIN_SECONDS):
                await changed.wait()
            await trio.sleep(0.1)  # so that changes in quick succession are reported together

    async def _check(self, submission: Submission) -> None:
        lines, limit = self._logs[submission.id], self.league.settings.check_time
        passed = False
        with trio.move_on_after(limit) as waiting:
            try:
                passed = await self._build_and_check(submission, lines)
            except Exception as error:  # no submission may stop the league
                if _is_the_machines_fault(error):
                    waiting.deadline = math.inf
                    await self._retry_later(submission, error)
                    return
                log.warning("The check of submission %d failed unexpectedly.", submission.id, exc_info=True)
                cause = error if isinstance(error, HandfootError) else "The organiser's log has the cause."
                lines.append(f"\nThe check failed unexpectedly. {self._without_paths(str(cause))}\n")
        if waiting.cancelled_caught:
            lines.append(f"\nThe build and the check took more than this league's limit of {limit:,} s.\n")
        settled = await self.league.query(
            lambda database: accept_or_reject(
                database,
                submission,
                passed=passed,
                log="".join(lines),
                evaluator=self.league.settings.evaluator,
            )
        )
        outcome = f"is accepted as version {settled.version}" if settled.version else "is rejected"
        log.info("Submission %d, %s by %s, %s.", settled.id, settled.name, settled.owner, outcome)
        await self.on_checked()
        del self._logs[submission.id]
        self._log_changed.pop(submission.id).set()
        self._busy_teams.remove(submission.team)
        self.wake()

    async def _retry_later(self, submission: Submission, error: Exception) -> None:
        """Retry a submission later. It keeps its place, because the deadline may have passed."""
        log.warning("Submission %d must wait, and is tried again in a minute: %s", submission.id, error)
        del self._logs[submission.id]
        self._log_changed.pop(submission.id).set()
        self.wake()
        await trio.sleep(60)
        self._busy_teams.remove(submission.team)
        self.wake()

    async def _build_and_check(self, submission: Submission, lines: list[str]) -> bool:
        """Build and check a submission, and return whether it passed. The output goes into `lines`."""

        def append(text: str) -> None:
            lines.append(self._without_paths(text))
            self._log_changed[submission.id].set()
            self._log_changed[submission.id] = trio.Event()

        def on_step(step: Step) -> None:
            append("".join(f"{line}\n" for line in step.lines))

        bot, settings = self.league.copy_of(submission), self.league.settings
        append(f"Building and checking {bot.name}.\n")
        if not settings.evaluator:
            append("In this league, members' bots cannot use the evaluator.\n")
        checked, build_log = await check_in_worker(
            self.workers, self.arena_options, bot, settings.time, settings.rules, on_step
        )
        if build_log:
            append(f"\nThe build's log:\n{printable(build_log[-LOG_LIMIT // 4 :]).rstrip()}\n")
        for warning in self.warnings.pop(submission.id, ()):
            append(f"\n{warning}\n")
        append(f"\n{checked.conclusion}\n")
        # A full disk can cause any kind of error in a build or a bot, so look at the disk itself.
        for folder in (self.league.folder, Path(tempfile.gettempdir())):
            if not checked.passed and is_disk_full(folder):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))
        return checked.passed

    def _without_paths(self, text: str) -> str:
        return text.replace(f"{self.league.folder}/", "")


def _is_the_machines_fault(error: Exception) -> bool:
    return any(
        isinstance(cause, SandboxError | WorkerLostError) or is_machine_fault(cause)
        for cause in leaves(error)
    )


def _stored_progress(database: Database, id: int) -> Progress:
    (submission,) = submissions_by_ids(database, id)
    if submission.state is not SubmissionStatus.WAITING:
        return Progress(submission, check_log(database, submission), 0)
    ahead = count_waiting_before(database, id)
    return Progress(submission, "", ahead)
