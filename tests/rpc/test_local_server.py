"""The bots' gRPC server, tried with grpcio's client, the kit's client and raw HTTP/2."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing

import grpc
import h2.connection
import h2.events
import pytest
import trio

from handfoot_bot._stream import Stream, StreamError
from handfoot_harness.rpc.clock import RefereeClock, open_clock
from handfoot_harness.rpc.local_connection import Limits
from handfoot_harness.rpc.local_server import LocalServer
from handfoot_protocol.codec import PLAY_METHOD
from handfoot_protocol.framing import Status, frame

LIMIT = 2**20


async def echo(call):
    while (message := await call.receive()) is not None:
        if message == b"refuse":
            call.finish(Status.FAILED_PRECONDITION, "100% réfusé")
        else:
            await call.send(message)


@asynccontextmanager
async def echo_server():
    async with open_clock() as clock, trio.open_nursery() as nursery:
        limits = Limits(connections=100, streams=4, message_bytes=LIMIT)
        server = LocalServer("handfoot.v1.RefereeService", {"Play": echo}, limits, clock, nursery)
        yield int(server.listen().rpartition(":")[2])
        nursery.cancel_scope.cancel()


async def call_with_grpcio(port, message, method=PLAY_METHOD, compression=None):
    def call():
        with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
            try:
                return channel.unary_unary(method)(message, compression=compression)
            except grpc.RpcError as error:
                return error.code(), error.details()

    return await trio.to_thread.run_sync(call)


@pytest.mark.parametrize("compression", list(grpc.Compression))
async def test_messages_up_to_the_limit_pass_with_any_compression(compression):
    async with echo_server() as port:
        for message in (b"", b"x" * LIMIT):
            assert await call_with_grpcio(port, message, compression=compression) == message
        refusal = await call_with_grpcio(port, b"x" * (LIMIT + 1), compression=compression)
        assert refusal == (grpc.StatusCode.RESOURCE_EXHAUSTED, "the client sent a message that is too large")


async def test_grpcio_gets_the_status_of_a_refusal_and_of_an_unknown_method():
    async with echo_server() as port:
        assert await call_with_grpcio(port, b"refuse") == (grpc.StatusCode.FAILED_PRECONDITION, "100% réfusé")
        assert (await call_with_grpcio(port, b"", "/no.Such/Method"))[0] is grpc.StatusCode.UNIMPLEMENTED


def exchange_with_the_kit(port):
    large = random.Random(0).randbytes(LIMIT)
    with closing(Stream(f"127.0.0.1:{port}")) as stream:
        for message in (b"", b"small", *[large] * 17):  # more in all than the kit's window
            assert stream.exchange(message) == message
        with pytest.raises(StreamError, match=r"^100% réfusé$"):
            stream.exchange(b"refuse")


@pytest.mark.slow
async def test_the_kit_exchanges_messages_larger_than_any_frame_or_window():
    async with echo_server() as port:
        await trio.to_thread.run_sync(exchange_with_the_kit, port)


def test_the_kit_also_works_with_the_server_of_grpcio():
    def play(messages, context):
        for message in messages:
            if message == b"refuse":
                context.abort(grpc.StatusCode.FAILED_PRECONDITION, "100% réfusé")
            yield message

    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    handler = grpc.method_handlers_generic_handler("handfoot.v1.RefereeService", methods)
    with ThreadPoolExecutor(1) as threads:
        server = grpc.server(threads, [handler])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            exchange_with_the_kit(port)
        finally:
            server.stop(None).wait()


def start_call(*messages):
    client = h2.connection.H2Connection()
    client.initiate_connection()
    start = {":method": "POST", ":scheme": "http", ":path": PLAY_METHOD, ":authority": "referee"}
    client.send_headers(1, start.items())
    for message in messages:
        client.send_data(1, message)
    return client


@pytest.mark.parametrize(
    ("data", "status"),
    [(frame(b"unasked") * 100, Status.RESOURCE_EXHAUSTED), (b"\1\0\0\0\3bad", Status.INTERNAL)],
)
async def test_a_flood_of_messages_or_false_compression_ends_the_call(data, status):
    client, trailers = start_call(data), []
    async with echo_server() as port, await trio.open_tcp_stream("127.0.0.1", port) as stream:
        await stream.send_all(client.data_to_send())
        while not trailers:
            events = client.receive_data(await stream.receive_some())
            trailers = [event for event in events if isinstance(event, h2.events.TrailersReceived)]
    assert int(dict(trailers[0].headers)[b"grpc-status"]) == status


async def test_damaged_traffic_never_stops_the_server():
    client, rng = start_call(frame(b"one"), frame(b"two")), random.Random(1)
    client.ping(bytes(8))
    client.update_settings({4: 1})
    client.reset_stream(1)
    client.close_connection()
    sound = client.data_to_send()
    async with echo_server() as port:
        for _ in range(150):
            data = bytearray(sound[: rng.randint(100, len(sound))])
            for _ in range(rng.randrange(3)):
                data[rng.randrange(24, len(data))] = rng.choice([0, 1, 3, 8, 255, rng.randrange(256)])
            async with await trio.open_tcp_stream("127.0.0.1", port) as stream:
                await stream.send_all(data)
                await stream.send_eof()
                while await stream.receive_some():
                    pass
        assert await call_with_grpcio(port, b"still here") == b"still here"


def test_the_clock_leaves_out_the_work_of_the_referee_and_any_stall():
    real = cpu = 0.0
    clock = RefereeClock(lambda: real, lambda: cpu)

    def work_and_poll(working, waiting):
        nonlocal real, cpu
        began = clock.now()
        real, cpu = real + working, cpu + working
        clock.before_io_wait(1)
        real += waiting
        clock.after_io_wait(1)
        return clock.arrival_time() - began

    work_and_poll(0, 0)
    assert work_and_poll(0.002, 0.005) == pytest.approx(0.007)  # it came at the end of the wait
    assert work_and_poll(0.012, 0) == pytest.approx(0.001)  # it came at some time during the work
    assert (work_and_poll(0, 1), clock.pauses) == (pytest.approx(0.015), 0)
    assert (work_and_poll(0, 60), clock.pauses) == (pytest.approx(0.015), 1)
    assert (work_and_poll(30, 0), clock.pauses) == (pytest.approx(0.001), 1)  # work is no pause
    assert (work_and_poll(1, 5), clock.pauses) == (pytest.approx(0.015), 1)  # nor is waiting for a core
