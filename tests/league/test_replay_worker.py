"""The worker that builds a league's replays."""

import os
from functools import partial

import pytest
import trio

from handfoot_harness.executors.workers import WorkerLostError, open_workers
from handfoot_harness.league import replay_worker

BUSY = "import time\nend = time.process_time() + 0.05\nwhile time.process_time() < end: pass"


async def test_it_is_replaced_when_lost_and_keeps_to_its_share(monkeypatch):
    monkeypatch.setattr(replay_worker, "_BURST_SECONDS", 0)
    async with open_workers() as workers:
        worker = replay_worker.ReplayWorker(workers)
        with pytest.raises(WorkerLostError):
            await worker.run(partial(os._exit, 1))
        assert await worker.run(os.getpid) != os.getpid()
        began = trio.current_time()
        await worker.run(partial(exec, BUSY, {}))
        assert await worker.run(bytes) == b""
        assert trio.current_time() - began >= 4 * 0.05  # a slow machine only waits longer
