"""This executor plays on a Dask cluster. Its workers get bots and blocks, and send back finished games."""

import asyncio
import logging
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any, Final, TypeVar

import dask
import trio
from distributed import Client, KilledWorker, LocalCluster

from handfoot_harness.bots.sources.copies import BotCopy
from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.executors import dask_worker
from handfoot_harness.executors.base import DEALS_IN_A_REMOTE_BLOCK, Block, WantsMoves, always
from handfoot_harness.machine.resources import require_open_files
from handfoot_harness.messages import log
from handfoot_harness.model.games import GameEnded, Listener
from handfoot_harness.referee.arena import ArenaOptions

_T = TypeVar("_T")
_CONNECT_SECONDS: Final = 10
_ATTEMPTS: Final = 5
_DISCONNECT_SECONDS: Final = 3
_COORDINATOR_FILES: Final = 48
_FILES_PER_LOCAL_WORKER: Final = 12


class DaskExecutor:
    """Submits each block as a Dask task, and sends a bot's files to a worker that lacks them."""

    def __init__(self, client: Client, session: dask_worker.ClusterSession, max_tables: int | None) -> None:
        self._client, self._session, self._max_tables = client, session, max_tables
        self._threads = 0
        self._sending: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)
        self._sent_at: dict[tuple[str, str], float] = {}

    @property
    def slots(self) -> int:
        """Return two for each thread, so that a worker has its next block at hand."""
        return self._max_tables or max(2 * self._threads, 1)

    def block_size(self, batch: int) -> int:
        return batch * max(DEALS_IN_A_REMOTE_BLOCK // batch, 1)

    async def try_start(self, bot: BotCopy, *, in_process: bool = False) -> int:
        return await self._compute(dask_worker.try_start, [bot], in_process)

    async def play(self, block: Block, listener: Listener, wants_moves: WantsMoves = always) -> None:
        games, fault = await self._compute(dask_worker.play, block.bots, block)
        for played in games:
            listener(GameEnded(played))
        if fault:
            raise fault

    async def _compute(
        self, task: Callable[..., _T | dask_worker.MissingBots], bots: Sequence[BotCopy], *arguments: object
    ) -> _T:
        """Run a task until it succeeds. Within each attempt, Dask also retries it if its worker is lost."""
        failures = 0
        while True:
            began = trio.current_time()
            try:
                result = await self._submit(task, self._session, bots, *arguments)
                if not isinstance(result, dask_worker.MissingBots):
                    return result
                for bot in bots:
                    if bot.hash in result.hashes:
                        await self._send(bot, result.worker, began)
            except (KilledWorker, dask_worker.ArenaClosedError, CancelledError, OSError) as error:
                if (failures := failures + 1) == _ATTEMPTS:
                    raise _failed(error) from None
            except HandfootError:
                raise
            except Exception as error:
                raise _failed(error) from None

    async def _submit(self, task: Callable[..., _T], *arguments: object) -> _T:
        # A partial, because Dask would look through the arguments for keys and collections of its own.
        future = self._client.submit(partial(task, *arguments), key=f"handfoot-{secrets.token_hex(8)}")
        done, token = trio.Event(), trio.lowlevel.current_trio_token()

        def on_done(_: object) -> None:
            with suppress(trio.RunFinishedError):
                token.run_sync_soon(done.set)

        future.add_done_callback(on_done)
        try:
            await done.wait()
            result: _T = await _in_thread(future.result)
            return result
        finally:
            future.release()

    async def _send(self, bot: BotCopy, address: str, missing_since: float) -> None:
        """Send a bot's files to a worker, unless another task has done so since they were missed."""
        async with self._sending[address]:
            if self._sent_at.get((address, bot.hash), -1) < missing_since:
                packed = await _in_thread(partial(dask_worker.pack, bot))
                await _in_thread(
                    partial(_run_on, self._client, [address], dask_worker.receive, bot.hash, packed)
                )
                self._sent_at[address, bot.hash] = trio.current_time()

    async def count_threads(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        """Keep the count of the cluster's threads up to date, as workers come and go."""
        before = None
        while True:
            try:
                self._threads = sum((await _in_thread(self._client.nthreads)).values())
            except Exception as error:
                raise _failed(error) from None
            if not self._threads and before != 0:
                log.warning("The cluster has no workers. Waiting for one to join.")
            if before is None:
                task_status.started()
            before = self._threads
            await trio.sleep(2)


def _failed(error: BaseException) -> HandfootError:
    return HandfootError(
        f"The cluster failed: {str(error) or type(error).__name__}\nFinished games are kept. Check that the "
        "scheduler is up, and that it and each worker have handfoot[cluster] "
        f"{dask_worker.VERSION}; then resume."
    )


async def _in_thread(work: Callable[[], _T]) -> _T:
    return await trio.to_thread.run_sync(work, abandon_on_cancel=True)


def _run_on(
    client: Client,
    workers: list[str] | None,
    function: Callable[..., None],
    *arguments: Any,
    seconds: float | None = None,
) -> None:
    """Call a function on these workers, or on all. It runs in a thread, so as not to block their loops."""
    client.run(asyncio.to_thread, function, *arguments, workers=workers, callback_timeout=seconds)


def _connect(address: str, workers: int, opened: ExitStack) -> Client:
    """Connect to a scheduler, or start a local cluster. Closing `opened` undoes that."""
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if address != "local":
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            opened.callback(_disconnect, client)
            return client
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"No Dask scheduler answers at {address}: {error}. "
                "Give --cluster local, or an address such as tls://HOST:8786."
            ) from None
    opened.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        security=True,  # a temporary TLS key, or any user of this machine could run code on the workers
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs=loopback,
        memory_limit=0,
        silence_logs=logging.CRITICAL,
        preload=["import os\nos.setpgrp()\n"],  # so that Ctrl-C reaches the coordinator alone
    )
    client = Client(opened.enter_context(cluster), set_as_default=False)
    opened.callback(_disconnect, client)
    return client


def _disconnect(client: Client) -> None:
    with suppress(TimeoutError):  # the scheduler is frozen
        client.close(timeout=_DISCONNECT_SECONDS)


@asynccontextmanager
async def open_cluster(
    address: str, options: ArenaOptions, *, local_workers: int, max_tables: int | None
) -> AsyncIterator[DaskExecutor]:
    """Yield the executor. `address` is a scheduler's, or `local` for a temporary cluster on this machine."""
    local_files = _FILES_PER_LOCAL_WORKER * local_workers if address == "local" else 0
    require_open_files(_COORDINATOR_FILES + local_files)
    session = dask_worker.ClusterSession(secrets.token_hex(8), options)
    opened = ExitStack()

    def end_session(client: Client) -> None:
        # A frozen worker never answers. One that is not told ends the session when it has been idle.
        with suppress(Exception):
            _run_on(client, None, dask_worker.end_session, session.id, seconds=_DISCONNECT_SECONDS)

    try:
        client = await trio.to_thread.run_sync(_connect, address, local_workers, opened)
        opened.callback(end_session, client)
        async with trio.open_nursery() as nursery:
            executor = DaskExecutor(client, session, max_tables)
            await nursery.start(executor.count_threads)
            yield executor
            nursery.cancel_scope.cancel()
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(opened.close)
