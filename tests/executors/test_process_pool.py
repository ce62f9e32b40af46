"""The pool of referee processes for bots that connect over gRPC."""

import os
import shutil

import psutil
import pytest
import trio

import handfoot_harness
from handfoot_harness.executors.process_pool import RefereeLoad, open_process_pool
from handfoot_harness.machine.event_loop import run_trio
from handfoot_harness.model.games import GameEnded, GameStarted, Moved
from handfoot_harness.referee.arena import open_arena
from handfoot_harness.tournament.folder import create_run
from handfoot_harness.tournament.runner import RunOptions, play_run_in
from handfoot_harness.tournament.settings import parse_settings
from tests.commands import QUICK_RULES, require
from tests.executors.holding import have_ended, held, write_holder


def games_before_the_pool(*, tables, games, bot_seconds, referee_seconds=0.05):
    """Return after how many games the pool would start, or None if it never would."""
    now = 0.0
    load = RefereeLoad(tables, games, lambda: now)
    for played in range(1, (games or 1000) + 1):
        now += referee_seconds
        load.add_game(bot_seconds)
        if load.needs_more_referees:
            return played
    return None


def test_the_pool_starts_only_when_the_referee_limits_a_long_run():
    assert games_before_the_pool(tables=8, games=2000, bot_seconds=0.05) < 25
    assert games_before_the_pool(tables=8, games=100, bot_seconds=0.05) is None
    assert games_before_the_pool(tables=8, games=2000, bot_seconds=5) is None
    assert games_before_the_pool(tables=64, games=2000, bot_seconds=5) < 25
    assert 100 < games_before_the_pool(tables=8, games=None, bot_seconds=0.05) < 200


def play_in_one_worker(bots, out, options, meanwhile=None, **flags):
    """Play a match in which every game goes to the pool's one worker."""

    async def main():
        async with (
            open_arena(run.arena_options()) as arena,
            open_process_pool(arena, 1, 1, None) as pool,
            trio.open_nursery() as nursery,
        ):
            pool.load.needs_more_referees = True
            if meanwhile:
                nursery.start_soon(meanwhile, arena)
            await play_run_in(pool, run, options)

    with create_run(bots, parse_settings(**flags), out) as run:
        run_trio(main)
    return list(handfoot_harness.read_results(out).records())


@pytest.fixture
def flags(handfoot):
    rules = handfoot.folder / handfoot.write("quick.toml", QUICK_RULES)
    return {"games": 2, "rules": rules, "seed": "s", "time": "600"}


@pytest.mark.slow
def test_a_killed_worker_costs_no_game_and_its_moves_reach_the_listener(handfoot, flags):
    bots = [str(handfoot.folder / write_holder(handfoot)), "greedy"]
    events, before = [], set(psutil.Process().children(recursive=True))

    async def kill_the_worker(arena):
        while not (held(handfoot) and events):
            await trio.sleep(0.02)
        assert isinstance(events[0], GameStarted)
        assert not any(isinstance(event, GameEnded) for event in events)
        worker = held(handfoot)[0].parent().parent()
        assert worker.pid != os.getpid()
        its_processes = worker.children(recursive=True)
        worker.kill()
        while not have_ended(its_processes):
            await trio.sleep(0.02)
        (handfoot.folder / "hold").unlink()

    options = RunOptions(listener=events.append)
    records = play_in_one_worker(bots, handfoot.folder / "pool", options, kill_the_worker, **flags)
    assert set(psutil.Process().children(recursive=True)) <= before
    assert records == list(handfoot_harness.play_match(*bots, out=handfoot.folder / "one", **flags).records())
    moves = [
        action for event in events if isinstance(event, Moved) and event.game == 2 for action in event.actions
    ]
    assert tuple(moves) == records[1].rounds[0].actions


def test_a_worker_sends_no_moves_that_nobody_wants(handfoot, flags):
    events = []
    options = RunOptions(listener=events.append, listener_needs_moves=False)
    records = play_in_one_worker(["greedy", "greedy"], handfoot.folder / "pool", options, **flags)
    assert [type(event) for event in events] == [GameEnded] * 2
    assert [record.forfeit for record in records] == [None] * 2


@pytest.mark.slow
def test_a_worker_keeps_its_bots_in_the_sandbox(handfoot, flags):
    require(shutil.which("bwrap"), "bubblewrap")
    secret = handfoot.folder / handfoot.write("secret", "")
    source = f"""
        import os
        from handfoot_bot import Bot, run

        class Mine(Bot):
            def act(self, view):
                assert not os.path.exists({str(secret)!r})
                return view.legal[0]

        run(Mine)
    """
    bots = [str(handfoot.folder / handfoot.write("mine.py", source)), "greedy"]
    records = play_in_one_worker(bots, handfoot.folder / "pool", RunOptions(), sandbox=True, **flags)
    assert [record.forfeit for record in records] == [None] * 2
