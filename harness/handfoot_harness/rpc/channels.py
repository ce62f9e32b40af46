"""Open gRPC channels, and hold the network options that clients and a public server must agree on."""

from typing import Final

from handfoot_harness.machine.address import Address
from handfoot_harness.machine.resources import connection_limit
from handfoot_harness.rpc.grpcio import grpc

PING_SECONDS: Final = 20
"""A client pings after this much silence, and gives up if the answer takes as long again."""
_NO_PROXY: Final = ("grpc.enable_http_proxy", 0)


def open_channel(address: Address, credentials: grpc.ChannelCredentials | None = None) -> grpc.Channel:
    """Open a channel that notices a dropped network. It uses a proxy only to reach another machine."""
    options = [*_keepalive(PING_SECONDS), *([_NO_PROXY] if address.is_this_machine else [])]
    options.append(("grpc.max_receive_message_length", 2**27))  # for all the pairings of a large league
    options.append(("grpc.max_reconnect_backoff_ms", 5000))  # so that a league that is back is found soon
    if credentials:
        return grpc.secure_channel(f"dns:///{address}", credentials, options)
    return grpc.insecure_channel(f"dns:///{address}", options)


def open_local_channel(target: str) -> grpc.Channel:
    """Open a channel to a `LocalServer`. It needs no pings, as the kernel reports the other end's death."""
    return grpc.insecure_channel(target, [_NO_PROXY])


def public_server_options() -> list[tuple[str, int]]:
    """Return the options of a server that strangers can reach. It permits pings, and drops dead clients."""
    return [
        *_keepalive(60),
        ("grpc.http2.min_ping_interval_without_data_ms", 500),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.server_handshake_timeout_ms", 20_000),
        ("grpc.max_connection_idle_ms", 60_000),
        ("grpc.max_allowed_incoming_connections", connection_limit()),
    ]


def _keepalive(seconds: int) -> list[tuple[str, int]]:
    return [
        ("grpc.keepalive_time_ms", seconds * 1000),
        ("grpc.keepalive_timeout_ms", seconds * 1000),
        ("grpc.http2.ping_timeout_ms", seconds * 1000),
        ("grpc.http2.max_pings_without_data", 0),  # or a quiet stream would stop pinging after two
    ]
