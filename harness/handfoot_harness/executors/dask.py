"""A Dask cluster as a venue. Workers get bots and blocks, and send back games; they store nothing."""

import asyncio
import logging
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Final, TypeVar

import dask
import trio
from distributed import Client, KilledWorker, LocalCluster

from handfoot_harness.bots.copies import BotCopy
from handfoot_harness.errors import HandfootError, UsageError
from handfoot_harness.executors import dask_worker
from handfoot_harness.executors.base import Block
from handfoot_harness.machine import require_open_files
from handfoot_harness.model.games import GameEnded, Listener
from handfoot_harness.referee.arena import ArenaOptions, ignore
from handfoot_harness.rpc.bridge import Bridge, open_bridge

_T = TypeVar("_T")
_DEALS_IN_A_BLOCK: Final = 8
_CONNECT_SECONDS: Final = 10
_ATTEMPTS: Final = 5
_LEAVE_SECONDS: Final = 3
_COORDINATOR_FILES: Final = 48
_FILES_PER_LOCAL_WORKER: Final = 12


class DaskExecutor:
    def __init__(
        self, client: Client, visit: dask_worker.ClusterSession, bridge: Bridge, most_tables: int | None
    ) -> None:
        self.bridge = bridge
        self._client, self._visit, self._most_tables = client, visit, most_tables
        self._threads = 0
        self._sending: defaultdict[str, trio.Lock] = defaultdict(trio.Lock)
        self._sent_at: dict[tuple[str, str], float] = {}

    @property
    def slots(self) -> int:
        """Two for each thread, so that a worker has its next block at hand."""
        return self._most_tables or max(2 * self._threads, 1)

    def block_size(self, batch: int) -> int:
        return batch * max(_DEALS_IN_A_BLOCK // batch, 1)

    async def try_start(self, bot: BotCopy) -> int:
        return await self._compute(dask_worker.try_start, [bot])

    async def play(self, block: Block, listener: Listener) -> None:
        for played in await self._compute(dask_worker.play, block.bots, block):
            listener(GameEnded(played))

    async def _compute(
        self, task: Callable[..., _T | dask_worker.MissingBots], bots: Sequence[BotCopy], *arguments: object
    ) -> _T:
        """Dask itself gives a lost worker's task to another, a few times."""
        failures = 0
        while True:
            began = trio.current_time()
            try:
                result = await self._submit(task, self._visit, bots, *arguments)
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

    async def _send(self, bot: BotCopy, address: str, lacked_since: float) -> None:
        async with self._sending[address]:
            if self._sent_at.get((address, bot.hash), -1) < lacked_since:
                packed = await _in_thread(partial(dask_worker.pack, bot))
                await _in_thread(
                    partial(_run_on, self._client, [address], dask_worker.receive, bot.hash, packed)
                )
                self._sent_at[address, bot.hash] = trio.current_time()

    async def count_threads(
        self, notify: Callable[[str], None], task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED
    ) -> None:
        """Workers come and go."""
        before = None
        while True:
            try:
                self._threads = sum((await _in_thread(self._client.nthreads)).values())
            except Exception as error:
                raise _failed(error) from None
            if not self._threads and before != 0:
                notify("The cluster has no workers. Waiting for one to join.")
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
    """In a thread there, as the worker's event loop must go on."""
    client.run(asyncio.to_thread, function, *arguments, workers=workers, callback_timeout=seconds)


def _connect(address: str, workers: int, opened: ExitStack) -> Client:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if address != "local":
        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            opened.callback(_disconnect, client)
            return client
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"No Dask scheduler answers at {address}: {error}. "
                "Give --cluster local, or an address such as tcp://HOST:8786."
            ) from None
    opened.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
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
        client.close(timeout=_LEAVE_SECONDS)


@asynccontextmanager
async def open_cluster(
    address: str, options: ArenaOptions, *, local_workers: int, most_tables: int | None
) -> AsyncIterator[DaskExecutor]:
    """`address` is a scheduler's, or `local` for a cluster of this machine alone that ends with the block."""
    local_files = _FILES_PER_LOCAL_WORKER * local_workers if address == "local" else 0
    require_open_files(_COORDINATOR_FILES + local_files)
    visit = dask_worker.ClusterSession(secrets.token_hex(8), replace(options, notify=ignore))
    opened = ExitStack()

    def leave(client: Client) -> None:
        # A frozen worker never answers. One that is not told leaves once it has been idle for a while.
        with suppress(Exception):
            _run_on(client, None, dask_worker.leave, visit.id, seconds=_LEAVE_SECONDS)

    try:
        client = await trio.to_thread.run_sync(_connect, address, local_workers, opened)
        opened.callback(leave, client)
        async with open_bridge() as bridge, trio.open_nursery() as nursery:
            executor = DaskExecutor(client, visit, bridge, most_tables)
            await nursery.start(executor.count_threads, options.notify)
            yield executor
            nursery.cancel_scope.cancel()
    finally:
        with trio.CancelScope(shield=True):
            await trio.to_thread.run_sync(opened.close)
