from contextlib import asynccontextmanager

import grpc
import h2.connection
import h2.events
import trio
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from handfoot_harness.referee.arena import open_arena
from handfoot_harness.referee.grpc_seat import GrpcSeat

SERVICE = "handfoot.v1.RefereeService"


@asynccontextmanager
async def invited():
    async with open_arena() as arena:
        with arena.server.invite(GrpcSeat(arena.server.clock)) as invitation:
            yield invitation


async def test_standard_tools_find_the_service_healthy_and_nothing_else_served():
    def look(address):
        with grpc.insecure_channel(address) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=SERVICE))
            reflection = ProtoReflectionDescriptorDatabase(channel)
            return health.status, reflection.get_services(), reflection.FindFileContainingSymbol(SERVICE)

    async with invited() as invitation:
        status, services, file = await trio.to_thread.run_sync(look, invitation.address)
    assert status == health_pb2.HealthCheckResponse.SERVING
    assert [name for name in services if not name.startswith("grpc.")] == [SERVICE]
    assert [method.name for method in file.service[0].method] == ["Play"]


async def test_a_connection_may_open_only_a_few_streams():
    client = h2.connection.H2Connection()
    client.initiate_connection()
    async with invited() as invitation, await trio.open_unix_socket(invitation.socket) as stream:
        await stream.send_all(client.data_to_send())
        while not client.receive_data(await stream.receive_some()):
            pass
    assert client.remote_settings.max_concurrent_streams == 4


async def test_the_server_sends_no_ping_that_a_bot_in_a_debugger_could_not_acknowledge():
    client, events = h2.connection.H2Connection(), []
    client.initiate_connection()
    headers = {
        ":method": "POST",
        ":scheme": "http",
        ":path": f"/{SERVICE}/Play",
        ":authority": "referee",
        "content-type": "application/grpc",
        "te": "trailers",
    }
    async with invited() as invitation, await trio.open_unix_socket(invitation.socket) as stream:
        for stream_id in (1, 3, 5):  # gRPC's default is to ping as soon as data has arrived
            client.send_headers(stream_id, headers.items())
            client.send_data(stream_id, bytes(5), end_stream=True)
            while not any(isinstance(e, h2.events.StreamEnded) and e.stream_id == stream_id for e in events):
                await stream.send_all(client.data_to_send())
                events += client.receive_data(await stream.receive_some())
    assert not any(isinstance(event, h2.events.PingReceived) for event in events)


async def test_a_third_connection_waits_until_one_of_two_has_gone():
    async with invited() as invitation:
        served = [await trio.open_unix_socket(invitation.socket) for _ in range(2)]
        assert all([await stream.receive_some() for stream in served])
        async with served[1], await trio.open_unix_socket(invitation.socket) as third:
            with trio.move_on_after(0.2) as waiting:
                await third.receive_some()
            await served[0].aclose()
            assert waiting.cancelled_caught and await third.receive_some()
