import grpc
import h2.connection
import h2.events
import trio
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from handfoot_harness.referee.arena import open_arena

SERVICE = "handfoot.v1.RefereeService"


async def test_standard_tools_find_the_service_healthy_and_nothing_else_served():
    def look(address):
        with grpc.insecure_channel(address) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=SERVICE))
            reflection = ProtoReflectionDescriptorDatabase(channel)
            return health.status, reflection.get_services(), reflection.FindFileContainingSymbol(SERVICE)

    async with open_arena() as arena:
        status, services, file = await trio.to_thread.run_sync(look, await arena.server.address())
    assert status == health_pb2.HealthCheckResponse.SERVING
    assert [name for name in services if not name.startswith("grpc.")] == [SERVICE]
    assert [method.name for method in file.service[0].method] == ["Play"]


async def test_a_connection_may_open_only_a_few_streams():
    client = h2.connection.H2Connection()
    client.initiate_connection()
    async with open_arena() as arena, await trio.open_unix_socket(arena.server.socket) as stream:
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
    async with open_arena() as arena, await trio.open_unix_socket(arena.server.socket) as stream:
        for stream_id in (1, 3, 5):  # gRPC's default is to ping as soon as data has arrived
            client.send_headers(stream_id, headers.items())
            client.send_data(stream_id, bytes(5), end_stream=True)
            while not any(isinstance(e, h2.events.StreamEnded) and e.stream_id == stream_id for e in events):
                await stream.send_all(client.data_to_send())
                events += client.receive_data(await stream.receive_some())
    assert not any(isinstance(event, h2.events.PingReceived) for event in events)
