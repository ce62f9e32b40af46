"""Work that a bot causes costs that bot, and nobody else. The flooding bot has seat 0."""

import json
import sys
import tracemalloc
from pathlib import Path

import pytest

from handfoot import Reason
from handfoot_harness.bots.sources.bot_argument import copy_bot
from handfoot_harness.model.games import GameStarted
from handfoot_harness.referee.arena import open_arena
from handfoot_harness.rpc import standard_services  # noqa: F401 (so that its import is not measured)
from handfoot_harness.rpc.clock import RefereeClock
from tests.faults.unruly import PATIENT, copied, game_spec


@pytest.fixture
def play(tmp_path):
    async def play(habit):
        """Return the game's forfeit, and how often the game was started."""
        command = [sys.executable, str(Path(__file__).with_name("flooding_bot.py")), habit]
        (folder := tmp_path / habit).mkdir()
        (folder / "bot.toml").write_text(f"run = {json.dumps(command)}")
        bots, events = (
            [copy_bot(str(folder), tmp_path / "copies"), copy_bot("greedy", tmp_path / "copies")],
            [],
        )
        async with open_arena() as arena:
            [played] = await arena.play(bots, [game_spec()], PATIENT, events.append)
        return played.record.forfeit, sum(isinstance(event, GameStarted) for event in events)

    return play


@pytest.mark.parametrize(
    ("habit", "words"),
    [
        ("bad_compression", "not valid gzip"),
        ("bad_http", "HTTP/2"),
        ("long_headers", "HTTP/2"),
        ("endless_frame", "HTTP/2"),
        ("pings", "flood"),
        ("settings", "flood"),
    ],
)
async def test_invalid_traffic_or_a_flood_is_a_protocol_fault(play, habit, words):
    forfeit, _ = await play(habit)
    assert (forfeit.seat, forfeit.reason) == (0, Reason.PROTOCOL)
    assert words in forfeit.detail


@pytest.mark.parametrize(
    ("habit", "reason"),
    [("connects_and_exits", Reason.CRASH), ("bombs", Reason.PROTOCOL), ("early_health_checks", None)],
)
async def test_compressed_messages_take_little_memory_and_undo_no_game(play, habit, reason):
    tracemalloc.start()
    try:
        forfeit, starts = await play(habit)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (forfeit and forfeit.reason, starts) == (reason, 1)
    assert peak < 8 * 2**20


async def test_a_graceful_goaway_lets_the_stream_finish(play):
    assert await play("says_goodbye") == (None, 1)


async def test_pauses_excuse_a_game_only_twice(tmp_path, monkeypatch):
    events = []
    monkeypatch.setattr(RefereeClock, "pauses", property(lambda _: len(events)))  # one in every game
    bots = [copied(tmp_path, "Crashes"), copy_bot("greedy", tmp_path / "copies")]
    async with open_arena() as arena:
        [played] = await arena.play(bots, [game_spec()], PATIENT, events.append)
    assert played.record.forfeit.reason is Reason.CRASH
    assert sum(isinstance(event, GameStarted) for event in events) == 3
