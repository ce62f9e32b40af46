"""The watch service over real gRPC, served as a league serves it."""

import json
from contextlib import asynccontextmanager
from dataclasses import replace

import pytest
import trio

from handfoot_harness.frames import build_frames
from handfoot_harness.live.client import RemoteFeed
from handfoot_harness.live.feed import Leaderboard, NotInPlayError, Row
from handfoot_harness.live.feed_codec import SERVICE
from handfoot_harness.live.hub import open_hub
from handfoot_harness.live.service import REQUEST_LIMIT, watch_methods
from handfoot_harness.ratings import FAULT_REASONS, Standing
from handfoot_harness.rpc.bridge import Service, open_bridge
from handfoot_harness.rpc.grpcio import grpc
from tests.live.games import NOTE, table_events

FAULTS = dict.fromkeys(FAULT_REASONS, 0) | {"crash": 2}
BOARD = Leaderboard(7, (Row(Standing("ada", 12.5, None, True, 1, 4, 1, 2, -3.0, FAULTS, 2), "Zoë", 3, True),))


@asynccontextmanager
async def served(*, shows_cards):
    async with (
        open_bridge() as bridge,
        open_hub(shows_cards=shows_cards) as hub,
        bridge.serve(Service(SERVICE, watch_methods(hub), REQUEST_LIMIT), "127.0.0.1:0") as port,
    ):
        address = f"127.0.0.1:{port}"
        yield hub, RemoteFeed(address, lambda: grpc.insecure_channel(address))


async def test_frames_arrive_as_they_were_told():
    ended, frames = table_events()[-1], []

    async def on_event(frame_batch):
        frames.extend(frame_batch.frames)

    async with served(shows_cards=True) as (hub, feed):
        hub.on_event(ended)
        await feed.follow(on_event)
        with pytest.raises(NotInPlayError, match="Game 9 is not in play"):
            await feed.follow(on_event, 9)
    assert frames == [replace(frame, seconds=None) for frame in build_frames(ended.played)]


@pytest.mark.parametrize("request_bytes", [b"\xff\xff", b"\x08\x01" * 1000])
async def test_a_garbled_or_huge_request_is_refused(request_bytes):
    async with served(shows_cards=False) as (_, feed):
        with feed.connect() as channel, pytest.raises(grpc.RpcError) as refusal:
            await trio.to_thread.run_sync(next, channel.unary_stream(f"/{SERVICE}/Watch")(request_bytes))
    assert refusal.value.code() is grpc.StatusCode.INVALID_ARGUMENT


async def test_the_command_watches_a_league_by_its_address(handfoot):
    async with served(shows_cards=False) as (hub, feed):
        hub.show(BOARD)
        for event in table_events()[:4]:
            hub.on_event(event)
        watcher = handfoot.start("watch", feed.address, "--json")
        lines = [await trio.to_thread.run_sync(watcher.stdout.readline) for _ in range(6)]
    events = list(map(json.loads, lines))
    assert [event["event"] for event in events] == ["standings", "tables", "game_start", *["move"] * 3]
    (row,) = events[0]["standings"]
    in_league = {"owner": "Zoë", "version": 3, "provisional": True, "remote": False, "online": None}
    assert row == BOARD.rows[0].standing.to_json() | in_league
    assert NOTE not in "".join(lines)
    assert watcher.wait() == 1 and "has stopped" in watcher.stderr.read()
