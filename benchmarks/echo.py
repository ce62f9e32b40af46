"""A bare grpc.aio echo: what gRPC itself allows, with no referee and no game.

Usage: python -m benchmarks.echo [--streams 8] [--seconds 4]

As with bots, each stream's client is a Python process of its own, on a Unix socket. Unlike at a table,
where three seats wait for the fourth, every stream is busy all the time.
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncIterator

import grpc

MESSAGE = bytes(100)


def round_trips_per_second(streams: int, seconds: float = 4.0) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(_serve(f"unix://{folder}/echo", streams, seconds))


async def _serve(address: str, streams: int, seconds: float) -> float:
    trips, connected = 0, 0

    async def echo(_: AsyncIterator[bytes], context: grpc.aio.ServicerContext) -> None:
        nonlocal trips, connected
        connected += 1
        while True:
            await context.write(MESSAGE)
            if await context.read() is grpc.aio.EOF:
                return
            trips += 1

    server = grpc.aio.server()
    methods = {"Echo": grpc.stream_stream_rpc_method_handler(echo)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("bench", methods)])
    server.add_insecure_port(address)
    await server.start()
    command = [sys.executable, __file__, "--client-of", address]
    clients = [subprocess.Popen(command, close_fds=False) for _ in range(streams)]  # so that nothing forks
    try:
        while connected < streams:
            await asyncio.sleep(0.5)
        before, start = trips, time.perf_counter()
        await asyncio.sleep(seconds)
        return (trips - before) / (time.perf_counter() - start)
    finally:
        for client in clients:
            client.kill()
            client.wait()
        await server.stop(1)


async def _client(address: str) -> None:
    async with grpc.aio.insecure_channel(address) as channel:
        call = channel.stream_stream("/bench/Echo")()
        while (message := await call.read()) is not grpc.aio.EOF:
            await call.write(message)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--streams", type=int, default=8)
    parser.add_argument("--seconds", type=float, default=4.0)
    parser.add_argument("--client-of", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.client_of:
        asyncio.run(_client(arguments.client_of))
    else:
        print(f"{round_trips_per_second(arguments.streams, arguments.seconds):,.0f} round trips/s")


if __name__ == "__main__":
    main()
