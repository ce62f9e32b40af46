import os
import signal
from functools import partial

import pytest
import trio

from handfoot_harness.executors.workers import WorkerLostError, map_in_workers, open_workers
from handfoot_harness.machine.event_loop import run_trio


def test_results_come_in_order_and_a_killed_worker_costs_no_item(tmp_path):
    killed = tmp_path / "killed"
    commands = ["sleep 0.2; exit 1", f"mkdir {killed} && kill -9 $PPID; exit 2", "exit 3", "exit 4"]
    results = []
    run_trio(map_in_workers, os.system, iter(commands), results.append, 2)
    assert killed.exists()
    assert list(map(os.waitstatus_to_exitcode, results)) == [1, 2, 3, 4]


def test_a_worker_survives_an_exception_and_reports_its_own_death():
    async def main():
        async with open_workers() as workers:
            worker = await workers.start()
            with pytest.raises(ValueError, match="invalid literal"):
                await worker.call(partial(int, "x"))
            assert await worker.call(partial(bytes, 2**20)) == bytes(2**20)
            assert await worker.call(partial(trio.sleep, 0)) is None
            with pytest.raises(WorkerLostError, match="was killed by signal 9") as raised:
                await worker.call(partial(signal.raise_signal, 9))
            assert raised.value.status == -9
            assert not worker.is_usable

    run_trio(main)
