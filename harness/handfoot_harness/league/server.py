"""Serve a league's games, gRPC API and web pages from one process."""

import gc
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final

import trio

from handfoot_harness.errors import UsageError
from handfoot_harness.league.folder import League
from handfoot_harness.league.pages import league_site
from handfoot_harness.league.running import PlayOptions, run_league
from handfoot_harness.league.service.calls import league_service
from handfoot_harness.league.settings import FILE_NAME, MIB
from handfoot_harness.live.feed_codec import SERVICE as WATCH_SERVICE
from handfoot_harness.live.service import REQUEST_LIMIT, watch_methods
from handfoot_harness.machine.address import Address
from handfoot_harness.messages import log
from handfoot_harness.rpc.bridge import Service, open_bridge
from handfoot_harness.rpc.channels import public_server_options
from handfoot_harness.rpc.grpcio import grpc
from handfoot_harness.web import Tls, serve_site

_MAX_THREADS: Final = 200


@dataclass(frozen=True)
class ListenOptions:
    """These options say where a league listens for members' commands and for browsers."""

    listen: Address
    web: Address
    insecure: bool = False
    """Allows listening beyond loopback without TLS."""


async def serve(
    league: League, listen_options: ListenOptions, options: PlayOptions, on_ready: Callable[[str, str], None]
) -> None:
    """Serve until SIGTERM. `on_ready` receives the gRPC address and the URL of the pages."""
    # This limits how long a busy thread can keep the referee waiting for the interpreter's lock.
    sys.setswitchinterval(0.0005)
    # At a deadline, each upload may occupy a thread that waits for the disk. Pages must still find one.
    trio.to_thread.current_default_thread_limiter().total_tokens = _MAX_THREADS
    with trio.open_signal_receiver(signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_serve, league, listen_options, options, on_ready)
            await anext(signals)
            nursery.cancel_scope.cancel()
    log.info("Stopped.")


async def _serve(
    league: League, listen_options: ListenOptions, options: PlayOptions, on_ready: Callable[[str, str], None]
) -> None:
    tls = _tls(league, listen_options)
    pair = [(tls.key.read_bytes(), tls.certificate.read_bytes())] if tls else []
    credentials = grpc.ssl_server_credentials(pair) if pair else None
    async with open_bridge() as bridge, run_league(league, options) as running:
        services = [
            replace(league_service(running), options=public_server_options()),
            Service(WATCH_SERVICE, watch_methods(running.hub), REQUEST_LIMIT),
        ]
        async with bridge.serve(
            services, str(listen_options.listen), credentials, memory_limit=4 * MIB
        ) as port:
            listen = Address(listen_options.listen.host, port)
            async with serve_site(league_site(running, listen, bool(tls)), listen_options.web, tls) as url:
                gc.freeze()  # makes garbage collections short, because they pause the referee
                on_ready(listen.for_members(tls=bool(tls)), url)
                await running.play()


def _tls(league: League, listen_options: ListenOptions) -> Tls | None:
    """Return the checked TLS files, or None if the league may run without TLS."""
    certificate, key = league.settings.tls_certificate, league.settings.tls_key
    if certificate and key:
        tls = Tls(certificate, key)
        tls.check()  # gRPC would report a bad pair as an address that is in use
        return tls
    for address in (listen_options.listen, listen_options.web):
        if not (address.is_loopback or listen_options.insecure):
            raise UsageError(
                f"{address} can be reached from other machines, and tokens would be sent unencrypted. Set "
                f"tls_certificate and tls_key in {FILE_NAME} or, on a network that you trust, add --insecure."
            )
    return None
