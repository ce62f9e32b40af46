"""Choose and open the executor that `--jobs` and `--cluster` ask for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Final

from handfoot_harness.errors import UsageError
from handfoot_harness.executors.base import Executor
from handfoot_harness.executors.local import LocalExecutor
from handfoot_harness.machine import bot_process_limit, open_file_advice, usable_cores
from handfoot_harness.printing import quantity
from handfoot_harness.referee.arena import ArenaOptions, open_arena

MOST_JOBS: Final = 512
_MOST_JOBS_BY_DEFAULT: Final = 32
# Four seats in play, and as many idle processes for each side of the deal.
_PROCESSES_PER_TABLE: Final = 12


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and not 1 <= jobs <= MOST_JOBS:
        raise UsageError(f"--jobs needs a number from 1 to {MOST_JOBS}; got {jobs}.")


@asynccontextmanager
async def open_executor(
    options: ArenaOptions, *, jobs: int | None = None, cluster: str | None = None
) -> AsyncIterator[Executor]:
    """`jobs` is the number of tables. `cluster` is a Dask scheduler's address, or `local`."""
    check_jobs(jobs)
    cores = usable_cores()
    if jobs and jobs > cores and cluster in (None, "local"):
        options.notify(
            f"Warning: --jobs {jobs} is more than this machine's {quantity(cores, 'core')} can time fairly. "
            "Bots that think will wait for a core, on their own clocks."
        )
    tables = jobs or min(cores, _MOST_JOBS_BY_DEFAULT)
    if cluster is None:
        processes = bot_process_limit()
        if tables > (most := max(processes // _PROCESSES_PER_TABLE, 1)):
            options.notify(f"Playing at {quantity(most, 'table')} instead of {tables}. {open_file_advice()}")
            tables = most
        idle_limit = min(40 + 4 * tables, processes - 4 * tables, processes * 2 // 3)
        async with open_arena(replace(options, idle_limit=max(idle_limit, 0))) as arena:
            yield LocalExecutor(arena, tables)
        return

    if not find_spec("distributed"):
        raise UsageError(
            "--cluster needs Dask. Install handfoot with its extra: pip install 'handfoot[cluster]'"
        )
    from handfoot_harness.executors.dask import open_cluster

    if options.sandbox:
        options.notify(f"The sandbox is on for every worker. {options.sandbox}")
    most_tables = None if cluster == "local" else jobs
    async with open_cluster(cluster, options, local_workers=tables, most_tables=most_tables) as executor:
        yield executor
