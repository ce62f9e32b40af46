"""Run grpcio's servers from trio, for a league and its watchers. This module owns all use of asyncio."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, Final, TypeVar

import trio

from handfoot_harness.errors import UsageError
from handfoot_harness.rpc.call import Call, Handler, Violation
from handfoot_harness.rpc.grpcio import grpc
from handfoot_harness.rpc.standard_services import standard_methods
from handfoot_protocol.framing import Status

_T = TypeVar("_T")
_QUEUE_LIMIT: Final = 4
_STANDARD_MESSAGE_LIMIT: Final = 1024
_Context = grpc.aio.ServicerContext[bytes, bytes]


class _BridgedCall(Call):
    """Carries one call between its handler in trio and grpcio in the asyncio thread."""

    def __init__(self, bridge: "Bridge", context: _Context) -> None:
        super().__init__(dict(tuple(context.invocation_metadata() or ())), context.peer())
        self._bridge, self._context = bridge, context
        self._inbox: deque[bytes] = deque()
        self._outbox: deque[tuple[bytes, trio.Event]] = deque()
        self._has_room, self._has_work = asyncio.Event(), asyncio.Event()

    async def send(self, message: bytes) -> None:
        written = trio.Event()
        self._outbox.append((message, written))
        self._flush()
        await written.wait()

    def _take_message(self) -> bytes | None:
        if not self._inbox:
            return None
        message = self._inbox.popleft()
        if len(self._inbox) >= _QUEUE_LIMIT - 1:
            self._bridge._in_asyncio(self._has_room.set)
        return message

    def _flush(self) -> None:
        self._bridge._in_asyncio(self._has_work.set)

    def _changed(self) -> None:
        self.on_change()

    async def _pump(self, message_limit: int) -> None:
        reader = asyncio.ensure_future(self._read(message_limit))
        try:
            while self._outbox or self.status is None:
                if not self._outbox:
                    await self._has_work.wait()
                    self._has_work.clear()
                    continue
                data, written = self._outbox.popleft()
                try:
                    await self._context.write(data)
                except Exception:  # gRPC has several, and no public base class, for a client that has gone
                    return
                self._bridge._in_trio(written.set)
            self._context.set_code(grpc.StatusCode[self.status[0].name])
            self._context.set_details(self.status[1])
        finally:
            reader.cancel()
            self.ended = True
            self._bridge._in_trio(self._changed)
            self._bridge._in_trio(self.scope.cancel)

    async def _read(self, message_limit: int) -> None:
        with suppress(Exception):  # as for writing
            while isinstance(data := await self._context.read(), bytes):
                if len(data) > message_limit:
                    self.violation = Violation.TOO_LARGE
                    break
                self._inbox.append(data)
                self._bridge._in_trio(self._changed)
                while len(self._inbox) >= _QUEUE_LIMIT:
                    await self._has_room.wait()
                    self._has_room.clear()
        self.ended = True
        self._bridge._in_trio(self._changed)


@dataclass(frozen=True)
class Service:
    """Describes a gRPC service: its full name, and a handler for each method."""

    name: str
    methods: Mapping[str, Handler]
    message_limit: int
    """In bytes. A larger message ends the client's stream, and sets `Call.violation`."""
    streams_per_connection: int = 1000
    options: Sequence[tuple[str, int]] = ()
    """More gRPC options for the server. They also apply to any other service on the same address."""


# gRPC drops a message past its own limit without telling the handler why the call ended. So its
# limit lies well above ours, as a guard for memory alone.
GRPC_MESSAGE_LIMIT: Final = 64 * 2**20


class _CallbackQueue:
    """Queues callbacks for the other thread. Waking that thread is slow, so it runs all of them at once."""

    def __init__(self, wake: Callable[[Callable[[], None]], object]) -> None:
        self._wake, self._is_woken = wake, False
        self._calls: deque[tuple[Callable[..., object], tuple[object, ...]]] = deque()

    def put(self, callback: Callable[..., object], *args: object) -> None:
        self._calls.append((callback, args))
        if not self._is_woken:
            self._is_woken = True
            self._wake(self._run)

    def _run(self) -> None:
        self._is_woken = False
        for _ in range(len(self._calls)):
            callback, args = self._calls.popleft()
            callback(*args)


class Bridge:
    """Runs gRPC servers on an asyncio thread, and hands their calls to handlers that run in trio."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._to_asyncio = _CallbackQueue(self._loop.call_soon_threadsafe)
        self._to_trio = _CallbackQueue(trio.lowlevel.current_trio_token().run_sync_soon)

    @asynccontextmanager
    async def serve(
        self,
        service: Service | Sequence[Service],
        address: str,
        credentials: grpc.ServerCredentials | None = None,
        *,
        memory_limit: int = GRPC_MESSAGE_LIMIT,
    ) -> AsyncIterator[int]:
        """Serve, with health checks and reflection, until the block ends. Yields the port."""
        services = [service] if isinstance(service, Service) else service
        async with trio.open_nursery() as handlers:
            is_open = True

            def accept(handler: Handler, call: Call) -> None:
                if is_open:
                    handlers.start_soon(_handle, handler, call)

            server, port = await self._run(self._start(services, address, credentials, memory_limit, accept))
            try:
                yield port
            finally:
                is_open = False
                handlers.cancel_scope.cancel()
                await self._run(server.stop(0.1))

    async def _start(
        self,
        services: Sequence[Service],
        address: str,
        credentials: grpc.ServerCredentials | None,
        memory_limit: int,
        accept: Callable[[Handler, Call], None],
    ) -> tuple[grpc.aio.Server, int]:
        def method(handler: Handler, message_limit: int) -> Any:
            async def pump(_: object, context: _Context) -> None:
                call = _BridgedCall(self, context)
                self._in_trio(accept, handler, call)
                await call._pump(message_limit)

            return grpc.stream_stream_rpc_method_handler(pump)

        # Without so_reuseport=0, a second server would bind the same port silently.
        options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", memory_limit)]
        # Without compression, a client cannot make the server hold more than it has sent.
        options.append(("grpc.compression_enabled_algorithms_bitset", 1))
        options.append(("grpc.max_concurrent_streams", min(each.streams_per_connection for each in services)))
        options += [option for each in services for option in each.options]
        server = grpc.aio.server(options=options)
        for service in services:
            methods = {name: method(each, service.message_limit) for name, each in service.methods.items()}
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service.name, methods)])
        for path, handler in standard_methods([service.name for service in services]).items():
            _, standard, name = path.split("/")
            methods = {name: method(handler, _STANDARD_MESSAGE_LIMIT)}
            server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(standard, methods)])
        try:
            if credentials:
                port = server.add_secure_port(address, credentials)
            else:
                port = server.add_insecure_port(address)
        except RuntimeError:
            raise UsageError(
                f"Cannot listen on {address}: it is in use, or not an address of this machine. "
                "Choose another."
            ) from None
        await server.start()
        return server, port

    def _in_asyncio(self, callback: Callable[[], object]) -> None:
        self._to_asyncio.put(callback)

    def _in_trio(self, callback: Callable[..., object], *args: object) -> None:
        self._to_trio.put(callback, *args)

    async def _run(self, work: Awaitable[_T]) -> _T:
        """Await work in asyncio. This cannot be cancelled, so a server is never left half started."""

        async def awaited() -> _T:
            return await work

        done = trio.Event()
        future = asyncio.run_coroutine_threadsafe(awaited(), self._loop)
        future.add_done_callback(lambda _: self._in_trio(done.set))
        with trio.CancelScope(shield=True):
            await done.wait()
        return future.result()


async def _handle(handler: Handler, call: Call) -> None:
    try:
        with call.scope:
            await handler(call)
        call.finish()
    finally:
        call.finish(Status.UNAVAILABLE, "the server is stopping")


async def _end_tasks() -> None:
    """End the remaining tasks, because one that is pending when its loop closes prints a traceback."""
    if tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        _, late = await asyncio.wait(tasks, timeout=0.1)
        for task in late:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def open_bridge() -> AsyncIterator[Bridge]:
    bridge = Bridge()
    loop = bridge._loop
    thread = threading.Thread(target=loop.run_forever, name="grpc", daemon=True)
    thread.start()
    try:
        yield bridge
    finally:
        await bridge._run(_end_tasks())
        bridge._in_asyncio(loop.stop)
        thread.join()
        loop.close()
