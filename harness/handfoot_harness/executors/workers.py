"""Run Python functions in worker processes on this machine.

A worker is a new interpreter that imports only what it is sent, so a script needs no `__main__` guard.
The supervisor starts it, so neither it nor its children outlive this process, however that ends.
Most callers need only `map_in_workers`. `open_workers` gives single workers, for more control.
"""

import itertools
import os
import secrets
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Final, TypeVar

import trio

from handfoot_harness.bots.processes.output import last_lines
from handfoot_harness.bots.processes.process import Launch, Process
from handfoot_harness.bots.processes.supervisor_client import SupervisorClient, open_supervisor
from handfoot_harness.errors import HandfootError
from handfoot_harness.executors.worker_main import LENGTH, SECRETS_VARIABLE, MessageKind, decode, encode
from handfoot_harness.machine import local_sockets
from handfoot_harness.machine.resources import worker_limit
from handfoot_harness.machine.scratch import SCRATCH_VARIABLE

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

MAX_ATTEMPTS: Final = 5
"""How often a piece of work is tried before the loss of its worker is reported."""
TICK_SECONDS: Final = 0.05
_EXIT_SECONDS: Final = 1.5
_ITEMS_AHEAD_PER_WORKER: Final = 16
_NUMBERS: Final = itertools.count()
_PROGRAM: Final = "from handfoot_harness.executors.worker_main import main; main()"


class WorkerLostError(HandfootError):
    """A worker ended before its call returned."""

    def __init__(self, process: Process) -> None:
        self.status, self.ending = process.status, process.ending
        lines = "".join(f"\n  | {line}" for line in last_lines(process.take_output()).splitlines())
        super().__init__(f"A worker process {process.ending}. What was finished is kept.{lines}")

    def __reduce__(self) -> tuple[type[HandfootError], tuple[object, ...]]:
        return HandfootError, self.args


class Worker:
    """One worker process. It takes one call at a time."""

    def __init__(self, process: Process, channel: trio.socket.SocketType) -> None:
        self.process, self._channel = process, channel
        self.is_usable = True
        self._unread = bytearray()

    async def call(
        self,
        function: Callable[[], Any],
        on_update: Callable[[Any], None] = lambda _: None,
        on_tick: Callable[[], Callable[[], None] | None] = lambda: None,
    ) -> Any:
        """Call a picklable function in the worker, and return or raise what it does. It may be async.

        `on_update` gets what the function passes to `worker_main.send_update`. `on_tick` is called every
        `TICK_SECONDS`, and may return a function for the worker to run at once on a second thread.
        A worker that dies raises `WorkerLostError`. A call that is cancelled kills its worker.
        """
        request = encode(MessageKind.CALL, function)
        try:
            await self._send(request)
            kind, value = await self._await_reply(on_update, on_tick)
        except BaseException:
            self.kill()
            raise
        if kind is MessageKind.ERROR:
            raise value
        return value

    def kill(self) -> None:
        self.close()
        self.process.kill()

    def close(self) -> None:
        """Let an idle worker exit by itself."""
        self.is_usable = False
        self._channel.close()

    async def _await_reply(
        self, on_update: Callable[[Any], None], on_tick: Callable[[], Callable[[], None] | None]
    ) -> tuple[MessageKind, Any]:
        while True:
            with trio.move_on_after(TICK_SECONDS):
                while True:
                    kind, value = await self._receive()
                    if kind is not MessageKind.UPDATE:
                        return kind, value
                    on_update(value)
            # A worker that has stopped reading must not stop the ticks. Side calls are too small to be split.
            if side_call := on_tick():
                with trio.move_on_after(TICK_SECONDS):
                    await self._send(encode(MessageKind.SIDE_CALL, side_call))

    async def _send(self, data: bytes) -> None:
        with suppress(ConnectionError):  # `_receive` reports the loss, after any last updates
            unsent = memoryview(data)
            while unsent:
                unsent = unsent[await self._channel.send(unsent) :]

    async def _receive(self) -> tuple[MessageKind, Any]:
        unread = self._unread
        while len(unread) < LENGTH.size or len(unread) < (end := LENGTH.size + LENGTH.unpack_from(unread)[0]):
            try:
                data = await self._channel.recv(2**16)
            except ConnectionError:
                data = b""
            if not data:
                self.process.kill()
                await self.process.ended.wait()
                raise WorkerLostError(self.process)
            unread += data
        message = unread[LENGTH.size : end]
        del unread[:end]
        return decode(message)


async def admit(listener: socket.socket, secret: bytes, reply: bytes) -> trio.socket.SocketType:
    """Return the first connection that sends `secret`, after sending it `reply`. Others delay nothing."""
    admitted: list[trio.socket.SocketType] = []

    async def check(channel: trio.socket.SocketType) -> None:
        with ExitStack() as refusal, suppress(ConnectionError):
            refusal.enter_context(channel)
            sent = b""
            while len(sent) < len(secret) and (data := await channel.recv(len(secret) - len(sent))):
                sent += data
            if secrets.compare_digest(sent, secret):
                await channel.send(reply)
                admitted.append(channel)
                refusal.pop_all()
                nursery.cancel_scope.cancel()

    listener.setblocking(False)
    async with trio.open_nursery() as nursery:
        while True:
            await trio.lowlevel.wait_readable(listener)
            with suppress(BlockingIOError, ConnectionError):  # that client has gone already
                connection = local_sockets.without_delay(listener.accept()[0])
                nursery.start_soon(check, trio.socket.from_stdlib_socket(connection))
    return admitted[0]


class Workers:
    """Starts workers, and closes those that are left in the end. `open_workers` makes one."""

    def __init__(self, supervisor: SupervisorClient) -> None:
        self.supervisor = supervisor
        self._started: list[Worker] = []

    async def start(self) -> Worker:
        """Start a worker. Raise `WorkerLostError` if it ends before it connects."""
        scratch = self.supervisor.scratch
        path = scratch / f"worker-{next(_NUMBERS)}"
        theirs, ours = secrets.token_hex(16), secrets.token_hex(16)
        listener, address = local_sockets.listen(path)
        # -P keeps the user's files off the import path. A worker that is killed cannot remove its own
        # temporary folders, so it makes them inside ours.
        command = (sys.executable, "-P", "-u", "-c", _PROGRAM, address)
        variables = {SCRATCH_VARIABLE: str(scratch), SECRETS_VARIABLE: f"{theirs} {ours}"}
        with listener:
            process = await self.supervisor.spawn(Launch(command, Path.cwd(), os.environ | variables))
            try:
                with trio.CancelScope() as while_alive:
                    process.on_end = while_alive.cancel
                    if not process.ended.is_set():
                        channel = await admit(listener, theirs.encode(), ours.encode())
                        worker = Worker(process, channel)
                        self._started = [worker, *(each for each in self._started if each.is_usable)]
                        return worker
                raise WorkerLostError(process)
            except BaseException:
                process.kill()
                raise
            finally:
                path.unlink(missing_ok=True)

    def close_all(self) -> list[Process]:
        """Let every worker exit, and return their processes."""
        for worker in self._started:
            worker.close()
        return [worker.process for worker in self._started]


class LazyWorker:
    """This is one worker, which starts when it is first needed and takes its calls in turn."""

    def __init__(self, workers: Workers, prepare: Callable[[], object] | None = None) -> None:
        self._workers, self._prepare, self._turn = workers, prepare, trio.Lock()
        self._worker: Worker | None = None

    async def call(self, function: Callable[[], _Result]) -> tuple[_Result, float]:
        """Return the function's result, and the CPU seconds that it took."""
        async with self._turn:
            if not (self._worker and self._worker.is_usable):
                self._worker = await self._workers.start()
                if self._prepare:
                    await self._worker.call(self._prepare)
            result, seconds = await self._worker.call(partial(_timed, function))
            return result, seconds


def _timed(function: Callable[[], _Result]) -> tuple[_Result, float]:
    began = time.process_time()
    return function(), time.process_time() - began


@asynccontextmanager
async def close_workers(workers: Workers) -> AsyncIterator[Workers]:
    """When the block ends, give the workers a moment to exit. Their supervisor kills those that do not."""
    try:
        yield workers
    finally:
        processes = workers.close_all()
    with trio.move_on_after(_EXIT_SECONDS):
        for process in processes:
            await process.ended.wait()


@asynccontextmanager
async def open_workers() -> AsyncIterator[Workers]:
    """Yield a way to start workers. When the block ends, so have they and all their children."""
    async with open_supervisor() as supervisor, close_workers(Workers(supervisor)) as workers:
        yield workers


async def map_in_workers(
    function: Callable[[_Item], _Result],
    items: Iterable[_Item],
    on_result: Callable[[_Result], object],
    jobs: int | None = None,
) -> None:
    """Call `function` for each item on every core, and give `on_result` the results in the items' order.

    The function must be importable, or a `partial` of one that is. Items are taken only as they are needed.
    If a worker dies, its item goes to a new one. An exception from the function is raised here.
    """
    jobs = jobs or worker_limit()
    numbered = enumerate(items)
    finished: dict[int, _Result] = {}
    reported = 0
    room = trio.Semaphore(jobs * _ITEMS_AHEAD_PER_WORKER)  # so that results do not pile up behind a slow item

    async def work(workers: Workers) -> None:
        nonlocal reported
        worker = None
        await room.acquire()
        for index, item in numbered:
            for attempt in itertools.count(1):
                try:
                    worker = worker if worker and worker.is_usable else await workers.start()
                    finished[index] = await worker.call(partial(function, item))
                    break
                except WorkerLostError:
                    if attempt == MAX_ATTEMPTS:
                        raise
            while reported in finished:
                on_result(finished.pop(reported))
                reported += 1
                room.release()
            await room.acquire()

    async with open_workers() as workers, trio.open_nursery() as nursery:
        for _ in range(jobs):
            nursery.start_soon(work, workers)
