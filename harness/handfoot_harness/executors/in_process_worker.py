"""Supervise a worker that has bots inside it: kill it when a bot hangs, and decide who caused its death."""

import itertools
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Final

from handfoot import Reason
from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.executors import referee_tasks
from handfoot_harness.executors.referee_worker import BlockProgress, RefereeWorker
from handfoot_harness.executors.workers import MAX_ATTEMPTS, Worker, WorkerLostError, Workers
from handfoot_harness.model.games import GameEnded, TableEvent
from handfoot_harness.referee.base_arena import is_timeout_or_crash
from handfoot_harness.referee.call_log import CallInProgress, CallLog
from handfoot_harness.referee.in_process_arena import RecoveryArena
from handfoot_harness.referee.seat import Fault
from handfoot_harness.rpc.clock import PAUSE_SECONDS

# A bot that answers a little late is judged inside the worker, which saves starting a new one.
_GRACE_SECONDS: Final = 0.2
# These come from a user, a shutdown or the system's lack of memory, unless one game meets them every time.
_OUTSIDE_SIGNALS: Final = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
_LOSSES_FORGIVEN: Final = 2


class _PauseDetector:
    """Notices that the whole machine has stood still, which is no bot's fault, from a gap between checks."""

    def __init__(self) -> None:
        self._checked_at, self._has_paused = time.monotonic(), False

    def check(self) -> bool:
        """Return whether there has been a pause so far."""
        now = time.monotonic()
        self._has_paused |= now - self._checked_at > PAUSE_SECONDS
        self._checked_at = now
        return self._has_paused


class InProcessWorker(RefereeWorker):
    """Plays blocks with `--in-process`. A bot that hangs or ends the worker forfeits its table's games."""

    def __init__(
        self,
        workers: Workers,
        folder: Path,
        start_seconds: float,
        warn: Callable[[str, str], None],
        opened: ExitStack,
    ) -> None:
        """`folder` is made for the files that it shares with the worker, and `opened` closes them."""
        super().__init__(workers)
        self._start_seconds, self._warn = start_seconds, warn
        self._log_path, self._pipe_path = folder / "calls", folder / "output"
        folder.mkdir()
        os.mkfifo(self._pipe_path)
        self._pipe = os.open(self._pipe_path, os.O_RDONLY | os.O_NONBLOCK)
        opened.callback(os.close, self._pipe)
        self._log = CallLog(self._log_path)
        opened.callback(self._log.close)
        self._killed_in: CallInProgress | None = None
        self._pause = _PauseDetector()

    async def try_start(self, bot: BotCopy) -> int:
        """Load the bot or raise `BrokenBotError`. Return how many games it can play at once."""
        for losses in itertools.count():
            try:
                worker = await self._running_worker()
                task = partial(referee_tasks.try_start, bot)
                games_at_once: int = await worker.call(task, on_tick=self._check_worker)
                break
            except WorkerLostError as error:
                if arena := self._recovery_arena(error, losses):
                    await arena.start_or_raise(bot)
                if losses + 1 == MAX_ATTEMPTS:
                    raise
        return games_at_once

    async def _running_worker(self) -> Worker:
        worker = await super()._running_worker()
        self._pause = _PauseDetector()
        return worker

    def _opening_task(self) -> Callable[[], Any]:
        self._log.end_call()
        self._killed_in = None
        self._read_last_output()
        return partial(
            referee_tasks.open_in_process_arena, self._start_seconds, self._log_path, self._pipe_path
        )

    def _check_worker(self) -> None:
        self._pause.check()
        call = self._log.call_in_progress()
        if self._worker and call and time.monotonic() > call.deadline + _GRACE_SECONDS:
            self._killed_in = call
            self._worker.process.kill()

    def _on_update(self, progress: BlockProgress, update: Any) -> None:
        if isinstance(update, referee_tasks.BotWarning):
            self._warn(*update)
            return
        for event in update:
            if type(event) is GameEnded and is_timeout_or_crash(event.played) and self._pause.check():
                assert self._worker
                raise WorkerLostError(self._worker.process)  # so that new copies play the game again
            progress.on_event(event)

    async def _recover(self, error: WorkerLostError, progress: BlockProgress, with_moves: bool) -> None:
        arena = self._recovery_arena(error, progress.workers_lost)
        if arena is None:
            await super()._recover(error, progress, with_moves)
            return
        rest, events, sent = progress.rest(), list[TableEvent](), progress.events_of_table
        await replace(rest, games=rest.games[: rest.batch]).play_in(arena, events.append)
        for event in events[sent:]:
            if with_moves or sent or type(event) is GameEnded:
                progress.on_event(event)

    def _recovery_arena(self, error: WorkerLostError, losses_before: int) -> RecoveryArena | None:
        """If the worker's death is a bot's fault, return an arena in which it fails in the same call."""
        call = self._log.call_in_progress()
        if call is None or self._pause.check():
            return None
        crash = None if call == self._killed_in else Fault(Reason.CRASH, f"it {error.ending}")
        if crash and -(error.status or 0) in _OUTSIDE_SIGNALS and losses_before < _LOSSES_FORGIVEN:
            return None
        return RecoveryArena(self._start_seconds, self._warn, self._log, crash, self._read_last_output())

    def _read_last_output(self) -> bytes:
        """Return what a worker that has ended left unread in its pipe."""
        with suppress(BlockingIOError):
            return os.read(self._pipe, 2**20)
        return b""
